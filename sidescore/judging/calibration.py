"""Any scorer, compared with people's labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import shorten

from msgspec import Struct

from exporters.judging.agreement import (
    Agreement,
    Threshold,
    agreement,
    best_threshold,
    between_people,
    consensus,
)
from scorers.judges.court import Court
from scorers.judges.exhibit import Exhibit
from scorers.judges.method import skipped
from scorers.judges.pairwise import PairwiseSettings, tie_rate
from scorers.panel import Panel
from scorers.score import Score
from scorers.scorer import ScorerSettings, ThresholdSettings
from sidescore.judging import probes
from sidescore.judging.batch import in_parallel
from sidescore.judging.labelled import Labelled

_FEW = 30


class Disagreement(Struct):
    name: str
    label: str
    input: str | None
    output: str | None
    score: Score


class Findings(Struct, kw_only=True):
    scorer: str
    version: str
    labelled: int
    left_out: dict[str, int]
    """By reason."""
    agreement: Agreement | None
    missed: int
    """People failed these, and the scorer passed them."""
    false_alarms: int
    threshold: Threshold | None
    tie_rate: float | None
    people: dict[str, Agreement]
    length: probes.Shift | None
    document_order: probes.Shift | None
    position: probes.Position | None
    disagreements: list[Disagreement]
    """Those that the scorer was surest of come first."""

    def lines(self, shown: int) -> Iterator[str]:
        found = self.agreement
        yield f"{self.scorer} against people: {found or 'no labelled row got a verdict'}."
        if found:
            yield f"Failures that it missed: {self.missed:,}. False alarms: {self.false_alarms:,}."
        if found and found.count < _FEW:
            yield "That is few labels: aim for 100, with passes and failures among them."
        yield from (f"Left out {count:,}: {why}." for why, count in self.left_out.items())
        if (best := self.threshold) and best.kappa is not None:
            gain = f"kappa {best.kappa:.2f} on rows that it was not chosen on"
            if found and found.kappa is not None and best.kappa > found.kappa + 0.01:
                yield f"Suggested threshold: {best.value:g}, for {gain}."
            else:
                yield f"Keep the threshold: the best other, {best.value:g}, gives {gain}."
        if self.tie_rate is not None:
            yield f"Ties: {self.tie_rate:.0%}."
        yield from (f"Between {who}: {each}." for who, each in self.people.items())
        for title, probe in (
            ("Length, with each answer given twice", self.length),
            ("Position, with the documents reversed", self.document_order),
            ("Position, with two answers in both orders", self.position),
        ):
            yield from [f"{title}: {probe}."] if probe else []
        yield from self._disagreements(shown)

    def _disagreements(self, shown: int) -> Iterator[str]:
        for each in self.disagreements[:shown]:
            score = each.score
            scored = f"scored {score.outcome} ({score.value or 0:.2f})"
            yield from ("", f"{each.name}: labelled {each.label}, {scored}")
            texts = {"Asked": each.input, "Answer": each.output, "Why": score.reason}
            for title, text in texts.items():
                if text:
                    yield f"  {title + ':':<8}{shorten(text[:1000], 200, placeholder=' ...')}"
        if (more := len(self.disagreements) - shown) > 0:
            yield from ("", f"And {more:,} more: see --show or --json.")


def calibrate(
    name: str,
    settings: ScorerSettings,
    items: Sequence[Labelled],
    panel: Panel,
    court: Court,
    probed: int,
) -> Findings:
    score = partial(_score, name, panel, court)
    is_judged, is_pairwise = name in court.dockets, isinstance(settings, PairwiseSettings)
    version = court.dockets[name].version if is_judged else panel.versions[name]
    left_out: Counter[str] = Counter()
    rows: list[tuple[Labelled, bool, Score]] = []
    for item, fresh in zip(items, score([item.exhibit for item in items]), strict=True):
        stored = None if _has_text(item.exhibit) else item.stored
        result = stored if stored and stored.version == version else fresh
        if (label := consensus(item.labels)) is None:
            left_out["the labellers are evenly split"] += 1
        elif not result.judged:
            left_out[result.reason or result.outcome] += 1
        else:
            rows.append((item, label, result))

    wrong = [(item, label, s) for item, label, s in rows if label != (s.outcome == "pass")]
    wrong.sort(key=lambda row: -abs((row[2].value or 0) - getattr(settings, "threshold", 0.5)))
    values, labels = [s.value or 0 for _, _, s in rows], [label for _, label, _ in rows]
    usable = [(item.exhibit, s) for item, _, s in rows if _has_text(item.exhibit)]
    sample = usable[:: max(len(usable) // probed, 1)][:probed] if probed else []
    people = between_people(item.labels for item in items)
    return Findings(
        scorer=name,
        version=version,
        labelled=len(items),
        left_out=dict(left_out),
        agreement=agreement((s.outcome == "pass", label) for _, label, s in rows),
        missed=sum(not label for _, label, _ in wrong),
        false_alarms=sum(label for _, label, _ in wrong),
        threshold=best_threshold(values, labels)
        if isinstance(settings, ThresholdSettings)
        else None,
        tie_rate=tie_rate([s for _, _, s in rows]) if is_pairwise else None,
        people={" and ".join(who): each for who, each in people.items()},
        length=probes.length(sample, score),
        document_order=probes.document_order(sample, score),
        position=probes.position([e for e, _ in sample], court, name) if is_judged else None,
        disagreements=[_disagreement(*row) for row in wrong],
    )


def _has_text(exhibit: Exhibit) -> bool:
    return exhibit.interaction.output is not None


def _score(name: str, panel: Panel, court: Court, exhibits: Sequence[Exhibit]) -> list[Score]:
    def one(exhibit: Exhibit) -> Score:
        interaction = exhibit.interaction
        if not (_has_text(exhibit) or interaction.gap):
            return skipped("its text was not kept")
        if name not in court.dockets:
            return panel.score(interaction).get(name) or skipped("the scorer does not cover it")
        court.meet(interaction.model)
        if court.dockets[name].covers(interaction):
            return court.score(name, exhibit)
        return skipped("the scorer does not cover it")

    return list(in_parallel(court, one, exhibits) if name in court.dockets else map(one, exhibits))


def _disagreement(item: Labelled, label: bool, score: Score) -> Disagreement:
    trace = item.exhibit.interaction
    return Disagreement(item.name, "pass" if label else "fail", trace.input, trace.output, score)
