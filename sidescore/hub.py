"""The hub: it owns the store, and hands each finished trace to every exporter."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import msgspec

from exporters.events import EvaluationEvents
from exporters.golden.promotion import candidates
from exporters.metrics.metrics import Metrics
from exporters.store.counts import Counts
from exporters.store.interactions import without_text
from exporters.store.records import Closed
from exporters.store.store import Store
from exporters.totals import Slice, SliceCap, Totals, by_slice
from scorers.score import Scored
from sidescore.alerting import Alerting
from sidescore.config import Config

_HOUR = 3600
_TIDY_SECONDS = 600


class Hub:
    """Hold `lock` for every call."""

    def __init__(self, path: Path, config: Config) -> None:
        self.lock = threading.RLock()
        self.store = Store(path, config.store)
        self.counts = msgspec.json.decode(self.store.load("counts") or b"{}", type=Counts)
        self.alerting = Alerting(self.store, config.drift)
        self.metrics = Metrics()
        self.events: EvaluationEvents | None = None
        self.store_bytes = self.store.used_bytes()
        self._config = config
        self._cap = SliceCap(config.metrics.max_values)
        self._tidied = 0.0

    def record(self, batch: Sequence[Closed], now: float) -> list[Scored]:
        """Store live traffic, and return its interactions. If this raises, nothing was counted."""
        scored = [closed.scored for closed in batch if closed.scored]
        self.alerting.watch.label([each.interaction for each in scored])
        groups, totals = by_slice(scored, self._cap, now)
        self._store(batch, {int(now - now % _HOUR): totals}, now, arrival=now)
        self.metrics.observe(groups, totals)
        if self.events:
            self.events.emit(self._as_kept(scored))
        return scored

    def backfill(self, batch: Sequence[Closed], now: float) -> int:
        """Store past traffic that is not known yet, in its own hours, and return how much it was.

        It moves no slice's metrics and raises no alert, since neither is about the past.
        """
        known = self.store.ledger.earlier([closed.trace_id for closed in batch], recent=False)
        new: dict[str, Closed] = {}
        for closed in batch:
            earlier = known.get(closed.trace_id)
            if earlier is None or (closed.scored and not earlier.final):
                new.setdefault(closed.trace_id, closed)
        by_hour: dict[int, list[Scored]] = defaultdict(list)
        for scored in filter(None, (closed.scored for closed in new.values())):
            by_hour[int(scored.interaction.time // _HOUR * _HOUR)].append(scored)
        hours = {hour: by_slice(each, self._cap, now)[1] for hour, each in by_hour.items()}
        if new:
            self._store(list(new.values()), hours, now, arrival=self.counts.last_arrival)
        return sum(map(len, by_hour.values()))

    def count_losses(self, losses: Mapping[tuple[str, str], int]) -> None:
        self.counts.add_rejected(losses)
        with self.store.transaction():
            self.store.save("counts", msgspec.json.encode(self.counts))

    def tidy(self, now: float) -> None:
        if now - self._tidied > _TIDY_SECONDS:
            self._tidied = now
            self.metrics.forget(self._cap.expire(now))
            self.store.rollups.merge()
            self.store.retention.expire(now, self.alerting.examples())

    def _as_kept(self, scored: list[Scored]) -> list[Scored]:
        return scored if self._config.store.keep_text else [without_text(each) for each in scored]

    def _store(
        self,
        batch: Sequence[Closed],
        hours: Mapping[int, Mapping[Slice, Totals]],
        now: float,
        arrival: float | None,
    ) -> None:
        store, golden = self.store, self._config.golden
        self.store_bytes = store.used_bytes()
        if store.retention.is_nearly_full(self.store_bytes):
            store.rollups.merge()
            store.retention.shrink(self.alerting.examples())
        scored = self._as_kept([closed.scored for closed in batch if closed.scored])
        alerts = self.alerting.watch.open_alerts()
        counts = deepcopy(self.counts)
        counts.add(batch)
        counts.last_arrival = arrival
        with store.transaction():
            store.ledger.add(batch, now)
            if scored:
                store.interactions.add(scored, now)
                store.rollups.add(hours)
            if golden.daily_limit and (found := candidates(scored, golden, alerts, now)):
                store.cases.promote(found, golden.daily_limit, now)
            store.save("counts", msgspec.json.encode(counts))
        self.counts = counts
