"""Everything that a claim may rest on, indexed."""

from heapq import nlargest
from operator import itemgetter

from scorers.faithfulness.claims import Claim
from scorers.text.lexicon import lexicon
from scorers.text.passages import Passage, document_passages
from scorers.text.reading import Reading, within

Related = list[tuple[float, Passage]]

_MOST_PASSAGES = 250
_LONGEST_CONVERSATION = 100_000


class Evidence:
    def __init__(self, reading: Reading, claims: list[Claim]) -> None:
        context = reading.context_passages
        told = document_passages(within(reading.conversation, _LONGEST_CONVERSATION))
        facts = context + [passage for passage in told if not passage.text.endswith("?")]
        self.stated = set[str]().union(*(passage.words for passage in facts))
        self.words = self.stated.union(*(passage.words for passage in told))
        """With those of the conversation's questions."""
        self.passages = _most_related(context, claims) + _most_related(told, claims)
        self.everything = context + told
        self.told = set(told)
        """The passages that come from the conversation, and not from the context."""
        question = reading.interaction.input or ""
        self.asked = [passage for passage in told[:8] if passage.text in question]

    def related(self, claim: Claim) -> Related:
        """The passages that share words with the claim, by the weight of those, highest first."""
        weight, content = lexicon().weight, claim.content
        found = [(weight(shared), p) for p in self.passages if (shared := content & p.words)]
        return sorted(found, key=itemgetter(0), reverse=True)


def _most_related(found: list[Passage], claims: list[Claim]) -> list[Passage]:
    """Of a long context, only the passages that are nearest to each claim are compared with it."""
    if len(found) <= _MOST_PASSAGES:
        return found
    claimed = set[str]().union(*(claim.content for claim in claims))
    holders: dict[str, list[int]] = {}
    for place, passage in enumerate(found):
        for stem in claimed & passage.words:
            holders.setdefault(stem, []).append(place)
    kept: set[int] = set()
    for claim in claims:
        shares: dict[int, float] = {}
        for stem in sorted(claim.content):
            places = holders.get(stem, ())
            for place in places[:_MOST_PASSAGES]:
                shares[place] = shares.get(place, 0) + len(places) ** -0.5
        kept.update(nlargest(max(3, _MOST_PASSAGES // len(claims)), shares, shares.__getitem__))
    return [found[place] for place in sorted(kept)]
