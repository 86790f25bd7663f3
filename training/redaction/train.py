"""Rebuilds the name model: python -m training.redaction.train DATA_FOLDER"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from sampler import redaction
from sampler.redaction.lexicon import FIELD_SIZES, Lexicon
from sampler.redaction.names import REACH
from sampler.redaction.spans import Span
from sampler.redaction.view import View
from training.redaction import network, splits
from training.redaction.fillers import Fillers
from training.redaction.generated import filled_templates, interface_messages, renamed, source_code
from training.redaction.prose import labelled_prose
from training.redaction.splits import Row
from training.redaction.word_lists import Names
from training.redaction.words import Traits, build_lexicon

THRESHOLD = -2.6
"""In log odds. Chosen on the tuning rows, to balance missed names against masked words."""
_NOT_NAMES = {b"mr", b"mrs", b"ms", b"dr", b"s", b"the", b"of", b"and", b"president"}
_GOLD = ("wnut17.train", "btc.train", "restaurants8k.train", "presidio_synth.train")
_INFORMAL, _INFORMAL_NAMES = ("wnut17", "btc"), 3.0
"""Names in chat are the hardest to find, so a miss there weighs more."""
_rng = random.Random(0)


def corpus(
    data: Path, names: Names, gold: list[Row], prose: list[Row]
) -> Iterator[tuple[Row, float]]:
    """Each row with its weight."""
    clean = splits.rows(data, "clean_support.train", "train")
    sentences = [row["text"].strip() for row in clean] + [
        sentence
        for row in prose[::4]
        if not row["spans"]
        for sentence in re.findall(r"[A-Z][a-z ,]{20,90}\.", row["text"])
    ]
    places = [
        row["text"][span["start"] : span["end"]]
        for row in prose
        for span in row["spans"]
        if span["type"] == "GPE"
    ]
    fillers = Fillers(names, sentences, [place for place in places if place.istitle()])
    yield from ((row, 1.5) for row in gold * 2 + clean)
    yield from ((row, 0.6) for row in prose)
    yield from ((row, 1.0) for row in filled_templates(fillers, 100_000))
    yield from ((row, 1.0) for row in [*source_code(4000), *interface_messages()])
    for row in gold + prose[::2]:
        if any(span["type"] == "PERSON" for span in row["spans"]):
            yield renamed(row, fillers), 0.6


def _variants(row: Row) -> Iterator[tuple[bytes, np.ndarray, float]]:
    """The folded text, a label for each byte, and a factor on the weight."""
    view = View(row["text"])
    if len(view.folded) != len(row["text"]):
        if row["spans"]:
            return
        row = {**row, "text": view.text}
    labels = np.zeros(len(view.folded), np.int8)
    masked = []
    for span in row["spans"]:
        start, end, kind = span["start"], span["end"], span["type"]
        if kind == "PERSON":
            labels[start:end] = 1
        elif kind in ("USERNAME", "ADDRESS", "EMAIL", "CARD", "PHONE", "IBAN"):
            masked.append(Span(start, end, kind))
    masked += [Span(*m.span(1), "USERNAME") for m in re.finditer(rb"\B@(\w+)", view.folded)]
    folded = view.without(masked)
    yield folded, labels, 1.0
    if _rng.random() < 0.2:
        yield folded.lower(), labels, 0.6
    if labels.any() and _rng.random() < 0.25:  # As a later pass sees it.
        words = [m for m in re.finditer(rb"[A-Za-z]+", folded) if labels[m.start()]]
        masked += [Span(*word.span(), "PERSON") for word in words if _rng.random() < 0.8]
        yield view.without(masked), labels, 1.0


def _examples(
    rows: Iterator[tuple[Row, float]],
    lexicon: Lexicon,
    starts: np.ndarray,
    parts: sparse.csr_matrix,
) -> network.Examples:
    features, centres, labels, weights, guessed = [], [], [], [], []
    gap = np.full((REACH, len(starts)), parts.shape[0] - 1, np.int32)
    noise = np.random.default_rng(0)
    seen = 0
    for row, weight in rows:
        for folded, marks, factor in _variants(row):
            # Names are forgotten more often than other words, as more of them are unknown.
            forget = noise.random(len(folded)) < np.where(marks, 0.06, 0.004)
            words = lexicon.words(folded, forget)
            if not len(words.candidates):
                continue
            features += gap, (words.features.T + starts).astype(np.int32)
            centres.append(seen + REACH + words.candidates)
            seen += REACH + len(words.starts)
            ranges = zip(words.starts[words.candidates], words.ends[words.candidates], strict=True)
            labels += [bool(marks[a]) and folded[a:b].lower() not in _NOT_NAMES for a, b in ranges]
            emphasis = _INFORMAL_NAMES if row.get("id", "").startswith(_INFORMAL) else 1
            weights += [weight * factor * emphasis**label for label in labels[len(weights) :]]
            guessed += [row.get("guessed", False)] * len(words.candidates)
    ids = np.concatenate([*features, gap])
    chosen = sparse.csr_matrix(
        (np.ones(ids.size, np.float32), ids.ravel(), np.arange(0, ids.size + 1, len(starts))),
        shape=(len(ids), parts.shape[0]),
    )
    return network.Examples(
        chosen @ parts,
        np.concatenate(centres),
        np.array(labels, np.float32),
        np.array(weights, np.float32),
        np.array(guessed),
    )


def _parts(classes: int, profiles: Traits) -> tuple[np.ndarray, sparse.csr_matrix]:
    """Where each field's ids start, and which learned vectors each id is the sum of.

    A set of traits is the sum of its levels, so that rare sets learn from common ones. The last
    id is the empty space beyond a text.
    """
    levels = np.hstack([np.eye(column.max() + 1)[column] for column in profiles])
    blocks = [
        sparse.eye(classes),
        sparse.csr_matrix(levels),
        *map(sparse.eye, FIELD_SIZES.values()),
    ]
    starts = np.cumsum([0] + [block.shape[0] for block in blocks[:-1]])
    return starts, sparse.block_diag([*blocks, sparse.csr_matrix((1, 1))], "csr", np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pii/ and faithfulness/")
    parser.add_argument("--cache", type=Path, default=Path("labelled-prose.json"))
    parser.add_argument("--out", type=Path, default=Path(redaction.__file__).with_name("names.npz"))
    options = parser.parse_args()
    names = Names.read(options.data)
    gold = [row for name in _GOLD for row in splits.rows(options.data, name, "train")]
    prose = [{**row, "guessed": True} for row in labelled_prose(options.data, options.cache)]
    arrays, profiles = build_lexicon(names, gold + prose)
    starts, parts = _parts(int(arrays["classes"].max()) + 1, profiles)
    examples = _examples(corpus(options.data, names, gold, prose), Lexicon(arrays), starts, parts)
    print(f"{np.count_nonzero(arrays['traits'])} words, {len(examples.labels)} examples")
    weights = network.fit(examples)
    weights["vectors"] = parts @ weights["vectors"]
    weights["threshold"] = THRESHOLD - weights.pop("bias")
    small = {name: np.float16(array) for name, array in weights.items()}
    np.savez_compressed(options.out, **arrays, **small, field_starts=starts)


if __name__ == "__main__":
    main()
