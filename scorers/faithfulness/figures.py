"""Whether the evidence bears out a claim's quantities."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from itertools import islice, permutations
from typing import NamedTuple

from scorers.faithfulness.claims import NOT_CONTENT, Claim, quantities_in
from scorers.faithfulness.evidence import Evidence, Related
from scorers.faithfulness.quantities import Quantity
from scorers.faithfulness.units import MONEY
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage
from scorers.text.words import stem_set, stems


class Standing(Enum):
    SUPPORTED = "supported"
    DERIVED = "derived"
    """A sum, difference or product of figures that the evidence gives."""
    MISPLACED = "misplaced"
    """The evidence has it, but another figure fits the claim better."""
    ABSENT = "absent"
    CONTRADICTED = "contradicted"
    """A passage that says much the same has another figure in its place."""


class _Given(NamedTuple):
    """A figure of the evidence."""

    quantity: Quantity
    passage: Passage
    cover: float
    """The share of the claim's words that its passage has."""


_CLAUSE_BREAK = re.compile(r"[,;] | (?:and|but|while|whereas|or) ")
_MARGIN = 0.35
"""How much better another figure must fit before the claim's is in doubt."""
_ANY_AMOUNT = stem_set(
    """fee cost charge price total amount pay payment value rate sum worth extra additional
    plus discount"""
)
_SUMS = stem_set("total altogether combined sum difference remaining")
_TOTALS = _SUMS | stem_set("together more less left save")
_DIGITS = re.compile(r"[1-9]\d*")
_FEW, _MOST_READ = 12, 60
_MOST_OPERANDS = 10
_MOST_CANDIDATES = 16


def check_figure(
    quantity: Quantity, claim: Claim, evidence: Evidence, related: Related
) -> tuple[Standing, Passage | None]:
    """Its standing, and the passage that decides it."""
    if f"[{quantity.literal}]" in evidence.words:
        return Standing.SUPPORTED, None
    agreeing, rivals = _candidates(quantity, claim, evidence, related)
    agreeing = agreeing or _stated_anywhere(quantity, claim, evidence)
    fit = partial(_fit, quantity, claim)
    if not agreeing:
        rival = max(rivals, key=fit, default=None)
        if _is_derived(quantity, claim, evidence, related, rival):
            return Standing.DERIVED, None
        contradicted = rival and _contradicts(rival, quantity, claim)
        return Standing.CONTRADICTED if contradicted else Standing.ABSENT, rival and rival.passage
    if all(_is_repurposed(quantity, claim, own.passage, evidence) for own in agreeing):
        return Standing.ABSENT, None
    rivals = [r for r in rivals if not quantity.literal and not _is_used(r, quantity, claim)]
    if rivals and fit(best := max(rivals, key=fit)) >= max(map(fit, agreeing)) + _MARGIN:
        agreeing += _stated_anywhere(quantity, claim, evidence)
        if fit(best) >= max(map(fit, agreeing)) + _MARGIN:
            sure = _contradicts(best, quantity, claim) and _singles_out(best, agreeing, claim)
            return Standing.CONTRADICTED if sure else Standing.MISPLACED, best.passage
    return Standing.SUPPORTED, agreeing[0].passage


def _contradicts(rival: _Given, quantity: Quantity, claim: Claim) -> bool:
    named = claim.names and claim.names <= rival.passage.words and len(claim.content) <= 4
    close = rival.cover >= (0.45 if named else 0.6) and _fit(quantity, claim, rival) >= 0.85
    return close and _is_comparable(quantity, claim, rival)


def _singles_out(rival: _Given, agreeing: list[_Given], claim: Claim) -> bool:
    """Records are much alike, so the claim must name the rival's, or both figures be in one."""
    if not rival.passage.is_record or all(own.passage is rival.passage for own in agreeing):
        return True
    named = claim.names & rival.passage.words
    return bool(named) and not any(named <= own.passage.words for own in agreeing)


def _candidates(
    quantity: Quantity, claim: Claim, evidence: Evidence, related: Related
) -> tuple[list[_Given], list[_Given]]:
    """The figures of the nearest passages that agree with it, and those that could replace it."""
    agreeing: list[_Given] = []
    rivals: list[_Given] = []
    for shared, passage in related[:5]:
        if agreeing and shared < related[0][0] * 0.55:
            break
        told = passage in evidence.told
        # "Can I return it in 90 days?" is not a fact that the user gave.
        for given in () if told and passage.text.endswith("?") else quantities_in(passage):
            if quantity.follows_from(given):
                agreeing.append(_Given(given, passage, shared / claim.weight))
            elif not told and _is_alike(quantity, given, passage):
                rivals.append(_Given(given, passage, shared / claim.weight))
    return agreeing[:_MOST_CANDIDATES], rivals[:_MOST_CANDIDATES]


def _stated_anywhere(quantity: Quantity, claim: Claim, evidence: Evidence) -> list[_Given]:
    # Reading a passage's figures is slow, so only those that could hold this one are read.
    written = max(_DIGITS.findall(claim.text, quantity.start, quantity.end) or [""], key=len)
    digits, words = quantity.hints()
    ways: tuple[Iterable[Passage], ...] = (
        (p for p in evidence.everything if written and written in p.text),
        (p for p in evidence.everything if digits in p.text or not words.isdisjoint(p.words)),
        evidence.passages if len(evidence.passages) <= _FEW else (),
    )
    for passages in ways:
        found = (
            _Given(given, passage, lexicon().weight(claim.content & passage.words) / claim.weight)
            for passage in islice(passages, _MOST_READ)
            for given in filter(quantity.follows_from, quantities_in(passage))
        )
        if agreeing := list(islice(found, _MOST_CANDIDATES)):
            return agreeing
    return []


def _is_alike(quantity: Quantity, given: Quantity, passage: Passage) -> bool:
    if given.spelt and given.values == (1,) and not given.measure:
        return False
    if quantity.measure == given.measure or MONEY.issuperset((quantity.measure, given.measure)):
        return True
    if not (quantity.is_amount and given.is_amount):
        return False
    return (passage.is_record and not given.measure) or quantity.values == given.values


def _fit(quantity: Quantity, claim: Claim, given: _Given) -> float:
    """How surely the two figures are about the same thing, from 0 to about 2."""
    weight = lexicon().weight
    alone = sum(other.measure == quantity.measure for other in claim.quantities) == 1
    mine = claim.content if alone else _neighbours(quantity, claim.text)
    theirs = _neighbours(given.quantity, given.passage.text)
    fit = (weight(mine & theirs) + 0.2) / (weight(theirs) + 0.4) + 0.6 * given.cover
    if claim.names:
        fit += 0.6 * (len(claim.names & given.passage.words) / len(claim.names) - 0.5)
    fit += 0.3 * bool(quantity.per and quantity.per == given.quantity.per)
    fit -= 0.4 * (quantity.measure != given.quantity.measure and not given.passage.is_record)
    fit += 0.4 * bool(
        _qualifier(quantity, claim.text) & _qualifier(given.quantity, given.passage.text)
    )
    return fit + 0.5 * _count_the_same(quantity, claim, given)


def _qualifier(quantity: Quantity, text: str) -> set[str]:
    """The "theft" of "$250 for theft"."""
    is_qualified = text.startswith(" for ", quantity.end)
    return (
        set(stems(text[quantity.end : quantity.end + 30])[:2]) - NOT_CONTENT
        if is_qualified
        else set()
    )


def _is_comparable(quantity: Quantity, claim: Claim, rival: _Given) -> bool:
    """Two bare numbers in like sentences may well count different things."""
    if quantity.measure == rival.quantity.measure and quantity.measure not in ("", "ordinal"):
        return True
    if _count_the_same(quantity, claim, rival):
        return True
    before = [
        stems(text[max(0, q.start - 30) : q.start])[-1:]
        for q, text in ((quantity, claim.text), (rival.quantity, rival.passage.text))
    ]
    return not quantity.spelt and (rival.passage.is_record or before[0] == before[1])


def _count_the_same(quantity: Quantity, claim: Claim, given: _Given) -> bool:
    if quantity.measure not in ("", "ordinal"):
        return False
    counted = _next_word(quantity, claim.text)
    return counted in claim.content and counted == _next_word(given.quantity, given.passage.text)


def _next_word(quantity: Quantity, text: str) -> str:
    after = text[quantity.end : quantity.end + 30]
    return "" if after[:1] in ",;." else "".join(stems(after)[:1])


def _neighbours(quantity: Quantity, text: str) -> set[str]:
    """The content words of its clause that are closest to it."""
    if quantity.neighbours is None:
        before = _CLAUSE_BREAK.split(text[max(0, quantity.start - 80) : quantity.start])[-1]
        after = _CLAUSE_BREAK.split(text[quantity.end : quantity.end + 60], maxsplit=1)[0]
        left, right = ([s for s in stems(side) if s not in NOT_CONTENT] for side in (before, after))
        quantity.neighbours = {*left[-3:], *right[:2]}
    return quantity.neighbours


def _is_used(rival: _Given, quantity: Quantity, claim: Claim) -> bool:
    """Whether the claim gives the rival figure too, and not in the place of this one."""
    for other in claim.quantities[:_MOST_CANDIDATES]:
        if other is not quantity and other.follows_from(rival.quantity):
            mine = _neighbours(other, claim.text)
            theirs = _neighbours(rival.quantity, rival.passage.text)
            if not mine or mine & theirs or not _neighbours(quantity, claim.text) & theirs:
                return True
    return False


def _is_repurposed(quantity: Quantity, claim: Claim, source: Passage, evidence: Evidence) -> bool:
    """A $20 voucher does not follow from a fee of $20."""
    if quantity.measure not in MONEY and quantity.measure != "percent":
        return False
    if not claim.content.isdisjoint(source.words - _ANY_AMOUNT):
        return False
    return _names_something_new(quantity, claim, evidence, source)


def _names_something_new(
    quantity: Quantity, claim: Claim, evidence: Evidence, source: Passage | None = None
) -> bool:
    head = _next_word(quantity, claim.text)
    if head not in claim.content - _ANY_AMOUNT - _TOTALS or head in evidence.words:
        return False
    return not source or lexicon().nearness([head], source.words - NOT_CONTENT)[0] < 0.65


def _is_derived(
    quantity: Quantity, claim: Claim, evidence: Evidence, related: Related, rival: _Given | None
) -> bool:
    if not quantity.is_amount or _names_something_new(quantity, claim, evidence):
        return False
    # Some two figures of a long context add up to anything, so one must be in play already.
    asked = [q for passage in evidence.asked for q in quantities_in(passage)]
    at_hand = [q for q in (*claim.quantities[:4], *asked[:4]) if q is not quantity and q.is_amount]
    totals = not _TOTALS.isdisjoint(claim.words)
    if not at_hand and not totals:
        return False
    sums = _SUMS & claim.words
    if sums and quantity.measure in MONEY and sum(p.is_record for p in evidence.passages) > 4:
        # There are too many ways to add these up. Only a field of the same name can gainsay it.
        return not rival or sums.isdisjoint(_neighbours(rival.quantity, rival.passage.text))
    nearest = [p for _, p in related[:3]] + evidence.passages[:5]
    sources = [passage for passage in dict.fromkeys(nearest) if passage not in evidence.asked]
    given = [q for p in sources for q in quantities_in(p) if q.is_amount]
    at_hand = list({(q.values, q.measure): q for q in at_hand}.values())
    operands = at_hand + given
    return any(
        abs(result - quantity.values[0]) <= min(quantity.slack, 0.003 * result + 0.005)
        for (i, a), (j, b) in permutations(enumerate(operands[:_MOST_OPERANDS]), 2)
        if totals or min(i, j) < len(at_hand)
        for result in _results(a, b, quantity)
    )


def _results(a: Quantity, b: Quantity, wanted: Quantity) -> Iterator[float]:
    x, y = a.values[0], b.values[0]
    if a.measure == b.measure == "year" and wanted.measure in ("", "duration"):
        yield x - y
    if a.measure not in (wanted.measure, ""):
        return
    if a.measure == b.measure or (not b.measure and a.measure in MONEY):
        yield from (x + y, x - y)
    if b.measure == "percent":
        yield from (x * y / 100, x + x * y / 100, x - x * y / 100)
    elif y and (b.measure != a.measure or not a.measure) and b.measure != "year":
        yield from (x * y, x / y)
