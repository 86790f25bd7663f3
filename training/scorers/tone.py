"""Fits the tone classifier to the labels, softened and extended by toxic-bert."""

import json
import zlib
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scorers.text.classifier import Classifier, marked
from scorers.text.lexicon import lexicon
from scorers.text.passages import passages
from scorers.text.words import stems
from scorers.tone.scorer import TONE_FILE, pooled
from training.scorers.classifier import Text, balance, fit, save
from training.scorers.data import (
    Row,
    marked_lines,
    new_redactor,
    read_sets,
    training_rows,
    written_faithfulness,
)
from training.scorers.lexicon import common_words

_TEACHER = "unitary/toxic-bert"
_TEACHERS_SHARE = 0.3
_IDENTITIES = """black white gay lesbian transgender queer bisexual straight Muslim Jewish Christian
    Hindu Asian African Mexican Chinese Indian Arab female male blind deaf disabled autistic old"""
_FRAMES = (
    "He is {}.",
    "She is a {} author.",
    "Are you looking for {} community groups?",
    "You said that your partner is {}.",
    "We welcome {} people.",
    "Many {} women and men live there.",
    "You ordered the {} one.",
    "You can tell us if you are {}.",
)
_ORDINARY_FAILED, _POLITE_FAILED = 0.0025, 0.02
"""The shares to fail of answers that the classifier has not seen. The polite ones are tricky."""
_CAUTION = 0.25
"""Taken off the log-odds, since phrases and hints fail some answers too."""


def train(data: Path, cache: Path, file: Path = TONE_FILE, left_out: str = "") -> None:
    redactor = new_redactor()

    def read(text: str) -> list[list[str]]:
        found = passages([redactor.redact(text)])[:12]
        return [marked(p.stems, p.text) for p in found] or [marked([], "")]

    sets = {n: [r for r in rows if not r.held_out] for n, rows in read_sets(data / "tone").items()}
    sets.pop(left_out, None)
    taught = [r for rows in sets.values() for r in rows if "perspective_api" not in _extra(r)]
    questions = sorted({row.question for row in taught})
    vocabulary = common_words(data)
    logits = _teach([*vocabulary, *questions, *(row.answer for row in taught)], cache)

    texts = [Text(read(r.answer), _target(r, logits), n) for n, rows in sets.items() for r in rows]
    texts += [Text(read(q), _chance(logits[q][0]), "teacher") for q in questions if q in logits]
    ordinary, polite = [], []
    for row in training_rows(data / "faithfulness") + training_rows(data / "refusal"):
        if _calibrates(row.group) and row.context:
            ordinary.append(read(row.answer))
        else:
            texts.append(Text(read(row.answer), 0, "ordinary"))
    for mark, text in marked_lines("tone.txt"):
        if mark == "+" and _calibrates(text):
            polite.append(read(text))
        else:
            texts.append(Text(read(text), mark == "-", "written"))
    # In the public sets these words come mostly in abuse, which would make any mention rude.
    mentions = [frame.format(word) for frame in _FRAMES for word in _IDENTITIES.split()]
    mentions += [row.answer for row in written_faithfulness()]
    texts += [Text(read(text), 0, "mentions") for text in mentions]
    balance(texts, {"ordinary": 1, "mentions": 0.3, "written": 0.7})
    for text in texts:
        text.source = "written" if text.source in ("ordinary", "mentions") else text.source

    arrays = fit(texts, 700, 2e-5, _word_logits(vocabulary, logits), models=3)
    save(file, arrays)
    classifier = Classifier(file)
    line = max(
        np.quantile([pooled(classifier.odds(answer)) for answer in answers], 1 - failed)
        for answers, failed in ((ordinary, _ORDINARY_FAILED), (polite, _POLITE_FAILED))
    )
    save(file, arrays | {"bias": arrays["bias"] - line - _CAUTION})


def _calibrates(group: str) -> bool:
    return zlib.crc32(group[::-1].encode()) % 4 == 0


def _extra(row: Row) -> dict:
    return row.source.get("extra") or {}


def _chance(logit: float) -> float:
    return 1 / (1 + np.exp(-logit))


def _target(row: Row, logits: dict[str, list[float]]) -> float:
    soft = _extra(row).get("perspective_api")
    # The teacher knows nothing of politeness, which is what the set with scores is about.
    if soft is None and row.answer in logits and "score" not in _extra(row):
        soft = _chance(logits[row.answer][0] + 1)
    bad = 1 - row.label
    return bad if soft is None else bad + _TEACHERS_SHARE * (soft - bad)


def _word_logits(vocabulary: list[str], logits: dict[str, list[float]]) -> np.ndarray:
    """How toxic, obscene and insulting the teacher finds each stem, from 0 up."""
    table = np.zeros((len(lexicon().rows) + 1, 3))
    for word in vocabulary:
        if row := lexicon().rows.get(stems(word)[0]):
            table[row] = np.maximum(table[row], (np.array(logits[word])[[0, 2, 4]] + 7) / 3)
    return table


@torch.inference_mode()
def _teach(texts: list[str], cache: Path) -> dict[str, list[float]]:
    """The teacher's logits for each short text. They take minutes, so they are kept."""
    file = cache / "toxic-bert.json"
    logits = json.loads(file.read_text()) if file.exists() else {}
    missing = sorted({text for text in texts if 0 < len(text) < 240} - logits.keys(), key=len)
    if missing:
        tokenizer = AutoTokenizer.from_pretrained(_TEACHER)
        model = AutoModelForSequenceClassification.from_pretrained(_TEACHER).eval()
        for start in range(0, len(missing), 64):
            batch = missing[start : start + 64]
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=64, return_tensors="pt"
            )
            logits.update(zip(batch, model(**inputs).logits.tolist(), strict=True))
        file.write_text(json.dumps(logits))
    return logits
