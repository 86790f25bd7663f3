"""One judged scorer in the sidecar: whom it chooses, and their way to its judge and back."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct, field

from exporters.judging.chooser import Chooser, stratum_of
from exporters.judging.estimate import Sums, forecast
from exporters.judging.tables import Job, Key, hour_of
from exporters.store.interactions import Subject
from exporters.store.store import Store
from exporters.totals import SliceCap
from sampler.interaction import Interaction
from scorers.judges.court import Docket
from scorers.judges.exhibit import Exhibit
from scorers.judges.method import skipped
from scorers.score import Score, Scored
from sidescore.judging.conversations import whole_conversation
from sidescore.judging.worker import Hearing, Worker

_MAX_WAITING, _MAX_IN_MEMORY = 2000, 200
_MAX_UNDER_WAY = 64
_GENERAL_GUIDES = ("faithfulness", "answer_relevance", "tone")
_SWEEP_SECONDS = 30


class Memory(Struct):
    """What a lane keeps over a restart, beside its queue."""

    chooser: Chooser = field(default_factory=Chooser)
    swept: float = 0
    """Sessions that fell silent before this have had their chance."""


class Lane:
    def __init__(
        self,
        name: str,
        docket: Docket,
        memory: Memory,
        worker: Worker,
        store: Store,
        keep_text: bool,
    ) -> None:
        self.name, self.docket, self.memory, self.worker = name, docket, memory, worker
        self.under_way: dict[str, tuple[Job, Hearing]] = {}
        self._store, self._keep_text = store, keep_text
        self._guide = docket.settings.guide or docket.method.guide
        self._texts: dict[str, Interaction] = {}
        """Of those that wait, where the store keeps no text."""

    def choose(
        self, batch: Sequence[Scored], affordable: float, waiting: int, cap: SliceCap, now: float
    ) -> int:
        """Call it in a transaction. Returns how many were queued."""
        by_session = self.docket.method.unit == "session"
        batch = [
            each
            for each in batch
            if (by_session or not each.interaction.gap) and self.docket.covers(each.interaction)
        ]
        if not batch:
            return 0
        chooser, rate = self.memory.chooser, self.docket.settings.rate
        strata = [stratum_of(self._suspicion(each.scores)) for each in batch]
        odds = (
            chooser.at_rate(strata, rate, now)
            if rate
            else chooser.paced(strata, max(affordable, 0), now)
        )
        room: float = (_MAX_WAITING if self._keep_text or by_session else _MAX_IN_MEMORY) - waiting
        if (room := min(room, affordable)) < 1:
            return 0
        # A backlog or a burst thins out the choice, where dropping the chosen would bias it.
        if (expected := sum(odds[stratum].probability for stratum in strata)) > room:
            odds = [each._replace(probability=each.probability * room / expected) for each in odds]

        jobs, version = [], self.docket.version
        alike: Counter[tuple[tuple[tuple[str, str], ...], int, float]] = Counter()
        for scored, stratum in zip(batch, strata, strict=True):
            trace = scored.interaction
            weight = 1.0 if by_session else trace.weight
            alike[tuple(trace.slices.items()), stratum, weight] += 1
            if random.random() < odds[stratum].probability:
                job = Job(trace.trace_id, self.name, version, now, stratum, weight, odds[stratum])
                jobs.append(job)
                if not self._keep_text and not by_session:
                    self._texts[trace.trace_id] = trace
        sums: dict[Key, Sums] = defaultdict(Sums)
        for (slices, stratum, weight), count in alike.items():
            if odds[stratum].probability > 0:
                each = forecast(weight, odds[stratum])
                for slice_ in cap.slices(dict(slices), now):
                    key = hour_of(now), self.name, version, slice_
                    sums[key] = sums[key].plus(each, count)
        self._store.judge_queue.add(jobs)
        self._store.judged_rates.add(sums)
        return len(jobs)

    def sweep(self, choose: Callable[[Sequence[Scored]], None], now: float) -> None:
        """Offer the last turn of each session that has gone idle."""
        idle, memory = self.docket.method.idle_seconds, self.memory
        since, until = memory.swept, now - idle
        if not since or until - since >= min(idle, _SWEEP_SECONDS):
            memory.swept = until
            try:
                choose(self._store.interactions.last_turns(since, until) if since else [])
            except Exception:
                memory.swept = since
                raise

    def dispatch(self) -> None:
        jobs = self._store.judge_queue.first(self.name, _MAX_UNDER_WAY)
        if len(jobs) < _MAX_UNDER_WAY:  # any other is left from a transaction that failed
            queued = {job.trace_id for job in jobs}
            self._texts = {id_: trace for id_, trace in self._texts.items() if id_ in queued}
        if jobs := [job for job in jobs if job.trace_id not in self.under_way]:
            stored = self._store.interactions.read([job.trace_id for job in jobs])
            for job in jobs:
                scored = stored.get(job.trace_id)
                trace = self._texts.pop(job.trace_id, scored.interaction if scored else None)
                self.under_way[job.trace_id] = job, self.open(trace if scored else None)

    def open(self, trace: Interaction | None, occasion: str = "") -> Hearing:
        lack = "its text was no longer kept when its turn came"
        if trace and trace.session_id and self.docket.method.unit == "session":
            read = self._store.interactions.of
            session = read("session_id", trace.session_id) if trace.sampled else []
            trace, lack = whole_conversation(trace, session), "not all of its turns were kept"
        if trace and (trace.output is not None or trace.gap):
            return self.worker.submit(Hearing(Exhibit(trace), occasion))
        return Hearing(Exhibit(Interaction("", 0)), score=skipped(lack))

    def finished(self) -> list[tuple[Job, Score]]:
        return [(job, score) for job, each in self.under_way.values() if (score := each.score)]

    def forget(self, subject: Subject, value: str) -> None:
        self._texts = {id_: t for id_, t in self._texts.items() if getattr(t, subject) != value}
        for _, hearing in self.under_way.values():
            hearing.withdraw(subject, value)

    def _suspicion(self, scores: dict[str, Score]) -> Score | None:
        if self._guide in scores:
            return scores[self._guide]
        general = (s for name in _GENERAL_GUIDES if (s := scores.get(name)) and s.judged)
        guessing = self.docket.settings.guide is None
        return min(general, key=lambda s: s.value or 0, default=None) if guessing else None
