"""The labelled sets, split by group and seen as the scorers see them: redacted."""

import gzip
import json
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from sampler.interaction import Document, Interaction
from sampler.language import detect_language
from sampler.redaction import RedactionSettings, Redactor

_HELD_OUT_PERCENT = 30


@dataclass
class Row:
    question: str
    context: list[str]
    answer: str
    label: int
    group: str
    source: dict = field(default_factory=dict)
    """The row as it is in its file."""

    @property
    def held_out(self) -> bool:
        """Such rows are for reported figures only: nothing is fitted or chosen on them."""
        return zlib.crc32(self.group.encode()) % 100 < _HELD_OUT_PERCENT

    def interaction(self, redactor: Redactor) -> Interaction:
        learned: set[int] = set()
        texts = [redactor.redact(t, learned) for t in (self.question, self.answer, *self.context)]
        question, answer, *context = (redactor.sweep(text, learned) for text in texts)
        language = detect_language(answer) or detect_language(question)
        return Interaction(
            trace_id="",
            time=0,
            slices={"language": language} if language else {},
            input=question or None,
            output=answer,
            documents=[Document(text) for text in context],
        )


def new_redactor() -> Redactor:
    return Redactor(RedactionSettings(), b"training")


def read_sets(folder: Path) -> dict[str, list[Row]]:
    """Each set in the folder by name, with its train and validation files as one."""
    sets = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt") as lines:
            for row in map(json.loads, lines):
                texts = row["question"] or "", row["context"] or [], row["answer"]
                group = str(row.get("group") or row["id"])
                sets[path.name.partition(".")[0]].append(Row(*texts, row["label"], group, row))
    return dict(sets)


def training_rows(folder: Path) -> list[Row]:
    return [row for rows in read_sets(folder).values() for row in rows if not row.held_out]


def written_faithfulness() -> list[Row]:
    rows, context, question = [], [], ""
    for mark, text in marked_lines("faithfulness.txt"):
        if mark in "=&":
            context = [*context, text] if mark == "&" else [text]
        elif mark == "?":
            question = text
        else:
            rows.append(Row(question, context, text, int(mark == "+"), context[0]))
    return rows


def marked_lines(name: str) -> list[tuple[str, str]]:
    """The lines of a file of invented cases, each as its mark and its text."""
    lines = (Path(__file__).parent / "cases" / name).read_text().splitlines()
    return [(line[0], line[2:].replace("\\n", "\n")) for line in lines if line and line[0] != "#"]
