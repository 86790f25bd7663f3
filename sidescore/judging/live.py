"""The judges beside the sidecar. The engine's thread calls all of this, and never waits for one."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from exporters.judging.alerts import as_observed
from exporters.judging.books import Books, Spending
from exporters.judging.estimate import Sums, correction
from exporters.judging.report import JudgingReport
from exporters.judging.tables import Job, JudgedRate, Key
from exporters.store.interactions import Subject
from sampler.errors import UserError
from sampler.redaction import Redactor
from scorers.judges.client import BUDGET_SPENT
from scorers.judges.court import Court
from scorers.score import Score, Scored
from sidescore.config import Config
from sidescore.hub import Hub
from sidescore.judging.anchoring import Anchoring
from sidescore.judging.lane import Lane, Memory
from sidescore.judging.worker import Worker

_CLOSING_SECONDS = 2
_REPORT_SECONDS = 60


class Judging:
    """Hold the hub's lock for every call but `close`."""

    def __init__(self, config: Config, hub: Hub, books: Books, redactor: Redactor) -> None:
        self._hub, self._store, self._books = hub, hub.store, books
        self.court = court = Court(config.judged(), config.judges, books, redactor.redact)
        saved = msgspec.json.decode(hub.store.load("judging") or b"{}", type=dict[str, Memory])
        self._lanes = [
            Lane(
                name,
                docket,
                saved.get(name, Memory()),
                Worker(court, name),
                hub.store,
                config.store.keep_text,
            )
            for name, docket in court.dockets.items()
            if docket.method.unit != "case"
        ]
        self._anchorings = [
            Anchoring(lane, hub.alerting.anchors(lane.name), hub) for lane in self._lanes
        ]
        hub.store.judge_queue.keep_only([lane.name for lane in self._lanes])
        self._waiting = hub.store.judge_queue.count()
        self._rates: list[JudgedRate] = []
        self._rates_read = 0.0
        self._read_spending()

    def choose(self, batch: Sequence[Scored], now: float) -> None:
        """Call it in the transaction that stores the batch."""
        for model in {each.interaction.model for each in batch}:
            self.court.meet(model)
        for lane in self._lanes:
            if lane.docket.method.unit == "interaction":
                self._offer(lane, batch, now)
        self._save()

    def round(self, now: float) -> None:
        for lane in self._lanes:
            if finished := lane.finished():
                self._record(lane, finished, now)
            if lane.docket.method.unit == "session":
                lane.sweep(partial(self._offer_sessions, lane, now), now)
            if self._waiting.get(lane.name):
                lane.dispatch()
                self._waiting = self._store.judge_queue.count()
        for anchoring in self._anchorings:
            anchoring.round(now)
        self._hub.alerting.observe_verdicts([], now)
        self._read_spending()
        if abs(now - self._rates_read) > _REPORT_SECONDS:
            self._rates, self._rates_read = self._store.judged_rates.read(now), now

    def forget(self, subject: Subject, value: str) -> None:
        for lane, anchoring in zip(self._lanes, self._anchorings, strict=True):
            lane.forget(subject, value)
            anchoring.forget(subject, value)

    def report(self) -> JudgingReport:
        """As of the last round."""
        failing = {name: judge.problem is not None for name, judge in self.court.judges.items()}
        waiting = {lane.name: self._waiting.get(lane.name, 0) for lane in self._lanes}
        return JudgingReport(self._spending, failing, waiting, self._rates)

    def problems(self) -> list[str]:
        found = [f"Judge {j.name}: {j.problem}" for j in self.court.judges.values() if j.problem]
        return [*found, *filter(None, [self._trouble]), *self.court.warnings]

    def close(self) -> None:
        """A reply that is on its way gets a moment, so that it is not paid for again."""
        deadline = time.monotonic() + _CLOSING_SECONDS
        for lane in self._lanes:
            lane.worker.stop()
        for lane in self._lanes:
            lane.worker.join(deadline)
        self.court.close()

    def _read_spending(self) -> None:
        """If the books cannot be used no judge is asked, and the local scorers go on."""
        self._trouble: str | None = None
        try:
            spent = self._books.spending()
        except UserError as error:
            spent, self._trouble = {}, f"No judge is asked: {error}"
        self._spending = {
            name: spent.get(name, Spending()).under(judge.settings)
            for name, judge in self.court.judges.items()
        }

    def _offer(self, lane: Lane, batch: Sequence[Scored], now: float) -> None:
        waiting = self._waiting.get(lane.name, 0)
        waiting += lane.choose(batch, self._affordable(lane), waiting, self._hub.cap, now)
        self._waiting[lane.name] = waiting

    def _offer_sessions(self, lane: Lane, now: float, last_turns: Sequence[Scored]) -> None:
        with self._store.transaction():
            self._offer(lane, last_turns, now)
            self._save()

    def _affordable(self, lane: Lane) -> float:
        """Verdicts. Scorers that share a judge get equally many, less those that wait already."""
        shares = []
        for name in self.court.calls[lane.name]:
            left = 0.0 if self._trouble else self._spending[name].calls_left
            calls = {each.name: self.court.calls[each.name].get(name, 0) for each in self._lanes}
            left -= sum(count * self._waiting.get(scorer, 0) for scorer, count in calls.items())
            shares.append(left / max(sum(calls.values()), 0.01))
        return min(shares)

    def _record(self, lane: Lane, finished: list[tuple[Job, Score]], now: float) -> None:
        stored = self._store.interactions.read([job.trace_id for job, _ in finished])
        sums: dict[Key, Sums] = defaultdict(Sums)
        judged, observed = [], []
        for job, score in finished:
            if scored := stored.get(job.trace_id):  # unless it was erased meanwhile
                weight = job.weight / job.odds.probability
                score = replace(score, weight=weight, version=lane.docket.version)
                judged.append(Scored(scored.interaction, scored.scores | {lane.name: score}))
                observed += as_observed(scored, lane.name, score, job.stratum)
                added = correction(job.weight, job.odds, score)
                for slice_ in self._hub.cap.slices(scored.interaction.slices, now):
                    sums[job.key(slice_)] = sums[job.key(slice_)].plus(added)

        def alongside() -> None:
            self._store.judge_queue.remove([job for job, _ in finished])
            self._store.judged_rates.add(sums)
            self._save()

        self._hub.record_verdicts(lane.name, judged, alongside, now)
        for job, score in finished:
            del lane.under_way[job.trace_id]
            if score.reason != BUDGET_SPENT:
                lane.memory.chooser.learn(job.stratum, score)
        self._waiting, self._rates_read = self._store.judge_queue.count(), 0
        self._hub.alerting.observe_verdicts(observed, now)

    def _save(self) -> None:
        memories = {lane.name: lane.memory for lane in self._lanes}
        self._store.save("judging", msgspec.json.encode(memories))
