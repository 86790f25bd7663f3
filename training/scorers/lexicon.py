"""Distils all-MiniLM-L6-v2 into one small vector a stem."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from scorers.text.lexicon import LEXICON_FILE
from scorers.text.words import stems, words
from training.scorers.data import training_rows

_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
_WIDER = "openai-community/gpt2"
_DIMENSIONS = 128
_LENGTH = 250
"""Of a stored vector, so that its parts fill a byte."""


def train(data: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(_TEACHER)
    spelling, rank = {}, {}
    for ranking in (common_words(data), *_vocabularies(tokenizer)):
        for place, word in enumerate(ranking):
            stem = stems(word)[0]
            spelling.setdefault(stem, word)
            rank[stem] = min(rank.get(stem, place), place)
    vectors = _embed(list(spelling.values()), tokenizer)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:_DIMENSIONS].T
    vectors *= _LENGTH / np.linalg.norm(vectors, axis=1, keepdims=True)
    rarity = np.log1p(np.array([rank[stem] for stem in spelling]) / 20)
    np.savez_compressed(
        LEXICON_FILE,
        stems=np.frombuffer(" ".join(spelling).encode(), np.uint8),
        rarity=np.round(255 * rarity / rarity.max()).clip(25).astype(np.uint8),
        vectors=np.pad(vectors, ((1, 0), (0, 0))).round().clip(-127, 127).astype(np.int8),
        length=_LENGTH,
    )


def _vocabularies(tokenizer) -> list[list[str]]:
    """The whole words of the teacher's vocabulary and of GPT-2's. Both go by frequency."""
    own, gpt = (
        sorted(vocabulary, key=vocabulary.get)
        for vocabulary in (tokenizer.vocab, AutoTokenizer.from_pretrained(_WIDER).vocab)
    )
    whole = own[own.index("the") :], [piece[1:] for piece in gpt if piece.startswith("Ġ")]
    return [[w for w in listed if w.isascii() and w.isalpha() and w.islower()] for listed in whole]


def common_words(data: Path) -> list[str]:
    """Commonest first. Only words seen in lower case, which leaves most names out."""
    rows = [
        row for task in ("faithfulness", "tone", "refusal") for row in training_rows(data / task)
    ]
    counts: Counter[str] = Counter()
    for text in sorted({text for row in rows for text in (row.question, row.answer, *row.context)}):
        counts.update(sorted({word for word in map(bytes.decode, words(text)) if word in text}))
    common = (word for word, count in counts.most_common() if count >= 2)
    return [word for word in common if word.isascii() and word.isalpha() and len(word) < 20]


@torch.inference_mode()
def _embed(spellings: list[str], tokenizer) -> np.ndarray:
    model = AutoModel.from_pretrained(_TEACHER)
    parts = []
    for start in range(0, len(spellings), 128):
        batch = tokenizer(spellings[start : start + 128], padding=True, return_tensors="pt")
        states = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
        parts.append(torch.nn.functional.normalize(states.sum(dim=1)))
    return torch.cat(parts).numpy()
