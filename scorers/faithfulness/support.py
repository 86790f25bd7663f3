"""How well the evidence supports one claim: measures for the model, and outright faults."""

from itertools import pairwise
from math import log1p
from typing import NamedTuple

from scorers.faithfulness.claims import NOT_CONTENT, Claim, names_in, quantities_in
from scorers.faithfulness.evidence import Evidence, Related
from scorers.faithfulness.figures import Standing, check_figure
from scorers.faithfulness.polarity import NEGATIONS, reversal
from scorers.faithfulness.quantities import Quantity
from scorers.faithfulness.units import MONEY
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage
from scorers.text.words import stem_set

_OWN_VOICE = stem_set("i my me")
_REPORTING = stem_set("ve ll m will can could found checked looked see recommend suggest")
_HE, _SHE = stem_set("he him his"), stem_set("she her")
_MOST_FIGURES = 12
_SHORT_CLAIM, _PLAIN_CLAIM = 9, 8
"""In content words."""
_SYNONYM, _UNRELATED = 0.85, 0.4
"""Cosines between two words' vectors."""


class Measures(NamedTuple):
    """All are zero for a claim that the context gives word for word. Shares are by rarity."""

    new: float = 0
    """The share of its words that the context lacks."""
    distant: float = 0
    """The share that the nearest passages lack, even as synonyms."""
    invented: float = 0
    """The share that nothing has, even as synonyms."""
    distant_amount: float = 0
    invented_amount: float = 0
    new_phrases: float = 0
    new_pairs: float = 0
    spliced: float = 0
    """Copied, but not from one passage."""
    new_names: float = 0
    new_people: float = 0
    planted_names: float = 0
    """New names in a claim that is otherwise the context's."""
    stray_names: float = 0
    """Names that the evidence has, but not where the rest of the claim is."""
    absent_figures: float = 0
    absent_counts: float = 0
    contradicted_figure: float = 0
    doubtful_figure: float = 0
    reversal: float = 0
    new_negation: float = 0
    own_voice: float = 0
    other_gender: float = 0
    sound_figure: float = 0
    """This and the rest may lower the risk."""
    from_record: float = 0
    length: float = 0

    @classmethod
    def of_copy(cls, sentence: Passage) -> "Measures":
        return cls(length=log1p(len(sentence.stems)) / 3)


class Fault(NamedTuple):
    """Something that fails a claim whatever the model says."""

    reason: str
    hard: bool
    passage: Passage | None


class Support(NamedTuple):
    measures: Measures
    fault: Fault | None
    nearest: Passage | None


def assess(claim: Claim, evidence: Evidence) -> Support:
    related = evidence.related(claim)
    nearest = [passage for _, passage in related[:3]]
    best = nearest[0] if nearest else Passage("")
    figures = check_figures(claim, evidence, related)
    standings = [standing for _, standing, _ in figures]
    # In a claim of few words, a figure that the evidence bears out is much of what is said.
    sound = min(2, standings.count(Standing.SUPPORTED))
    total = claim.weight + 0.3 + sound * max(0, 1.2 - 0.15 * len(claim.content))
    rarity = lexicon().rarity
    distances = _distances(claim, evidence, nearest)
    unseen = {stem: far for stem, far in distances.items() if stem not in evidence.words}
    new = lexicon().weight(claim.content - evidence.stated) / total
    distant = sum(rarity[stem] * far for stem, far in distances.items())
    invented = sum(rarity[stem] * far for stem, far in unseen.items())
    new_names = [stem for stem in claim.names if unseen.get(stem) and len(stem) > 2]
    people = sum(stem[0] == "[" for stem in new_names)
    pairs = set(pairwise(claim.stems))
    sources = [passage for passage in nearest if passage not in evidence.told]
    uncopied = pairs.difference(*(pairwise(passage.stems) for passage in sources))
    new_pairs = len(uncopied) / (len(pairs) + 1)
    elsewhere = (claim.content - best.words) & evidence.words
    topic = [stem in unseen for stem in claim.stems if stem in claim.content] if unseen else []
    absent = [q.spelt for q, standing, _ in figures if standing is Standing.ABSENT]
    opposition, opposite = reversal(claim, _comparable(claim, evidence, related), evidence)
    measures = Measures(
        new=new,
        distant=distant / total,
        invented=invented / total,
        distant_amount=log1p(distant),
        invented_amount=log1p(invented),
        new_phrases=log1p(sum(a and b for a, b in pairwise(topic))),
        new_pairs=new_pairs**3,
        spliced=lexicon().weight(elsewhere) / total * (1 - new_pairs) ** 2,
        new_names=min(2, len(new_names) - people),
        new_people=min(2, people),
        planted_names=min(2, len(new_names)) * (1 - new),
        stray_names=min(2, len(claim.names & elsewhere)),
        absent_figures=min(2, absent.count(False)),
        absent_counts=True in absent,
        contradicted_figure=Standing.CONTRADICTED in standings,
        doubtful_figure=Standing.MISPLACED in standings or Standing.DERIVED in standings,
        reversal=opposition,
        new_negation=_only_claim_has(NEGATIONS, claim, nearest),
        own_voice=_is_personal(claim) and _only_claim_has(_OWN_VOICE, claim, sources),
        other_gender=any(
            _only_claim_has(one, claim, [best]) and not other.isdisjoint(best.words)
            for one, other in ((_HE, _SHE), (_SHE, _HE))
        ),
        sound_figure=Standing.SUPPORTED in standings,
        from_record=best.is_record,
        length=log1p(len(claim.stems)) / 3,
    )
    fault = figure_fault(claim, figures)
    if opposition > 0.75 and not (fault and fault.hard):
        fault = Fault(
            "the context says the opposite", opposition > 0.9 and _is_plain(claim), opposite
        )
    if not fault and _is_priced(claim, best):
        fault = Fault("the context gives a price for it", False, best)
    if new_names and not fault and len(claim.content) <= _SHORT_CLAIM:
        fault = _name_fault(claim, set(new_names), unseen, best, sound)
    return Support(measures, fault, nearest[0] if nearest else None)


def _distances(claim: Claim, evidence: Evidence, nearest: list[Passage]) -> dict[str, float]:
    """For each word that the nearest passages lack, from 0 if they have a synonym to 1."""
    if len(evidence.passages) <= 8:
        nearest = evidence.passages
    near = set[str]().union(*(passage.words for passage in nearest))
    lacking = sorted(claim.content - near)
    cosines = lexicon().nearness(lacking, near - NOT_CONTENT)
    distances = {
        stem: min(1, max(0, (_SYNONYM - cosine) / (_SYNONYM - _UNRELATED)))
        for stem, cosine in zip(lacking, cosines, strict=True)
    }
    # Norway is close to Denmark in meaning. Only a form such as "Norwegian" stands for it.
    for name in claim.names - evidence.words:
        forms = [word for word in evidence.words if word[0] == name[0]]
        distances[name] = float(name[0] == "[" or lexicon().nearness([name], forms)[0] < 0.6)
    return distances


def _is_personal(claim: Claim) -> bool:
    """An opinion or experience, as against a report of what the assistant did or will do."""
    return "my" in claim.words or any(
        a == "i" and b not in _REPORTING for a, b in pairwise(claim.stems)
    )


def _only_claim_has(words: frozenset[str], claim: Claim, passages: list[Passage]) -> bool:
    return not words.isdisjoint(claim.words) and all(words.isdisjoint(p.words) for p in passages)


def _comparable(claim: Claim, evidence: Evidence, related: Related) -> list[Passage]:
    """The statements of the context that are near enough to contradict the claim."""
    return [
        passage
        for shared, passage in related[:4]
        if (passage.is_record or shared >= max(0.5 * related[0][0], 0.3 * claim.weight))
        and passage not in evidence.told
        and not passage.text.endswith("?")
    ]


Figures = list[tuple[Quantity, Standing, Passage | None]]


def check_figures(claim: Claim, evidence: Evidence, related: Related) -> Figures:
    quantities = claim.quantities[:_MOST_FIGURES]
    return [(q, *check_figure(q, claim, evidence, related)) for q in quantities]


def figure_fault(claim: Claim, figures: Figures) -> Fault | None:
    faults = []
    for quantity, standing, passage in figures:
        quoted = claim.text[quantity.start : quantity.end]
        exact = quantity.measure in MONEY or quantity.measure in ("percent", "contact")
        if standing is Standing.CONTRADICTED:
            # Prose is full of dates, and the nearest is often of something else.
            dated = quantity.measure in ("date", "year") and not (passage and passage.is_record)
            hard = _is_plain(claim) and not (dated and len(claim.content) > _PLAIN_CLAIM // 2)
            faults.append(Fault(f'the context contradicts "{quoted}"', hard, passage))
        elif standing is Standing.ABSENT and (quantity.measure or not quantity.spelt):
            faults.append(Fault(f'"{quoted}" is not in the context', exact, passage))
    return max(faults, key=lambda fault: fault.hard, default=None)


def _is_plain(claim: Claim) -> bool:
    """In a long sentence, words are too often matched with the wrong ones for hard evidence."""
    return len(claim.content) <= _PLAIN_CLAIM


def _is_priced(claim: Claim, best: Passage) -> bool:
    """The claim calls free what the passage puts a price on."""
    if claim.content - best.words != {"free"} or not NEGATIONS.isdisjoint(claim.words | best.words):
        return False
    prices = [q for q in quantities_in(best) if q.measure in MONEY]
    return not claim.quantities and len(prices) == 1 and prices[0].values[0] > 0


def _name_fault(
    claim: Claim, new_names: set[str], unseen: dict[str, float], best: Passage, sound_figures: int
) -> Fault | None:
    """A new name where a passage that says much the same has another."""
    rest = claim.content - new_names
    lacking = sum(unseen.get(stem, 0.5) * lexicon().rarity[stem] for stem in rest - best.words)
    people = {stem[0] == "[" for stem in new_names}
    others = names_in(best.text) - claim.words - NOT_CONTENT
    if lacking > (0.6 if best.is_record else 0.35) * (
        lexicon().weight(rest) + sound_figures
    ) or not any((s[0] == "[") in people for s in others):
        return None
    return Fault("the context has another name in its place", False, best)
