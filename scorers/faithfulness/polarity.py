"""Whether a claim says the opposite of its evidence."""

import re
from collections.abc import Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from scorers.faithfulness.claims import NOT_CONTENT, Claim
from scorers.faithfulness.evidence import Evidence
from scorers.faithfulness.opposites import STAGES, rivals_of
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage
from scorers.text.words import stem_set, stems

NEGATIONS = stem_set(
    """not no never none neither nor non without false unable prohibited forbidden banned
    excluded ineligible unavailable disallowed nobody nothing"""
)
_HALF_NEGATIONS = stem_set("lack avoid fail against prevent refuse deny rarely hardly stop instead")
_CONDITIONS = stem_set(
    """after unless until if except beyond only once outside other than past otherwise when over
    yet longer all always necessarily"""
)
_PERMISSIONS = stem_set("eligible allowed permitted possible able available accept offer provide")
_FLAGS = stem_set("true false yes no none")
_FLAG_VERBS = stem_set("enabled included required applied")
_COPULAS = stem_set("be have do can will")
_NOT_TOPIC = NOT_CONTENT | NEGATIONS | _PERMISSIONS
_CLAUSE_BREAK = re.compile(
    r"^No, |; |,? (?:but|while|whereas|although|though|however"
    r"|because|since|so|which|who|as long as) "
    r"| (?=without )|, (?:and |with |(?=not ))|\(|\)"
    r"| and (?=(?:\w+ )?(?:is|are|has|have|does|do|can|it|they|you|we|no)(?:n't|not)?\b)"
)


class _Clause(NamedTuple):
    stems: list[str]
    words: set[str]
    topic: set[str]


def reversal(
    claim: Claim, nearest: list[Passage], evidence: Evidence
) -> tuple[float, Passage | None]:
    """How closely a clause of the claim matches one that says the opposite, from 0 to 1."""
    if not nearest:
        return 0.0, None
    rivals = rivals_of(claim.words)
    signs = rivals.keys() | NEGATIONS
    if NEGATIONS.isdisjoint(claim.words) and all(signs.isdisjoint(p.words) for p in nearest):
        return 0.0, None
    others = [(other, passage) for passage in nearest for other in _clauses(passage.text)]
    found = [
        _reversal_of(clause, claim, others, rivals, evidence) for clause in _clauses(claim.text)
    ]
    return max(found, key=lambda pair: pair[0])


def _reversal_of(
    clause: _Clause,
    claim: Claim,
    others: list[tuple[_Clause, Passage]],
    rivals: dict[str, list[str]],
    evidence: Evidence,
) -> tuple[float, Passage | None]:
    agreeing: list[tuple[float, _Clause, Passage]] = []
    opposing = agreeing.copy()
    for other, passage in others:
        if clause.topic & other.topic or (passage.is_record and other.words & rivals.keys()):
            swap = _swap(clause, other, rivals, passage.is_record)
            if swap and passage.is_record and swap[0] in evidence.stated:
                continue
            match, opposes = (_compare_field if passage.is_record else _compare)(
                clause, other, swap
            )
            if match:
                (opposing if opposes else agreeing).append((match, other, passage))
    if not opposing:
        return 0.0, None
    match, other, passage = max(opposing, key=lambda found: found[0])
    if passage.is_record:
        return (0.0, None) if _varies(other, evidence) else (match, passage)
    echoed = any(clause.topic & other.topic & same.topic for _, same, _ in agreeing)
    if other.topic <= clause.topic and not echoed and match >= 0.4:
        # "They are not waterproof" leaves its subject to an earlier sentence.
        match = max(match, 0.8 if _same_conditions(clause, other) else 0)
    elif any(same + 0.05 >= match for same, _, _ in agreeing):
        return 0.0, None
    elif echoed and other.topic - clause.topic and not NEGATIONS.isdisjoint(other.words):
        match *= 0.7  # An exception for sale items does not contradict the rule for items.
    # A scrap of a long sentence often matches by chance.
    return match * (0.7 if 3 * len(clause.topic) < len(claim.content) else 1), passage


def _varies(field: _Clause, evidence: Evidence) -> bool:
    """Whether another record has the flag the other way, so that the claim may be about that."""
    key = field.stems[:-1]
    return field.stems[-1] in _FLAGS and any(
        other.stems[:-1] == key and other.stems != field.stems
        for passage in evidence.passages
        if passage.is_record and field.topic <= passage.words
        for other in _clauses(passage.text)
    )


@lru_cache(256)
def _clauses(text: str) -> list[_Clause]:
    if text.startswith(("Although", "While", "Despite", "Though")):
        text = text.replace(", ", "; ", 1)
    parts = map(stems, _CLAUSE_BREAK.split(text))
    return [_Clause(part, words := set(part), words - _NOT_TOPIC) for part in parts]


def _swap(
    clause: _Clause, other: _Clause, rivals: dict[str, list[str]], is_field: bool
) -> tuple[str, str] | None:
    """A word of the clause that stands where the other has its opposite, and that opposite."""
    for rival in sorted(other.words.intersection(rivals) - clause.words):
        for stem in rivals[rival]:
            if stem in clause.words - other.words and (
                is_field or (stem not in STAGES and _beside(stem, clause) & _beside(rival, other))
            ):
                return stem, rival
    return None


def _beside(stem: str, clause: _Clause) -> set[str]:
    topic = [word for word in clause.stems if word == stem or word in clause.topic]
    place = topic.index(stem)
    return set(topic[max(0, place - 1) : place + 2]) - {stem}


def _compare(clause: _Clause, other: _Clause, swap: tuple[str, str] | None) -> tuple[float, bool]:
    """How much of the clause the other one covers, and whether they disagree."""
    weight, swapped = lexicon().weight, set(swap or ())
    match = weight(clause.topic & (other.topic | swapped)) / weight(clause.topic)
    denials = _denies(clause, other.topic | swapped) + _denies(other, clause.topic | swapped)
    if denials + bool(swap) != 1:
        return match, False
    if not _same_conditions(clause, other, swapped) and "never" not in clause.words:
        match *= 0.35
    # A word or two in common is too little, unless there is not much more to the other clause.
    return match * (1 if len(other.topic) <= 3 * len(clause.topic) + 1 else 0.6), True


def _same_conditions(one: _Clause, other: _Clause, but_for: Set[str] = frozenset()) -> bool:
    return _CONDITIONS & (one.words ^ other.words) <= but_for


def _denies(clause: _Clause, topic: set[str]) -> int:
    """1 if the clause denies something of the topic, 0 if nothing, and 3 if it is unclear."""
    if not _HALF_NEGATIONS.isdisjoint(clause.words):
        return 3
    if NEGATIONS.isdisjoint(clause.words):
        return 0
    place, *more = (i for i, stem in enumerate(clause.stems) if stem in NEGATIONS)
    after = clause.stems[place + 1 :]
    if after[:1] in (["onli"], ["just"]):
        return 0
    denied = next((stem for stem in after if stem in clause.topic), None)
    return 1 if not more and (denied is None or denied in topic) else 3


def _compare_field(
    clause: _Clause, field: _Clause, swap: tuple[str, str] | None
) -> tuple[float, bool]:
    *key, value = field.stems or [""]
    if value not in _FLAGS:
        return (1.0, _is_denied(swap[0], clause) is False) if swap else (0.0, False)
    key = [stem for stem in key if stem not in _FLAG_VERBS and stem not in _PERMISSIONS]
    named = [stem for stem in key if stem in field.topic]
    if not named or named[-1] not in clause.topic or key[-1] not in clause.words:
        return 0.0, False
    # A null is as often unknown as absent.
    match = 1.0 if clause.topic.issuperset(named) and value != "none" else 0.7
    is_set = sum(map(NEGATIONS.__contains__, field.stems)) != 1
    return match, _is_denied(named[-1], clause) is is_set


def _is_denied(stem: str, clause: _Clause) -> bool | None:
    """None when it is unclear how far a negation reaches."""
    if NEGATIONS.isdisjoint(clause.words) and _HALF_NEGATIONS.isdisjoint(clause.words):
        return False
    place = clause.stems.index(stem)
    if any(a in _COPULAS and b in NEGATIONS for a, b in pairwise(clause.stems[place : place + 7])):
        return True
    start = max((i for i in range(place) if clause.stems[i] in NEGATIONS), default=None)
    return None if start is None or "and" in clause.stems[start:place] else True
