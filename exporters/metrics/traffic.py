"""The tally as exposition text.

A thousand slices make about 60,000 lines, which prometheus-client would take a second to write.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from exporters.metrics import tally as columns
from exporters.metrics.tally import SECONDS, Array, Exemplar, Tally
from exporters.totals import Slice

_SLICE_SECONDS = (0.5, 1, 2, 4, 8, 16, 32, 64, np.inf)
_NOT_ZERO_TO_ONE = ("latency", "cost", "errors")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def traffic_text(tally: Tally, kinds: Mapping[str, str], *, openmetrics: bool) -> str:
    """All traffic and the slices get families of their own, so that no sum mixes the two."""
    overall = _Families(tally, "sidescore_", slice(1), openmetrics)
    sliced = _Families(tally, "sidescore_slice_", slice(1, None), openmetrics)
    lines = [
        *overall.interactions("live_interactions"),
        *overall.scores(),
        *overall.values(kinds),
        *overall.tokens(),
        *overall.latency(SECONDS, tally.latencies),
        *overall.first_chunk(),
        *sliced.interactions("interactions"),
        *sliced.scores(),
        *sliced.values(kinds),
        *sliced.tokens(),
        *sliced.latency(_SLICE_SECONDS, {}),
    ]
    return "".join(lines)


class _Families:
    """Writes some of the tally's rows."""

    def __init__(self, tally: Tally, prefix: str, rows: slice, openmetrics: bool) -> None:
        self._tally = tally
        self._prefix = prefix
        self._rows = rows
        self._openmetrics = openmetrics
        self._slices = list(tally.slices)[rows]
        self._labels = [_labels(slice_) for slice_ in self._slices]

    def interactions(self, name: str) -> Iterator[str]:
        yield self._header(name, "counter", "Interactions, without those backfilled.")
        yield self._series(f"{name}_total", "", self._tally.usage[:, columns.INTERACTIONS])

    def scores(self) -> Iterator[str]:
        about = "Scores, each weighted by the number of interactions that it stands for."
        yield self._header("weighted_scores", "counter", about)
        failures = [self._tally.failures.get(slice_, {}) for slice_ in self._slices]
        for scorer, index in self._tally.scorers.items():
            weights = self._tally.scores[self._rows, index].tolist()
            start = f"{self._prefix}weighted_scores_total{{"
            outcome = f'scorer="{scorer.translate(_ESCAPES)}",outcome='
            for labels, row, failed in zip(self._labels, weights, failures, strict=True):
                series = start + labels + outcome
                yield (
                    f'{series}"pass"}} {row[columns.PASS]}\n'
                    f'{series}"fail"}} {row[columns.FAIL]}{self._exemplar(failed.get(scorer))}\n'
                    f'{series}"skipped"}} {row[columns.SKIPPED]}\n'
                )
                # A scorer's own errors are rare, and not worth a series in every slice.
                if row[columns.ERROR] or not labels:
                    yield f'{series}"error"}} {row[columns.ERROR]}\n'

    def values(self, kinds: Mapping[str, str]) -> Iterator[str]:
        sums = self._tally.scores[:, :, columns.VALUE]
        about = "The weighted sum of the values, from 0 to 1, of passes and failures."
        yield self._header("weighted_score_values", "counter", about)
        for scorer, index in self._tally.scorers.items():
            if kinds.get(scorer, scorer) not in _NOT_ZERO_TO_ONE:
                label = f'scorer="{scorer.translate(_ESCAPES)}"'
                yield self._series("weighted_score_values_total", label, sums[:, index])
        if "cost" in self._tally.scorers:
            yield self._header("cost_dollars", "counter", "US dollars for priced interactions.")
            yield self._series("cost_dollars_total", "", sums[:, self._tally.scorers["cost"]])

    def tokens(self) -> Iterator[str]:
        usage = self._tally.usage
        yield self._header("tokens", "counter", "Tokens, with cached and reasoning ones.")
        yield self._series("tokens_total", 'direction="input"', usage[:, columns.INPUT])
        yield self._series("tokens_total", 'direction="output"', usage[:, columns.OUTPUT])
        yield self._header("cached_tokens", "counter", "Input tokens read from the cache.")
        yield self._series("cached_tokens_total", "", usage[:, columns.CACHED])

    def latency(self, bounds: Sequence[float], exemplars: Mapping[int, Exemplar]) -> Iterator[str]:
        yield self._header("latency_seconds", "histogram", "From request to answer.")
        yield from self._histogram("latency_seconds", self._tally.latency, bounds, exemplars)

    def first_chunk(self) -> Iterator[str]:
        yield self._header("first_chunk_seconds", "histogram", "The wait for a stream to begin.")
        yield from self._histogram("first_chunk_seconds", self._tally.first_chunk, SECONDS, {})

    def _histogram(
        self, name: str, table: Array, bounds: Sequence[float], exemplars: Mapping[int, Exemplar]
    ) -> Iterator[str]:
        name, table = self._prefix + name, table[self._rows]
        buckets = [SECONDS.index(bound) for bound in bounds]
        texts = [str(float(bound)).replace("inf", "+Inf") for bound in bounds]
        notes = [self._exemplar(exemplars.get(bucket)) for bucket in buckets]
        below = table[:, :-1].cumsum(axis=1)[:, buckets].astype(int).tolist()
        for labels, counts, total in zip(self._labels, below, table[:, -1].tolist(), strict=True):
            for bound, count, note in zip(texts, counts, notes, strict=True):
                yield f'{name}_bucket{{{labels}le="{bound}"}} {count}{note}\n'
            braced = _braced(labels)
            yield f"{name}_count{braced} {counts[-1]}\n{name}_sum{braced} {total}\n"

    def _series(self, name: str, label: str, values: Array) -> str:
        rows = zip(self._labels, values[self._rows].tolist(), strict=True)
        name = self._prefix + name
        return "".join([f"{name}{_braced(labels + label)} {value}\n" for labels, value in rows])

    def _header(self, name: str, kind: str, about: str) -> str:
        name = (
            self._prefix + name + ("_total" if kind == "counter" and not self._openmetrics else "")
        )
        return f"# HELP {name} {about}\n# TYPE {name} {kind}\n"

    def _exemplar(self, exemplar: Exemplar | None) -> str:
        if not (exemplar and self._openmetrics):
            return ""
        return f' # {{trace_id="{exemplar.trace_id}"}} {exemplar.value} {exemplar.time}'


def _labels(slice_: Slice) -> str:
    """With a comma at the end, for more to follow."""
    dimension, value = slice_
    return f'dimension="{dimension}",value="{value.translate(_ESCAPES)}",' if dimension else ""


def _braced(labels: str) -> str:
    return f"{{{labels.removesuffix(',')}}}" if labels else ""
