"""Interactions with people's labels, from a file or the store."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from exporters.judging.agreement import consensus
from sampler.assembly.trace import Trace
from sampler.cells import is_blank, parse_flag
from sampler.errors import UserError
from sampler.intake.rows import REQUIRED
from sampler.intake.tables import Row, read_table
from sampler.lenient_json import as_text
from sampler.redaction import Redactor
from scorers.judges.exhibit import Exhibit
from scorers.score import Score
from sidescore.desk import Desk
from sidescore.pipeline import Pipeline

_WORDS = {"pass": True, "fail": False}
_UNNAMED = "the file"


@dataclass
class Labelled:
    name: str
    """Its trace id, or its line."""
    exhibit: Exhibit
    labels: dict[str, bool]
    """Whether it passes, by labeller."""
    stored: Score | None = None
    """The score that it got at the time, for when its text was not kept."""


def from_store(desk: Desk, scorer: str, labels_of: str) -> list[Labelled]:
    return [
        Labelled(each.interaction.trace_id, Exhibit(each.interaction), by, each.scores.get(scorer))
        for each, by in desk.labelled(labels_of)
    ]


def from_file(path: Path, pipeline: Pipeline) -> list[Labelled]:
    """Rows that differ only in their label and labeller are one interaction."""
    reader, found = pipeline.files().rows, dict[str, Labelled]()
    unnamed: dict[str, dict[str, bool]] = defaultdict(dict)
    for line, row in read_table(path, [*REQUIRED, "label"]):
        label, labeller = row.pop("label"), row.pop("labeller", None)
        if is_blank(label):
            continue
        for fragment in reader.fragments(path, [(line, row)]):
            if fragment.trace_id not in found:
                scored = pipeline.finish(Trace.of(fragment.trace_id, [fragment])).scored
                if scored is None:
                    continue
                redacted = partial(_redacted, row, redactor=pipeline.redactor)
                exhibit = Exhibit(scored.interaction, redacted("reference"), redacted("baseline"))
                found[fragment.trace_id] = Labelled(f"line {line}", exhibit, {})
            passes = _passes(label, f"{path}, line {line}")
            if is_blank(labeller):
                unnamed[fragment.trace_id][f"line {line}"] = passes
            else:
                found[fragment.trace_id].labels[str(labeller)] = passes
    for trace_id, votes in unnamed.items():
        if (majority := consensus(votes)) is not None:
            found[trace_id].labels[_UNNAMED] = majority
    return list(found.values())


def _passes(label: object, where: str) -> bool:
    word = str(label).strip().lower()
    try:
        return _WORDS[word] if word in _WORDS else parse_flag(label)
    except ValueError:
        raise UserError(
            f"{where}: label should be pass or fail, 1 or 0, or true or false"
        ) from None


def _redacted(row: Row, column: str, redactor: Redactor) -> str | None:
    """What is found only in the rest of the row is masked here too."""
    if is_blank(row.get(column)):
        return None
    learned: set[int] = set()
    for other in ("input", "output", "context"):
        redactor.redact(as_text(row.get(other) or ""), learned)
    return redactor.sweep(redactor.redact(as_text(row[column]), learned), learned)
