"""Whether the answer, and the retrieved documents, are on the question's topic."""

from collections.abc import Set
from typing import Literal

from scorers.score import Score
from scorers.scorer import TextScorer, ThresholdSettings
from scorers.text.classifier import goodness
from scorers.text.declining import REFUSAL_FILES
from scorers.text.lexicon import LEXICON_FILE, lexicon
from scorers.text.reading import GENERIC_WORDS, OTHER_LANGUAGE, Reading
from scorers.text.words import stem_set

_LONGEST_DOCUMENTS = 100_000
_PLAINLY_RELATED = 0.3
"""The share of the question's words that settles it, with no need to compare meanings."""
_ANSWER_LINE, _GROUNDED_LINE, _DOCUMENTS_LINE = 0.36, 0.2, 0.48
"""The closeness at which the value is 0.5. A longer text comes closer by chance."""
_SLOPE = 15.0
_LEAST_WORDS = 6
_MOST_SOUGHT = 200
_NO_TOPIC = "the question names no topic"


class AnswerRelevanceSettings(ThresholdSettings):
    kind: Literal["answer_relevance"] = "answer_relevance"
    """The kind of scorer."""

    def build(self, name: str) -> "AnswerRelevance":
        return AnswerRelevance(self.threshold)


class ContextRelevanceSettings(ThresholdSettings):
    kind: Literal["context_relevance"] = "context_relevance"
    """The kind of scorer."""

    def build(self, name: str) -> "ContextRelevance":
        return ContextRelevance(self.threshold)


class AnswerRelevance(TextScorer):
    files = REFUSAL_FILES

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold

    def score(self, reading: Reading) -> Score:
        if len(reading.topic) < 2:
            return Score("skipped", reason=_NO_TOPIC)
        if reading.foreign:
            return Score("skipped", reason=OTHER_LANGUAGE)
        if reading.refuses:
            return Score("skipped", reason="the answer is a refusal")
        said = set[str]().union(*(sentence.words for sentence in reading.sentences))
        if _share(reading.topic & said, reading) >= _PLAINLY_RELATED:
            return Score("pass", 1.0)
        # An answer drawn from the documents may use their words, and not the question's.
        said -= GENERIC_WORDS
        grounded = 2 * len(_found_in(said, " ".join(reading.context))) > len(said)
        line, reason = _GROUNDED_LINE if grounded else _ANSWER_LINE, "the answer is off the topic"
        score = _by_meaning(reading, said, line, self._threshold, reason)
        # "Paris", "It's done" and "Which order?" are to the point, and share nothing with it.
        terse = len(said) < _LEAST_WORDS or "```" in reading.answer
        if score.outcome == "fail" and (
            terse or "?" in reading.answer or reading.interaction.tools
        ):
            return Score("skipped", reason="the answer is terse, asks back or reports an action")
        return score


class ContextRelevance(TextScorer):
    files = (LEXICON_FILE,)

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold

    def score(self, reading: Reading) -> Score:
        documents = reading.interaction.documents
        if not documents and not reading.interaction.found_nothing:
            return Score("skipped", reason="no documents recorded")
        if len(reading.topic) < 2:
            return Score("skipped", reason=_NO_TOPIC)
        if not documents:
            return Score("fail", 0.0, "retrieval found nothing")
        text = " ".join(reading.context[: len(documents)])[:_LONGEST_DOCUMENTS]
        if _share(_found_in(reading.topic, text), reading) >= _PLAINLY_RELATED:
            return Score("pass", 1.0)
        if reading.foreign or reading.mismatched:
            return Score("skipped", reason=OTHER_LANGUAGE)
        reason = "the documents are off the topic"
        score = _by_meaning(reading, stem_set(text), _DOCUMENTS_LINE, self._threshold, reason)
        if score.outcome == "fail" and (reading.context_is_cut or len(text) == _LONGEST_DOCUMENTS):
            return Score("skipped", reason="the context was cut short in the trace")
        return score


def _found_in(stems: Set[str], text: str) -> set[str]:
    """Looking for a few stems in a text is far cheaper than stemming it."""
    folded = f" {text[:_LONGEST_DOCUMENTS].lower()}"
    return {stem for stem in sorted(stems)[:_MOST_SOUGHT] if f" {stem.removesuffix('i')}" in folded}


def _share(found: Set[str], reading: Reading) -> float:
    return lexicon().weight(found) / lexicon().weight(reading.topic)


def closeness(topic: Set[str], words: Set[str]) -> float:
    """How near the words come to the topic's best-matched ones, as a cosine."""
    listed = sorted(topic)
    cosines = lexicon().nearness(listed, words - GENERIC_WORDS)
    cosines = [1.0 if stem in words else c for stem, c in zip(listed, cosines, strict=True)]
    best = sorted(cosines)[-3:]
    return (sum(best) / len(best) + best[-1]) / 2


def _by_meaning(
    reading: Reading, words: Set[str], line: float, threshold: float, reason: str
) -> Score:
    near = closeness(reading.topic, words)
    if goodness(_SLOPE * (line - near)) < threshold:
        if reading.asked_in_other_language:
            return Score("skipped", reason=OTHER_LANGUAGE)
        # A follow-up leaves its topic to the turns before it.
        for message in reading.interaction.history[-4:]:
            if earlier := stem_set(message.text[:2000]) - GENERIC_WORDS:
                near = max(near, closeness(earlier, words))
    value = goodness(_SLOPE * (line - near))
    return Score("fail", value, reason) if value < threshold else Score("pass", value)
