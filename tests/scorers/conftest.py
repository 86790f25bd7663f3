import pytest

from sampler.interaction import Document, Interaction
from sampler.language import detect_language
from sampler.redaction import RedactionSettings, Redactor
from scorers.panel import Panel
from scorers.settings import ScorersSettings


@pytest.fixture(scope="session")
def panel():
    return Panel(ScorersSettings())


@pytest.fixture(scope="session")
def exchange():
    """Makes an Interaction as the pipeline would hand it over."""
    redactor = Redactor(RedactionSettings(), b"secret")

    def make(answer, context=(), question="Can you help me with this?", **fields):
        learned = set()
        texts = [redactor.redact(text, learned) for text in (question, answer, *context)]
        question, answer, *context = (redactor.sweep(text, learned) for text in texts)
        language = detect_language(question) or detect_language(answer)
        fields.setdefault("slices", {"language": language} if language else {})
        fields.setdefault("documents", [Document(text) for text in context])
        return Interaction("t", 1.8e9, input=question, output=answer, **fields)

    return make


@pytest.fixture
def configured(tmp_path):
    """Makes a Panel from a `scorers:` section whose files are in tmp_path."""
    panels = []

    def make(**section):
        panels.append(Panel(ScorersSettings.model_validate(section, context={"folder": tmp_path})))
        return panels[-1]

    yield make
    for each in panels:
        each.close()
