"""Fits the faithfulness model: a risk for each claim, pooled over the answer."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from scorers.faithfulness.model import MODEL_FILE, Model, Weights
from scorers.faithfulness.scorer import Faithfulness, examine
from scorers.faithfulness.support import Measures
from scorers.text.reading import Reading
from training.scorers.corruption import corrupted_summaries
from training.scorers.data import Row, new_redactor, read_sets, written_faithfulness

_GOOD_FAILED = 0.068
"""The share of good answers to fail, as a mean over sets. It leaves room for unseen sets."""
_INVENTED_SETS = ("corrupted", "written")
_FREE_OF_SIGN = ("sound_figure", "from_record", "length")


@dataclass
class Example:
    row: Row
    reading: Reading
    measures: list[Measures]
    claim_labels: list[int]
    """1 for a claim that the set marks as unsupported, and -1 where it does not say."""


def train(data: Path) -> None:
    sets = examples(training_sets(read_sets(data / "faithfulness")))
    MODEL_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(fit(sets))) + b"\n")


def training_sets(sets: dict[str, list[Row]]) -> dict[str, list[Row]]:
    kept = {name: [row for row in rows if not row.held_out] for name, rows in sets.items()}
    prose = [row for name in ("ragtruth_summary", "refchecker_dolly") for row in kept.get(name, [])]
    prose += kept.get("wice", [])[:80]
    return kept | {"corrupted": corrupted_summaries(prose), "written": written_faithfulness()}


def examples(sets: dict[str, list[Row]]) -> dict[str, list[Example]]:
    redactor = new_redactor()

    def example(row: Row) -> Example:
        reading = Reading(row.interaction(redactor))
        examined = examine(reading)
        texts = [claim.text for claim in (*examined.claims, *examined.copied)]
        measures = examined.measures(examined.supports()) if examined.claims else []
        return Example(row, reading, measures, [_label(t, row) for t in texts][: len(measures)])

    return {name: list(map(example, rows)) for name, rows in sets.items()}


def _label(claim: str, row: Row) -> int:
    spans, start = row.source.get("spans"), row.answer.find(claim[:25])
    if spans is None or (spans and start < 0):
        return -1
    return int(any(span["start"] < start + len(claim) and span["end"] > start for span in spans))


def balanced(sets: dict[str, list[Row]]) -> np.ndarray:
    """Weights by which each set's good and bad answers count alike, unless they are very few."""
    weights = []
    for name, rows in sets.items():
        counts = np.bincount([row.label for row in rows], minlength=2)
        share = 0.6 if name in _INVENTED_SETS else 1
        weights += [share / max(counts[row.label], 60) for row in rows]
    return np.array(weights) / sum(weights)


def fit(sets: dict[str, list[Example]]) -> Weights:
    weights = descend(sets)
    good = [
        [example.reading for example in each if example.row.label]
        for name, each in sets.items()
        if name not in _INVENTED_SETS
    ]
    low, high = weights.bias - 3, weights.bias + 0.5
    for _ in range(7):
        weights.bias = round((low + high) / 2, 4)
        scorer = Faithfulness(0.5, Model(weights))
        failed = np.mean([np.mean([scorer.score(r).outcome == "fail" for r in g]) for g in good])
        low, high = (low, weights.bias) if failed > _GOOD_FAILED else (weights.bias, high)
    return weights


def descend(sets: dict[str, list[Example]]) -> Weights:
    """The weights, with a bias that is yet to be calibrated."""
    sets = {name: [example for example in each if example.measures] for name, each in sets.items()}
    rows = [example for each in sets.values() for example in each]
    raw = torch.tensor([list(map(float, claim)) for e in rows for claim in e.measures])
    centre, spread = raw.mean(0), raw.std(0) + 0.1
    claims = (raw - centre) / spread
    counts = torch.tensor([len(example.measures) for example in rows])
    owner = torch.arange(len(rows)).repeat_interleave(counts)
    means = torch.zeros(len(rows), raw.shape[1]).index_add(0, owner, claims) / counts[:, None]
    bad = torch.tensor([1.0 - example.row.label for example in rows])
    claim_bad = torch.tensor([float(label) for e in rows for label in e.claim_labels])
    marked = claim_bad >= 0
    share = torch.tensor(balanced({n: [e.row for e in each] for n, each in sets.items()}))
    set_of = torch.tensor([place for place, each in enumerate(sets.values()) for _ in each])
    # More of what is unsupported never lowers the risk, which is what carries over to new sets.
    floor = torch.tensor([-9.0 if name in _FREE_OF_SIGN else 0.0 for name in Measures._fields])

    own, average = (torch.full_like(floor, 0.03).requires_grad_() for _ in range(2))
    scalars, set_bias = (torch.zeros(size, requires_grad=True) for size in (3, len(sets)))
    optimizer = torch.optim.Adam([own, average, scalars, set_bias], lr=0.04)
    for _ in range(200):
        optimizer.zero_grad()
        count, bias, claim_bias = scalars
        risks = claims @ own
        pooled = torch.zeros(len(rows)).index_add(0, owner, risks.exp()).log() + means @ average
        odds = pooled + count * counts.log() + bias + set_bias[set_of]
        loss = (log_loss(odds, bad, reduction="none") * share).sum()
        loss += 0.6 * log_loss(risks[marked] + 4 * claim_bias, claim_bad[marked])
        loss += 0.015 * (own @ own + average @ average) + 0.005 * set_bias @ set_bias
        loss.backward()
        optimizer.step()
        own.data, average.data = own.data.maximum(floor), average.data.maximum(floor)

    def by_name(values: torch.Tensor) -> dict[str, float]:
        listed = (values / spread).tolist()
        return {name: round(v, 4) for name, v in zip(Measures._fields, listed, strict=True)}

    count, bias, _ = scalars.tolist()
    bias -= float(((own + average) / spread).detach() @ centre)
    return Weights(by_name(own), by_name(average), round(count, 4), bias)
