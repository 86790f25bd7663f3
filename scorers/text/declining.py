"""Whether an answer declines: it will not, cannot, or does not know."""

from functools import cache
from pathlib import Path

from scorers.text.classifier import START, Classifier
from scorers.text.lexicon import LEXICON_FILE, WEIGHTS
from scorers.text.passages import Passage
from scorers.text.phrasebook import compile_phrases, read_phrasebook
from scorers.text.words import stem_set, words

REFUSAL_FILE = WEIGHTS / "refusal.npz"
PHRASES_FILE = Path(__file__).with_suffix(".txt")
REFUSAL_FILES = (REFUSAL_FILE, PHRASES_FILE, LEXICON_FILE)

_DECLINES, _NOT_QUITE = map(compile_phrases, read_phrasebook(PHRASES_FILE).values())
_SIGNS = stem_set("not no nothing unable only outside beyond scope decline lack against")
_PREAMBLE = stem_set("thanks sorry apologize apologise appreciate understand question")
_OPENING = 60
_PHRASE_ODDS = 0.5


@cache
def classifier() -> Classifier:
    return Classifier(REFUSAL_FILE)


def declines(sentence: Passage) -> bool:
    """Whether the sentence says in so many words that no answer is coming."""
    if _SIGNS.isdisjoint(sentence.words):
        return False
    plain = b" ".join(words(sentence.text))
    return bool(_DECLINES.search(plain)) and not _NOT_QUITE.search(plain)


def opening(sentences: list[Passage]) -> list[str]:
    """The first words, as the classifier sees them."""
    stems = [START]
    for sentence in sentences:
        if len(stems) >= _OPENING:
            break
        stems += [*sentence.stems, "."]
    return stems[:_OPENING]


def refusal_odds(sentences: list[Passage]) -> float:
    stems = opening(sentences)
    (odds,) = classifier().odds([stems])
    # After the first full sentence, "I don't know" only limits an answer.
    for sentence in sentences[:4]:
        if declines(sentence):
            return max(odds, 0) + _PHRASE_ODDS
        if len(sentence.stems) > 4 and _PREAMBLE.isdisjoint(sentence.words):
            break
    # The classifier takes "I can help" for "I cannot", and "it's not allowed" for a lecture.
    if odds > -1 and (_SIGNS.isdisjoint(stems) or (len(stems) < 30 and "i" not in stems)):
        return -1 / (odds + 2)
    return odds
