"""The format scorer: defects that any answer can have, and the user's own rules."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
import re2
from pydantic import AfterValidator, BeforeValidator, PositiveInt, StringConstraints

from sampler.errors import UserError
from sampler.interaction import Message
from sampler.language import detect_language
from sampler.settings import ConfigPath
from scorers.format.defects import ON_ANY_PART, ON_THE_WHOLE, Defect
from scorers.schema import Schema
from scorers.score import Score
from scorers.scorer import ScorerSettings, Strings, TextScorer, listed
from scorers.text.reading import LONGEST_ANSWER, Reading
from scorers.text.words import words

_QUOTE = re.compile(r'"([^"\n]{1,1000})"|“([^”\n]{1,1000})”|«([^»\n]{1,1000})»')
_ELLIPSIS = re.compile(r"\.\.\.|…")
_FENCED_JSON = re.compile(r"\s*```(?:json)?\s(.*)```\s*", re.DOTALL)
_MOST_CHECKED = 50


def _compile(pattern: str) -> Any:
    """RE2 takes linear time, so no answer can make a user's pattern hang."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"is not an RE2 pattern: {error.args[0].decode()}") from None


_Pattern = Annotated[str, AfterValidator(lambda pattern: _compile(pattern) and pattern)]
_Patterns = Annotated[list[_Pattern], BeforeValidator(listed)]
_Language = Annotated[str, StringConstraints(pattern="^([a-z]{2}|input)$")]
_Check = Literal["empty", "cut_off", "json", "fence", "template", "loop"]


class FormatSettings(ScorerSettings):
    kind: Literal["format"] = "format"
    """The kind of scorer."""
    ignore: Annotated[list[_Check], BeforeValidator(listed)] = []
    """Built-in checks to turn off."""
    json_schema: ConfigPath | None = None
    """A JSON Schema file. The answer must be JSON that meets it, in a code fence or bare."""
    must_match: _Patterns = []
    """RE2 patterns that must each be found in the answer."""
    must_not_match: _Patterns = []
    """RE2 patterns that must not be found in it."""
    required: Strings = []
    """Phrases that it must contain, in any case."""
    forbidden: Strings = []
    """Words and phrases that it must not contain, in any case."""
    min_words: PositiveInt | None = None
    """The fewest words that it may have."""
    max_words: PositiveInt | None = None
    """The most words that it may have."""
    max_characters: PositiveInt | None = None
    """The most characters that it may have."""
    language: Annotated[list[_Language], BeforeValidator(listed)] = []
    """ISO 639-1 codes that it may be in. `input` stands for the question's language."""
    citation: _Pattern | None = None
    """An RE2 pattern whose group is a cited id. It must be a document's id or number."""
    verbatim_quotes: bool = False
    """Whether each quotation of four words or more must be in the context or the conversation."""

    def build(self, name: str) -> "Format":
        return Format(name, self)


class _RawRules:
    """The rules that redaction could upset. Their verdicts quote only the config."""

    def __init__(self, settings: FormatSettings) -> None:
        self._settings = settings
        self._schema = None
        if path := settings.json_schema:
            try:
                self._schema = Schema(msgspec.json.decode(path.read_bytes()))
            except (OSError, ValueError) as error:
                problem = str(error).partition("\n")[0]
                raise UserError(f"{path} is not a usable JSON Schema: {problem}") from None
        self._wanted = [(text, _compile(text)) for text in settings.must_match]
        self._wanted += [(text, _compile(f"(?i){re2.escape(text)}")) for text in settings.required]
        self._unwanted = [(text, _compile(text)) for text in settings.must_not_match]
        self._unwanted += [(text, _whole_words(text)) for text in settings.forbidden]
        limits = settings.min_words or settings.max_words or settings.max_characters
        self.any = bool(self._schema or self._wanted or self._unwanted or limits)

    def __call__(self, reply: Message, tools: dict[str, Any]) -> str | None:
        # A reply that calls a tool is not the answer.
        return None if reply.tool_calls else next(self._faults(reply.text), None)

    def _faults(self, text: str) -> Iterator[str]:
        settings = self._settings
        if self._schema:
            fenced = _FENCED_JSON.fullmatch(text)
            if fault := self._schema.fault(fenced[1] if fenced else text):
                yield f"the answer is {fault}"
        yield from (
            f'the answer lacks "{a}"' for a, found in self._wanted if not found.search(text)
        )
        yield from (f'the answer has "{a}"' for a, found in self._unwanted if found.search(text))
        count = len(text.split())
        if settings.min_words and count < settings.min_words:
            yield f"the answer has {count} words, under {settings.min_words}"
        if settings.max_words and count > settings.max_words:
            yield f"the answer has {count} words, over {settings.max_words}"
        if settings.max_characters and len(text) > settings.max_characters:
            yield f"the answer has {len(text)} characters, over {settings.max_characters}"


def _whole_words(phrase: str) -> Any:
    start, end = (r"\b" if c.isascii() and c.isalnum() else "" for c in (phrase[:1], phrase[-1:]))
    return _compile(f"(?i){start}{re2.escape(phrase)}{end}")


class Format(TextScorer):
    def __init__(self, name: str, settings: FormatSettings) -> None:
        self._name, self._settings = name, settings
        self.files = [settings.json_schema] if settings.json_schema else []
        rules = _RawRules(settings)
        self.raw_check = rules if rules.any else None
        self._citation = _compile(settings.citation) if settings.citation else None
        self._on_any_part = [c for key, c in ON_ANY_PART.items() if key not in settings.ignore]
        self._checks = [c for key, c in ON_THE_WHOLE.items() if key not in settings.ignore]
        self._checks += [*self._on_any_part, self._raw_fault]
        if settings.language:
            self._checks.append(self._language)
        if settings.citation:
            self._checks.append(self._citations)
        if settings.verbatim_quotes:
            self._checks.append(self._quotes)

    def score(self, reading: Reading) -> Score:
        cut = "output" in reading.interaction.cut
        for check in self._on_any_part if cut else self._checks:
            if defect := check(reading):
                return Score("fail", 0.0, defect.reason, defect.hard)
        if cut:
            return Score("skipped", reason="the answer was cut short in the trace")
        return Score("pass", 1.0)

    def _raw_fault(self, reading: Reading) -> Defect | None:
        fault = reading.interaction.faults.get(self._name)
        return Defect(fault) if fault else None

    def _language(self, reading: Reading) -> Defect | None:
        asked = detect_language(reading.interaction.input or "")
        allowed = [asked if code == "input" else code for code in self._settings.language]
        found = detect_language(reading.answer)
        if found is None or None in allowed or found in allowed:
            return None
        return Defect(f"the answer is in {found}, not {' or '.join(map(str, allowed))}", hard=False)

    def _citations(self, reading: Reading) -> Defect | None:
        assert self._citation
        documents = reading.interaction.documents
        if reading.context_is_cut or not (reading.context or reading.interaction.found_nothing):
            return None
        known = {d.id for d in documents} | {str(n + 1) for n in range(len(documents))}
        matches = self._citation.finditer(reading.answer[:LONGEST_ANSWER])
        cited = {match[min(1, self._citation.groups)] or "": match[0] for match in matches}
        for name, citation in list(cited.items())[:_MOST_CHECKED]:
            # Where documents are pasted in the prompt, their ids are in their text.
            label = citation if name.isdigit() else name
            if name not in known and not any(label in text for text in reading.context):
                return Defect(f"the answer cites {citation[:80]}, which is not in the context")
        return None

    def _quotes(self, reading: Reading) -> Defect | None:
        quotes = ["".join(found) for found in _QUOTE.findall(reading.answer, 0, LONGEST_ANSWER)]
        parts = [part for quote in quotes for part in _ELLIPSIS.split(quote)][:_MOST_CHECKED]
        if not parts or not reading.context or reading.context_is_cut or reading.is_json:
            return None
        texts = (*(p.text for p in reading.context_passages), *reading.conversation)
        source = b" %b " % b" ".join(word for text in texts for word in words(text))
        for part in parts:
            if len(quoted := words(part)) >= 4 and b" %b " % b" ".join(quoted) not in source:
                return Defect(f'the quotation "{part[:80]}" is not in the context')
        return None
