"""The judges' state, for `status` and /metrics."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from prometheus_client.core import GaugeMetricFamily, Metric

from exporters.drift.alert import place
from exporters.judging.agreement import Calibration
from exporters.judging.books import Spending
from exporters.judging.tables import JudgedRate

_WORST = 3


class JudgingReport(Struct):
    spending: dict[str, Spending] = {}
    """By judge."""
    failing: dict[str, bool] = {}
    """By judge, whether its last question went unanswered."""
    waiting: dict[str, int] = {}
    """By scorer."""
    rates: list[JudgedRate] = []

    def lines(self, *, every_slice: bool = False) -> Iterator[str]:
        for judge, spent in self.spending.items():
            calls = f"{spent.calls:,} of {spent.max_calls:,} calls"
            dollars = f"${spent.dollars:.4f} of ${spent.max_dollars:g}"
            if spent.calls and not spent.dollars:
                dollars = "no known cost, so only calls are limited"
            over = " It is asked no more today." if spent.calls_left < 1 else ""
            yield f"Judge {judge} today (UTC): {calls}, {dollars}.{over}"
        if waiting := sum(self.waiting.values()):
            yield f"Waiting for a judge: {waiting:,} traces."
        if self.rates:
            yield "Judged failure rates of the last day, estimated for all traffic:"
        for overall in (rate for rate in self.rates if not rate.slice):
            own = [r for r in self.rates if r.scorer == overall.scorer and r.slice]
            own.sort(key=lambda rate: -rate.failures.low)
            worse = [rate for rate in own if rate.failures.low > overall.failures.rate][:_WORST]
            for rate in (overall, *(own if every_slice else worse)):
                where = f"{rate.scorer} in {place(rate.slice)}"
                yield f"  {where}: {rate.failures}, from {rate.verdicts:,} verdicts"

    def collect(self) -> Iterator[Metric]:
        for name, about, field in (
            ("judge_spent_calls", "Requests to a judge in this UTC day.", "calls"),
            ("judge_budget_calls", "The daily limit on them.", "max_calls"),
            ("judge_spent_dollars", "US dollars booked in this UTC day.", "dollars"),
            ("judge_budget_dollars", "The daily limit on them.", "max_dollars"),
        ):
            values = {judge: getattr(spent, field) for judge, spent in self.spending.items()}
            yield _gauges(name, about, "judge", values)
        yield _gauges("judge_failing", "1 while a judge does not answer.", "judge", self.failing)
        yield _gauges(
            "judge_waiting_traces", "Traces chosen, not yet judged.", "scorer", self.waiting
        )

        about, labels = "The last day's estimate, with its 95% interval.", ["scorer", "bound"]
        overall = GaugeMetricFamily("sidescore_judged_failure_ratio", about, labels=labels)
        labels = [*labels, "dimension", "value"]
        sliced = GaugeMetricFamily("sidescore_slice_judged_failure_ratio", about, labels=labels)
        for each in self.rates:
            where, rate = next(iter(each.slice.items()), ()), each.failures
            for bound, value in (("estimate", rate.rate), ("low", rate.low), ("high", rate.high)):
                (sliced if where else overall).add_metric([each.scorer, bound, *where], value)
        yield from (overall, sliced)


def kappas(calibrations: Mapping[str, Calibration]) -> Metric:
    found = ((scorer, each.agreement.kappa) for scorer, each in calibrations.items())
    known = {scorer: kappa for scorer, kappa in found if kappa is not None}
    return _gauges("scorer_kappa", "Cohen's kappa against people's labels.", "scorer", known)


def _gauges(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"sidescore_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
