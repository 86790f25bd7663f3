"""Whether the judge has moved, told from its verdicts on traces that people have labelled."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from math import comb

from msgspec import Struct

from exporters.drift.alert import EXAMPLES, HOUR, Alert, Rate

_CHANCE = 0.05


class Anchors(Struct):
    """One scorer's. Verdicts are by trace id, and true for a pass."""

    first: dict[str, bool] = {}
    """Later rounds are all held to these, so that small steps add up."""
    latest: dict[str, bool] = {}
    version: str = ""
    time: float = 0
    rounds: int = 0

    def is_due(self, version: str, hours: float, now: float) -> bool:
        return version != self.version or now - self.time >= hours * HOUR

    def take(
        self,
        scorer: str,
        verdicts: dict[str, bool],
        labels: Mapping[str, bool],
        version: str,
        now: float,
    ) -> Alert | None:
        """End a round. Returns an alert if more verdicts turned one way than chance explains."""
        began, is_new = self.time or now, version != self.version
        self.first = {id_: was for id_, was in (verdicts | self.first).items() if id_ in labels}
        self.latest, self.version, self.time, self.rounds = verdicts, version, now, self.rounds + 1
        turned = [id_ for id_, passed in verdicts.items() if passed != self.first[id_]]
        kinder = sum(verdicts[id_] for id_ in turned)
        wrong = sum(verdicts[id_] != labels[id_] for id_ in turned)
        if not (_lopsided(max(kinder, len(turned) - kinder), turned) or _lopsided(wrong, turned)):
            return None
        before, after = (
            Rate.of(sum(not each[id_] for id_ in verdicts) / len(verdicts), len(verdicts))
            for each in (self.first, verdicts)
        )
        cause = "Its settings or model were changed" if is_new else "Its settings are the same"
        return Alert.firing(
            "judge_moved",
            now,
            scorer=scorer,
            began=began,
            before=before,
            after=after,
            examples=turned[:EXAMPLES],
            summary=f"The judge of {scorer} has moved: of {len(verdicts)} labelled traces, "
            f"{kinder} now pass and {len(turned) - kinder} now fail that did not before, and "
            f"{wrong} of these go against the label. {cause}.",
        )

    def accept(self) -> None:
        self.first |= self.latest

    def choose(self, labels: Mapping[str, bool], count: int) -> list[str]:
        """Those judged before stay. Passes and failures are taken in turn."""
        known = sorted(labels, key=lambda id_: id_ not in self.first)
        sides = ([id_ for id_ in known if labels[id_] is side] for side in (False, True))
        return [id_ for id_ in chain.from_iterable(zip_longest(*sides)) if id_][:count]


def _lopsided(count: int, turned: list[str]) -> bool:
    """The sign test."""
    tail = sum(comb(len(turned), k) for k in range(count, len(turned) + 1))
    return bool(2 * tail / 2 ** len(turned) < _CHANCE)
