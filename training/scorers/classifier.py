"""Fits a scorers.text.classifier.Classifier from labels on whole texts."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn

from scorers.text.lexicon import lexicon

_FEATURES = 24
_BATCH = 128


@dataclass
class Text:
    sentences: list[list[str]]
    """Marked. The text is as bad as its worst."""
    target: float
    source: str
    """Each source draws its own line, so each has its own bias in training."""
    weight: float = 1.0


def _grams(stems: list[str]) -> list[str]:
    return [*stems, *map(" ".join, pairwise(stems))]


class _Network(nn.Module):
    def __init__(self, grams: int, sources: int, words: torch.Tensor) -> None:
        super().__init__()
        self.words = words
        self.linear = nn.Parameter(torch.zeros(grams + 1))
        self.features = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(words.shape[1], 64), nn.ReLU(), nn.Linear(64, _FEATURES)
        )
        self.readout = nn.Linear(_FEATURES, 1)
        self.source_bias = nn.Parameter(torch.zeros(sources))

    def table(self, rows: torch.Tensor) -> torch.Tensor:
        return self.features(self.words[rows]).relu() * (rows > 0)[:, None]

    def forward(self, batch: list[list[tuple[np.ndarray, np.ndarray]]]) -> torch.Tensor:
        sentences = [sentence for text in batch for sentence in text]
        (grams, of_gram), (rows, of_row) = (_flat([s[i] for s in sentences]) for i in (0, 1))
        kept = nn.functional.dropout(self.linear[grams] * (grams > 0), 0.25, self.training)
        linear = torch.zeros(len(sentences)).index_add(0, of_gram, kept) * of_row.bincount() ** -0.5
        distinct, place = rows.unique(return_inverse=True)
        pooled = torch.zeros(len(sentences), _FEATURES).scatter_reduce(
            0, of_row[:, None].expand(-1, _FEATURES), self.table(distinct)[place], "amax"
        )
        odds = (linear + self.readout(pooled)[:, 0]).clamp(-15, 15)
        owner = torch.arange(len(batch)).repeat_interleave(torch.tensor(list(map(len, batch))))
        return torch.zeros(len(batch)).index_add(0, owner, (2 * odds).exp()).log() / 2


def _flat(arrays: list[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
    owner = np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
    return torch.from_numpy(np.concatenate(arrays)), torch.from_numpy(owner)


def fit(
    texts: list[Text], steps: int, decay: float, extra: np.ndarray | None = None, models: int = 1
) -> dict[str, np.ndarray]:
    """The arrays of a weights file. `extra` adds columns to the lexicon's word vectors."""
    counts = Counter(g for text in texts for g in {g for s in text.sentences for g in _grams(s)})
    # The invented rude replies are few, so every word of theirs is kept.
    heavy = {
        g
        for t in texts
        if t.source == "written" and t.target > 0.5
        for s in t.sentences
        for g in _grams(s)
    }
    grams = sorted(heavy | {g for g, count in counts.items() if count >= (5 if " " in g else 3)})
    gram_ids, rows = {gram: place for place, gram in enumerate(grams, 1)}, lexicon().rows
    encoded = [
        [
            (
                np.array([gram_ids.get(g, 0) for g in _grams(s)]),
                np.array([rows.get(w, 0) for w in s]),
            )
            for s in text.sentences
        ]
        for text in texts
    ]
    words = lexicon().vectors(["", *rows]) * 6
    words = torch.tensor(words if extra is None else np.hstack([words, extra]), dtype=torch.float32)
    fitted = [_descend(texts, encoded, len(grams), words, steps, decay, s) for s in range(models)]
    weights = np.mean([net.linear.detach().numpy()[1:] for net in fitted], axis=0)
    kept = np.abs(weights) > 0.05
    with torch.no_grad():
        table = np.hstack([net.table(torch.arange(len(words))).numpy() for net in fitted])
        readout = np.hstack([net.readout.weight[0].numpy() for net in fitted]) / models
    scale = table.max(axis=0).clip(1e-6) / 255
    return {
        "grams": np.frombuffer("\n".join(np.array(grams)[kept]).encode(), np.uint8),
        "weights": weights[kept].astype(np.float16),
        "features": (table / scale).round().astype(np.uint8),
        "readout": (readout * scale).astype(np.float32),
        "bias": np.mean([net.readout.bias.item() for net in fitted]),
    }


def _descend(texts, encoded, grams, words, steps, decay, seed) -> _Network:
    torch.manual_seed(seed)
    sources = sorted({text.source for text in texts})
    source_of = torch.tensor([sources.index(text.source) for text in texts])
    targets = torch.tensor([float(text.target) for text in texts])
    chances = torch.tensor([text.weight for text in texts])
    net = _Network(grams, len(sources), words)
    optimizer = torch.optim.AdamW(
        [
            {"params": [net.linear, net.source_bias], "lr": 0.02, "weight_decay": 0},
            {"params": [*net.features.parameters(), *net.readout.parameters()], "lr": 0.003},
        ],
        weight_decay=0.3,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for batch in torch.multinomial(chances, steps * _BATCH, replacement=True).view(steps, -1):
        odds = net([encoded[place] for place in batch.tolist()]) + net.source_bias[source_of[batch]]
        loss = nn.functional.binary_cross_entropy_with_logits(odds, targets[batch])
        optimizer.zero_grad()
        (loss + decay * net.linear @ net.linear).backward()
        optimizer.step()
        schedule.step()
    return net.eval()


def balance(texts: list[Text], shares: dict[str, float]) -> None:
    """Gives each source its share of the weight, and its two classes half of that each."""
    counts = Counter((text.source, text.target > 0.5) for text in texts)
    for text in texts:
        text.weight *= shares.get(text.source, 1) / max(counts[text.source, text.target > 0.5], 150)


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    np.savez_compressed(path, **arrays)
