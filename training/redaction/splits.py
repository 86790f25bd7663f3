"""Splits the labelled rows into those to train on, to tune on, and to report."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any, Literal

Row = dict[str, Any]
Part = Literal["train", "tune", "report"]

_USUAL: tuple[Part, ...] = ("train",) * 5 + ("tune",) * 2 + ("report",) * 3
_UNTRAINED: tuple[Part, ...] = ("tune", "report")
SHARES: dict[str, tuple[Part, ...]] = {
    "presidio_synth.train": _USUAL,
    "restaurants8k.train": _USUAL,
    "clean_support.train": _USUAL,
    "clean_orders.train": _UNTRAINED,
    "nemotron.dev": _UNTRAINED,
    "tau_traces.train": _UNTRAINED,
    "wnut17.train": ("train",),
    "wnut17.dev": _UNTRAINED,
    "btc.train": ("train",),
    "btc.dev": _UNTRAINED,
}


def read(path: Path) -> list[Row]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def rows(data: Path, name: str, part: Part) -> list[Row]:
    shares = SHARES[name]
    return [
        row
        for row in read(data / "pii" / f"{name}.jsonl.gz")
        if shares[zlib.crc32(_template(row).encode()) % len(shares)] == part
    ]


def _template(row: Row) -> str:
    """The first words outside the labels, so that fillings of one template stay together."""
    text = list(row["text"])
    for span in row["spans"] + row["ignore"]:
        text[span["start"] : span["end"]] = " " * (span["end"] - span["start"])
    words = [word for word in "".join(text).split() if word.isalpha() and word.islower()]
    return " ".join(words[:4] if row["id"].startswith("presidio") else [row["text"]])
