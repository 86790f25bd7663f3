"""The hub: it owns the store, and hands each finished trace to every exporter."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from exporters.events import EvaluationEvents
from exporters.golden.promotion import candidates
from exporters.golden.settings import GoldenSettings
from exporters.judging.books import Books
from exporters.judging.report import JudgingReport
from exporters.metrics.metrics import Metrics
from exporters.store.counts import Counts
from exporters.store.interactions import without_text
from exporters.store.records import Closed
from exporters.store.store import Store
from exporters.totals import Slice, SliceCap, Totals, by_slice
from sampler.errors import UserError
from scorers.score import Scored
from sidescore.alerting import Alerting
from sidescore.config import Config
from sidescore.data_folder import BOOKS

if TYPE_CHECKING:
    from sidescore.judging.live import Judging

log = logging.getLogger(__name__)

_HOUR = 3600
_TIDY_SECONDS = 600


class Hub:
    """Hold `lock` for every call."""

    def __init__(self, path: Path, config: Config) -> None:
        self.lock = threading.RLock()
        self.store = Store(path, config.store)
        self.counts = msgspec.json.decode(self.store.load("counts") or b"{}", type=Counts)
        self.alerting = Alerting(self.store, config)
        self.metrics = Metrics()
        self.events: EvaluationEvents | None = None
        self.judging: Judging | None = None
        self.judged_scorers = list(config.judged())
        self.store_bytes = self.store.used_bytes()
        books = path.with_name(BOOKS)
        # They outlast the judges in the config, and must still expire and be erased.
        has_books = self.judged_scorers or books.exists()
        self.books = Books(books, config.store) if has_books else None
        self._config = config
        self.cap = SliceCap(config.metrics.max_values)
        self._tidied = 0.0

    def record(self, batch: Sequence[Closed], now: float) -> list[Scored]:
        """Store live traffic, and return its interactions. If this raises, nothing was counted."""
        scored = [closed.scored for closed in batch if closed.scored]
        self.alerting.watch.label([each.interaction for each in scored])
        groups, totals = by_slice(scored, self.cap, now)
        self._store(batch, {int(now - now % _HOUR): totals}, now, live=scored)
        self.metrics.observe(groups, totals)
        if self.events:
            self.events.emit(self._as_kept(scored))
        return scored

    def record_verdicts(
        self, scorer: str, batch: Sequence[Scored], alongside: Callable[[], None], now: float
    ) -> None:
        """Store interactions again, now with this judged scorer's scores, in one transaction."""
        store, golden = self.store, self._config.golden
        kept = self._as_kept(list(batch))
        late = [Scored(each.interaction, {scorer: each.scores[scorer]}) for each in kept]
        groups, totals = by_slice(late, self.cap, now)
        counts = deepcopy(self.counts)
        counts.add_late(scorer, [each.scores[scorer] for each in late])
        with store.transaction():
            if kept:
                store.interactions.rescore(kept)
                store.rollups.add({int(now - now % _HOUR): totals})
            if scorer in golden.scorers or "scorers" not in golden.model_fields_set:
                cases = store.cases.traces()
                others = [each for each in kept if each.interaction.trace_id not in cases]
                self._promote(others, golden.model_copy(update={"scorers": [scorer]}), now)
            alongside()
            store.save("counts", msgspec.json.encode(counts))
        self.counts = counts
        self.metrics.observe_late(groups, totals)
        if self.events:
            self.events.emit(late)

    def judging_report(self, now: float) -> JudgingReport | None:
        if self.judging:
            return self.judging.report()
        if self.books is None:
            return None
        waiting, rates = self.store.judge_queue.count(), self.store.judged_rates.read(now)
        return JudgingReport(self.books.spending(), waiting=waiting, rates=rates)

    def close(self) -> None:
        self.store.close()
        if self.books:
            self.books.close()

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
        hours = {hour: by_slice(each, self.cap, now)[1] for hour, each in by_hour.items()}
        if new:
            self._store(list(new.values()), hours, now, live=None)
        return sum(map(len, by_hour.values()))

    def count_losses(self, losses: Mapping[tuple[str, str], int]) -> None:
        self.counts.add_rejected(losses)
        with self.store.transaction():
            self.store.save("counts", msgspec.json.encode(self.counts))

    def tidy(self, now: float) -> None:
        if now - self._tidied > _TIDY_SECONDS:
            self._tidied = now
            self.metrics.forget(self.cap.expire(now))
            self.store.rollups.merge()
            self.store.retention.expire(now, self.alerting.examples())
            if self.books:
                self.store.judged_rates.merge(now)
                try:
                    self.books.expire()
                except UserError as error:  # the store still works
                    log.error("%s", error)

    def _as_kept(self, scored: list[Scored]) -> list[Scored]:
        return scored if self._config.store.keep_text else [without_text(each) for each in scored]

    def _promote(self, scored: Sequence[Scored], golden: GoldenSettings, now: float) -> None:
        alerts = self.alerting.open_alerts()
        if golden.daily_limit and (found := candidates(scored, golden, alerts, now)):
            self.store.cases.promote(found, golden.daily_limit, now)

    def _store(
        self,
        batch: Sequence[Closed],
        hours: Mapping[int, Mapping[Slice, Totals]],
        now: float,
        live: Sequence[Scored] | None,
    ) -> None:
        store = self.store
        self.store_bytes = store.used_bytes()
        if store.retention.is_nearly_full(self.store_bytes):
            store.rollups.merge()
            store.retention.shrink(self.alerting.examples())
        scored = self._as_kept([closed.scored for closed in batch if closed.scored])
        counts = deepcopy(self.counts)
        counts.add(batch)
        if live is not None:
            counts.last_arrival = now
        with store.transaction():
            store.ledger.add(batch, now)
            if scored:
                store.interactions.add(scored, now)
                store.rollups.add(hours)
            self._promote(scored, self._config.golden, now)
            if live and self.judging:
                self.judging.choose(live, now)
            store.save("counts", msgspec.json.encode(counts))
        self.counts = counts
