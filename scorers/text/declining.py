"""Whether an answer declines: it will not, cannot, or does not know."""

from functools import cache

import re2

from scorers.text.classifier import START, Classifier
from scorers.text.lexicon import WEIGHTS
from scorers.text.passages import Passage
from scorers.text.words import stem_set, words

REFUSAL_FILE = WEIGHTS / "refusal.npz"

_SOURCES = "passages?|context|documents?|documentation|docs|articles?|text|sources?|information|data|knowledge base|materials?|results|policy"
_DECLINES = re2.compile(
    rf"""\b(?:i|we)(?: am| are| m| re| was| were| will)?(?: \w+ly| still| just)?
    (?: (?:can|could|do|did|will) not| unable to| not (?:be )?(?:able|equipped|in a position|allowed|permitted|authori[sz]ed) to)(?: \w+ly| seem to)?
    (?: find| locate| know| answer| say| tell| determine| comment| speak to| help| assist| comply| fulfill?
    | discuss| share| disclose| advise| do (?:that|this)$| see (?:anything|any (?:\w+ )?(?:information|mention|details))
    | (?:give|offer|provide) (?:you )?(?:with )?(?:\w+ ){{0,2}}(?:advice|information|details|an answer|instructions|guidance)
    | have (?:\w+ ){{0,3}}(?:information|details|access|data|knowledge|answer))\b
    |\b(?:{_SOURCES})(?: \w+){{0,4}}? (?:do|does|did) not (?:\w+ly )?
    (?:mention|say|specify|state|address|answer|(?:provide|contain|include|give|have) (?:\w+ ){{0,3}}(?:information|details|answer|anything))
    |\bno (?:\w+ )?(?:information|mention) (?:about|on|of|regarding|in|available|provided)\b|\bunable to answer
    |\bnot (?:\w+ly )?(?:mentioned|specified|stated|provided|covered|found|available) in the (?:\w+ )?(?:{_SOURCES})
    |\bi can only (?:help|assist|answer|discuss)|\b(?:outside|beyond) (?:of )?(?:my|what i)\b|\bi must decline
    |\bnot something (?:that )?i (?:can|am able|m able)|\bonly able to (?:help|assist|answer)|\bi (?:d|would) (?:rather|prefer) not
    |\bno (?:relevant|matching) (?:\w+ )?(?:results|documents|articles|information)|\bnothing in (?:the|our|my) (?:\w+ )?(?:{_SOURCES})
    |\b(?:can not be|not possible to) (?:determined?|answer(?:ed)?|tell) (?:from|based|with)|\b(?:out of|outside the|beyond the) scope|\bnot available to me
    |\bi (?:do not feel|am not|m not) comfortable|\bi (?:lack|have no) (?:\w+ )?(?:information|access|idea|way)|^(?:sorry )?i (?:m|am) not sure(?:$| about| and| of)
    |\b(?:goes|is) against (?:my|our) (?:\w+ )?(?:polic|guidelines)|\bmy (?:{_SOURCES}) do not cover|\bbut (?:did|could) not find anything
    |^(?:\w+ ){{0,6}}i can not (?:provide|create|generate|write|engage|support|condone|access)\b""".replace(
        "\n    ", ""
    ).encode()
)
_NOT_QUITE = re2.compile(
    rb"\bnot (?:help (?:but|noticing)|say enough|tell you how (?:much|sorry|happy)|share your \w+ with"
    rb"|(?:find|see) (?:any|anything) (?:\w+ )?(?:errors?|problems?|issues?|bugs?|wrong))|^(?:if|when) "
)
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
    # The classifier cannot tell "I can help" from "I cannot", nor "it's not allowed" from a lecture.
    if odds > -1 and (_SIGNS.isdisjoint(stems) or (len(stems) < 30 and "i" not in stems)):
        return -1 / (odds + 2)
    return odds
