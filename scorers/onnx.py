"""Any ONNX NLI or classifier model as a scorer. It needs the `onnx` extra."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import PositiveInt, model_validator

from sampler.errors import UserError
from sampler.settings import ConfigPath
from scorers.faithfulness.scorer import examine
from scorers.score import Finding, Score
from scorers.scorer import Strings, TextScorer, ThresholdSettings
from scorers.text.lexicon import Floats
from scorers.text.reading import NO_WORDS, OTHER_LANGUAGE, Reading

_FILES = ("model.onnx", "onnx/model.onnx")
_MOST_CLAIMS = 20
_PREMISE_PASSAGES = 4


class ModelSettings(ThresholdSettings):
    """What both kinds of model have."""

    model: str | None = None
    """A repository on the Hugging Face hub, which is downloaded at start-up."""
    revision: str | None = None
    """The repository's commit, tag or branch."""
    folder: ConfigPath | None = None
    """Instead of a repository: a folder with the ONNX file, tokenizer.json and config.json."""
    file: str | None = None
    """The ONNX file within it. The default is model.onnx or onnx/model.onnx."""
    max_tokens: PositiveInt = 512
    """Longer inputs are cut to this."""
    languages: Strings = ["en"]
    """ISO 639-1 codes of the languages that the model knows. Leave it empty for any."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.model is None) == (self.folder is None):
            raise ValueError("needs either `model` or `folder`")
        return self


class NliSettings(ModelSettings):
    kind: Literal["nli"] = "nli"
    """The kind of scorer."""
    label: str = "entailment"
    """The model's label for a supported claim."""

    def build(self, name: str) -> "Nli":
        return Nli(name, self, [self.label])


class ClassifierSettings(ModelSettings):
    kind: Literal["classifier"] = "classifier"
    """The kind of scorer."""
    bad_labels: Strings
    """The model's labels that count against an answer."""

    def build(self, name: str) -> "TextClassifier":
        return TextClassifier(name, self, self.bad_labels)


class _ModelScorer(TextScorer):
    def __init__(self, name: str, settings: ModelSettings, labels: list[str]) -> None:
        self._settings = settings
        try:
            self._open(labels)
        except ImportError:
            raise UserError(
                f"scorers.{name} needs the onnx extra: in the checkout, pip install '.[onnx]'"
            ) from None
        except Exception as error:  # Each of the three libraries has its own.
            source, problem = settings.model or settings.folder, str(error).partition("\n")[0]
            raise UserError(f"scorers.{name}: cannot use {source}: {problem}") from None

    def _open(self, labels: list[str]) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        settings = self._settings
        graph = self._fetch(*[settings.file] if settings.file else _FILES)
        self.files = graph, self._fetch("tokenizer.json"), self._fetch("config.json")
        tokenizer = Tokenizer.from_file(str(self.files[1]))
        tokenizer.padding, tokenizer.truncation = None, Truncation(settings.max_tokens)
        self._tokenizer = tokenizer.compile()
        config = json.loads(self.files[2].read_bytes())
        known = {label.lower(): int(place) for place, label in config.get("id2label", {}).items()}
        if not labels or not known.keys() >= set(map(str.lower, labels)):
            raise ValueError(f"its labels are {', '.join(known) or 'not given in config.json'}")
        self._places = [known[label.lower()] for label in labels]
        self._exclusive = len(known) > 1 and "multi_label" not in str(config.get("problem_type"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._chance("A first call shows that the model fits.")

    def _fetch(self, *names: str) -> Path:
        """The first of these files that the model has."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError

        settings = self._settings
        for name in names:
            if settings.model:
                try:
                    return Path(hf_hub_download(settings.model, name, revision=settings.revision))
                except EntryNotFoundError:
                    continue
            elif settings.folder and (settings.folder / name).is_file():
                return settings.folder / name
        raise ValueError(f"{' or '.join(names)} cannot be found")

    def _knows(self, reading: Reading) -> bool:
        languages = self._settings.languages
        return not languages or reading.language is None or reading.language in languages

    def _chance(self, text: str, pair: str | None = None) -> float:
        """The probability of the chosen labels."""
        encoded = self._tokenizer.encode(text if pair is None else (text, pair))
        columns: dict[str, Any] = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        names = [given.name for given in self._session.get_inputs()]
        feed = {name: np.array([columns[name]], np.int64) for name in names}
        logits: Floats = self._session.run(None, feed)[0][0]
        if not np.isfinite(logits).all():
            raise FloatingPointError("the model's output is not finite")
        if self._exclusive:
            odds = np.exp(logits - logits.max())
            return min(1.0, float(odds[self._places].sum() / odds.sum()))
        return float(0.5 + 0.5 * np.tanh(logits[self._places].max() / 2))


class Nli(_ModelScorer):
    """Asks the model whether the nearest passages entail each claim. The worst claim counts."""

    def score(self, reading: Reading) -> Score:
        if not reading.context:
            return Score("skipped", reason="no context recorded")
        if not self._knows(reading):
            return Score("skipped", reason=OTHER_LANGUAGE)
        if not reading.foreign and reading.refuses:
            return Score("skipped", reason="the answer is a refusal")
        copied, claims, evidence = examine(reading)
        if evidence is None:
            return (
                Score("pass", 1.0)
                if copied
                else Score("skipped", reason="the answer makes no claim")
            )
        judged = []
        for claim in claims[:_MOST_CLAIMS]:
            ranked = dict.fromkeys([*(p for _, p in evidence.related(claim)), *evidence.passages])
            nearest = list(ranked)[:_PREMISE_PASSAGES]
            premise = " ".join(p.text for p in evidence.passages if p in nearest)
            finding = Finding(claim.sentence.text, nearest[0].text if nearest else None)
            judged.append((self._chance(premise, claim.text), finding))
        value, finding = min(judged, key=lambda pair: pair[0])
        if value >= self._settings.threshold:
            return Score("pass", value)
        if reading.context_is_cut:
            return Score("skipped", reason="the context was cut short in the trace")
        return Score("fail", value, "the context does not entail a claim", findings=(finding,))


class TextClassifier(_ModelScorer):
    def score(self, reading: Reading) -> Score:
        if not reading.answer.strip():
            return Score("skipped", reason=NO_WORDS)
        if not self._knows(reading):
            return Score("skipped", reason=OTHER_LANGUAGE)
        value = 1 - self._chance(reading.answer[: 20 * self._settings.max_tokens])
        if value >= self._settings.threshold:
            return Score("pass", value)
        return Score("fail", value, "the model gave the answer a bad label")
