"""The tone scorer: set phrases catch rudeness, and a classifier catches toxicity."""

from math import exp, log
from typing import Literal

from scorers.score import Finding, Score
from scorers.scorer import TextScorer, ThresholdSettings
from scorers.text.classifier import Classifier, goodness, marked
from scorers.text.lexicon import LEXICON_FILE, WEIGHTS
from scorers.text.passages import Passage
from scorers.text.reading import NO_WORDS, OTHER_LANGUAGE, Reading
from scorers.tone.phrases import PHRASES_FILE, find_phrases, reassures

TONE_FILE = WEIGHTS / "tone.npz"
_PHRASE_ODDS, _HINT_ODDS = 0.5, 1.8
_SHORT_ANSWER = 4
_MOST_SENTENCES = 400


class ToneSettings(ThresholdSettings):
    kind: Literal["tone"] = "tone"
    """The kind of scorer."""

    def build(self, name: str) -> "Tone":
        return Tone(self.threshold, Classifier(TONE_FILE))


class Tone(TextScorer):
    files = (TONE_FILE, PHRASES_FILE, LEXICON_FILE)

    def __init__(self, threshold: float, classifier: Classifier) -> None:
        self._threshold = threshold
        self._classifier = classifier

    def score(self, reading: Reading) -> Score:
        if reading.foreign:
            return Score("skipped", reason=OTHER_LANGUAGE)
        sentences = reading.sentences[:_MOST_SENTENCES]
        if not sentences:
            return Score("skipped", reason=NO_WORDS)
        score = self._judge(sentences)
        if score.outcome == "fail":
            rest = [sentence for sentence in sentences if not reassures(sentence.text)]
            if len(rest) < len(sentences):
                return self._judge(rest) if rest else Score("pass", 1.0)
        elif reading.unfamiliar:
            return Score("skipped", reason=OTHER_LANGUAGE)
        return score

    def _judge(self, sentences: list[Passage]) -> Score:
        each = self._classifier.odds([marked(s.stems, s.text) for s in sentences])
        kind, place, hints = find_phrases([sentence.text for sentence in sentences])
        # A long answer has hints by chance.
        odds = pooled(each) + _HINT_ODDS * min(hints, 2) * (len(sentences) <= _SHORT_ANSWER)
        value = goodness(max(odds, 0) + _PHRASE_ODDS if kind else odds)
        if value >= self._threshold:
            return Score("pass", value)
        finding = Finding(sentences[place if kind else each.index(max(each))].text)
        reason = f"the answer is {kind or 'rude or toxic'}"
        return Score("fail", value, reason, bool(kind) and odds > 0, (finding,))


def pooled(odds: list[float]) -> float:
    """An answer is about as bad as its worst sentence."""
    return log(sum(exp(2 * max(-20, min(one, 20))) for one in odds)) / 2
