"""An Interaction's text, analysed on demand and only once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from sampler.interaction import Interaction
from sampler.language import detect_language
from scorers.text.declining import refusal_odds
from scorers.text.lexicon import lexicon
from scorers.text.passages import MOST_PASSAGES, Passage, document_passages, passages
from scorers.text.records import parse_json
from scorers.text.sentences import without_code
from scorers.text.words import FUNCTION_WORDS, stem_set, stems

LONGEST_ANSWER = 30_000
LONGEST_CONTEXT = 2_000_000
"""Characters that are read, which bounds the time that one interaction can take."""

OTHER_LANGUAGE = "it cannot judge this language"
NO_WORDS = "the answer has no prose"

GENERIC_WORDS = FUNCTION_WORDS | stem_set(
    """help please thanks hi hello hey know tell give explain need want like question answer detail
    information thing something anything ok okay sure great good go make say think let sorry try"""
)
"""Stems that name no topic."""
_PLAINLY_ENGLISH = stem_set("the and of you your with that this to it from have are can they our")
_QUESTION_ENDS = 500

_T = TypeVar("_T")


class _Once(Generic[_T]):
    """functools.cached_property without the lock that makes it slow on Python 3.11."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type) -> _T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


def within(texts: list[str], room: int) -> list[str]:
    """As much of the texts as fits in that many characters."""
    kept = []
    for text in texts:
        if room > 0:
            kept.append(text[:room])
        room -= len(text)
    return kept


class Reading:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        self.answer = interaction.output or ""

    @_Once
    def language(self) -> str | None:
        """The answer's. One that is too short to tell is taken to be in the question's."""
        opening = set[str]().union(*(sentence.words for sentence in self.sentences[:3]))
        if len(opening & _PLAINLY_ENGLISH) >= 3 and self.answer[:300].isascii():
            return "en"
        return detect_language(self.answer) or self.interaction.slices.get("language")

    @property
    def asked_in_other_language(self) -> bool:
        return detect_language(self.interaction.input or "") not in (None, "en")

    @_Once
    def foreign(self) -> bool:
        """Whether the answer is known not to be in English."""
        return self.language not in (None, "en")

    @_Once
    def unfamiliar(self) -> bool:
        """Whether the answer is too short for its language to be told, and is not English words."""
        if self.language:
            return False
        words = {s for p in self.sentences[:5] for s in p.stems if s.isalpha()}
        return 2 * sum(word not in lexicon().rows for word in words) > len(words) > 1

    @_Once
    def is_json(self) -> bool:
        return len(self.answer) <= LONGEST_ANSWER and parse_json(self._unfenced) is not None

    @property
    def _unfenced(self) -> str:
        return self.answer.strip().removeprefix("```json").removesuffix("```")

    @_Once
    def sentences(self) -> list[Passage]:
        """The answer's, less its code."""
        text = self._unfenced if self.is_json else without_code(self.answer[:LONGEST_ANSWER])
        return passages([text])

    @_Once
    def topic(self) -> set[str]:
        """The stems that say what the question is about."""
        question = self.interaction.input or ""
        if len(question) > 2 * _QUESTION_ENDS:
            question = f"{question[:_QUESTION_ENDS]} {question[-_QUESTION_ENDS:]}"
        return {stem for stem in stems(question) if stem not in GENERIC_WORDS and stem[0] != "["}

    @property
    def whole_sentences(self) -> list[Passage]:
        """Less the last, if a length limit cut it."""
        cut = "output" in self.interaction.cut or len(self.answer) > LONGEST_ANSWER
        return self.sentences[:-1] if cut else self.sentences

    @_Once
    def refusal(self) -> float:
        """The log-odds that the answer is a refusal."""
        return refusal_odds(self.sentences)

    @_Once
    def refuses(self) -> bool:
        return self.refusal > 0

    @_Once
    def context(self) -> list[str]:
        return within(self.interaction.context, LONGEST_CONTEXT)

    @_Once
    def context_is_cut(self) -> bool:
        """On the way here, or by the limits on what is read."""
        size = sum(map(len, self.context))
        if "context" in self.interaction.cut or size >= LONGEST_CONTEXT:
            return True
        return size > MOST_PASSAGES and len(self.context_passages) >= MOST_PASSAGES

    @_Once
    def context_passages(self) -> list[Passage]:
        return document_passages(self.context)

    @_Once
    def mismatched(self) -> bool:
        """Whether one of the first documents is known to be in another language than the answer."""
        prose = (text for text in self.context[:3] if not text.startswith(("{", "[{")))
        return any(detect_language(text) not in (None, self.language or "en") for text in prose)

    @_Once
    def conversation(self) -> list[str]:
        """What else the model was told: the question, instructions, tools and earlier turns."""
        texts = [self.interaction.input, self.interaction.instructions]
        for tool in self.interaction.tools:
            texts += [tool.name.replace("_", " "), tool.arguments, tool.error]
        for message in reversed(self.interaction.history):
            texts += [message.text, *(call.result for call in message.tool_calls)]
        return [text for text in texts if text]
