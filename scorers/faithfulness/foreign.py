"""What can be judged outside English, or across two languages: copied wording and figures."""

from itertools import pairwise

from scorers.faithfulness.claims import Claim, quantities_in
from scorers.faithfulness.evidence import Evidence
from scorers.faithfulness.figures import Standing, check_figure
from scorers.faithfulness.quantities import Quantity
from scorers.score import Finding, Score
from scorers.text.passages import Passage
from scorers.text.reading import OTHER_LANGUAGE, Reading

_CONVERSIONS = (1, 7, 12, 24, 30, 52, 60, 100, 365, 1e3, 1e4, 1e6, 1e8, 1e9)
"""Units and scales go unread here, so 2 may be 14 in another unit."""


def judge_foreign(claims: list[Claim], evidence: Evidence, reading: Reading) -> Score:
    given = [(q, passage) for passage in evidence.passages for q in quantities_in(passage)]
    for claim in claims:
        if score := _wrong_figure(claim, evidence, given):
            return score
    if all(_is_copied(claim, evidence) for claim in claims):
        return Score("pass", 1.0)
    across = "the answer and its context are in different languages"
    return Score("skipped", reason=across if reading.mismatched else OTHER_LANGUAGE)


def _wrong_figure(
    claim: Claim, evidence: Evidence, given: list[tuple[Quantity, Passage]]
) -> Score | None:
    related = evidence.related(claim)
    for quantity in claim.quantities[:12]:
        standing, passage = check_figure(quantity, claim, evidence, related)
        if quantity.spelt or standing not in (Standing.ABSENT, Standing.CONTRADICTED):
            continue
        # Numbers in words go unread too, so the context must have digits that could be meant.
        rivals = [p for q, p in given if not q.spelt and p not in evidence.told]
        copied = standing is Standing.CONTRADICTED and _shares_most(claim, passage)
        if copied or quantity.measure == "contact" or _is_stray(quantity, given, rivals):
            passage = passage or next((p for _, p in related if p in rivals), None)
            reason = f'"{claim.text[quantity.start : quantity.end]}" does not match the context'
            finding = Finding(claim.sentence.text, passage.text if passage else None)
            return Score("fail", 0.1, reason, copied or quantity.measure == "contact", (finding,))
    return None


def _shares_most(claim: Claim, passage: Passage | None) -> bool:
    return passage is not None and len(claim.words - passage.words) <= len(claim.words) // 5


def _is_stray(
    quantity: Quantity, given: list[tuple[Quantity, Passage]], rivals: list[Passage]
) -> bool:
    if not rivals or not quantity.is_amount:
        return bool(rivals) and bool(quantity.literal)
    known = {round(v * f, 6) for q, _ in given for v in q.values for f in _CONVERSIONS}
    known |= {round(v / f, 6) for q, _ in given for v in q.values for f in _CONVERSIONS}
    return known.isdisjoint(quantity.values)


def _is_copied(claim: Claim, evidence: Evidence) -> bool:
    """Word for word a whole passage, but for capitals and punctuation."""
    pairs = set(pairwise(claim.stems))
    nearest = evidence.related(claim)[:2]
    return any(set(pairwise(p.stems)) == pairs and p not in evidence.told for _, p in nearest)
