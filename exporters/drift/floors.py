"""Fixed pass rates that the user sets."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from exporters.drift.alert import EXAMPLES, Alert, Rate, percent, place
from exporters.drift.batch import Batch
from exporters.drift.settings import Floor
from exporters.drift.signals import Events

_BROKEN, _MENDED = 11.0, 5.0
"""Nats of evidence. They are large because the question is asked after every trace."""


class FloorWatch(Struct):
    """Adds up the scores for as long as they speak against the floor's present state."""

    alert_id: str | None = None
    began: float = 0
    weight: float = 0
    squared_weight: float = 0
    failed: float = 0
    examples: list[str] = []

    def take(
        self, floor: Floor, batch: Batch, verdicts: Events
    ) -> Iterator[Alert | tuple[str, float]]:
        """Yield each alert that fires, and the id and time of each that recovers."""
        allowed = 1 - floor.min_pass_rate
        for name, value in floor.slice.items():
            values = np.array(batch.labels.get(name, [None] * len(batch.ids)), object)
            verdicts = verdicts.where((values == value)[verdicts.trace])
        columns = verdicts.trace, batch.times[verdicts.trace], verdicts.value > 0, verdicts.weight
        for trace, time, failed, weight in zip(*(each.tolist() for each in columns), strict=True):
            broken = self.alert_id is not None
            if failed == broken and not self.weight:
                continue
            self.began = self.began if self.weight else time
            self.weight += weight
            self.squared_weight += weight**2
            self.failed += weight * failed
            if failed:
                self.examples = [batch.ids[trace], *self.examples[: EXAMPLES - 1]]
            if (self.failed > allowed * self.weight) == broken:
                self._restart()
            elif self.alert_id and not failed and self._evidence(allowed) >= _MENDED:
                yield self.alert_id, time
                self._restart()
                self.alert_id = None
            elif failed and not broken and self._evidence(allowed) >= _BROKEN:
                yield self._fire(floor, time)

    @property
    def _events(self) -> float:
        return self.weight**2 / self.squared_weight

    def _evidence(self, allowed: float) -> float:
        rate = self.failed / self.weight
        sides = ((rate, allowed), (1 - rate, 1 - allowed))
        return self._events * sum(
            seen * math.log(seen / usual) for seen, usual in sides if seen > 0
        )

    def _fire(self, floor: Floor, time: float) -> Alert:
        after = Rate.of(self.failed / self.weight, self._events)
        alert = Alert.firing(
            "floor",
            time,
            scorer=floor.scorer,
            slice=floor.slice,
            began=self.began,
            after=after,
            examples=[each for each in self.examples if each],
            summary=f"The pass rate of {floor.scorer} is {percent(1 - after.rate)} in "
            f"{place(floor.slice)}, under your floor of {floor.min_pass_rate * 100:g}%.",
        )
        self.alert_id = alert.id
        self._restart()
        return alert

    def _restart(self) -> None:
        self.weight = self.squared_weight = self.failed = 0
        self.examples = []
