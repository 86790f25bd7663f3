"""Summaries cut from real documents, half of them corrupted as extractive summarisers err.

The labelled sets hold few answers that copy their source and still get it wrong.
"""

import random
import re

from scorers.text.sentences import split_sentences
from training.scorers.data import Row

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_NUMBER = re.compile(r"\b\d+(?:[.,]\d+)*\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|will|would|can|could) (?:not )?")
_PRONOUNS = {"he": "she", "she": "he", "his": "her", "her": "his", "He": "She", "She": "He"}


def corrupted_summaries(documents: list[Row], each: int = 6) -> list[Row]:
    rng, rows = random.Random(0), []
    for row in {row.group: row for row in documents}.values():
        source = row.context[0]
        sentences = [s for s in split_sentences(source) if 10 <= len(s.split()) <= 45]
        for turn in range(each if len(sentences) > 5 else 0):
            chosen = rng.sample(sentences, rng.randint(1, 3))
            summary = [_compress(sentence, rng) for sentence in chosen]
            faithful = turn % 2 == 0
            if not faithful:
                wrong = _corrupt(summary[0], sentences, source, rng)
                if wrong in source or wrong == summary[0]:
                    continue
                summary[0] = wrong
            rows.append(Row("", [source], " ".join(summary), int(faithful), row.group))
    return rows


def _compress(sentence: str, rng: random.Random) -> str:
    parts = sentence.rstrip(".").split(", ")
    if len(parts) > 1 and rng.random() < 0.7:
        parts.remove(min(parts, key=len))
    words = ", ".join(parts).split()
    kept = [word for word in words if not (word.endswith("ly") or word in ("that", "also"))]
    if rng.random() < 0.4:
        kept.insert(0, rng.choice(["The report says", "Reportedly,", "Officials said", "Also,"]))
    return " ".join(kept) + "."


def _corrupt(sentence: str, others: list[str], source: str, rng: random.Random) -> str:
    def swap(pattern: re.Pattern[str]) -> str:
        mine = pattern.findall(sentence)
        rivals = [found for found in pattern.findall(source) if found not in sentence]
        return sentence.replace(rng.choice(mine), rng.choice(rivals), 1) if mine and rivals else ""

    def splice() -> str:
        start, end = sentence.split(), rng.choice(others).split()
        return " ".join(start[: max(3, len(start) // 2)] + end[len(end) // 2 :])

    def negate(match: re.Match[str]) -> str:
        return match[0].removesuffix("not ") if "not " in match[0] else match[0] + "not "

    options = [
        swap(_NAME),
        swap(_NUMBER),
        splice(),
        splice(),
        _AUXILIARY.sub(negate, sentence, count=1) if rng.random() < 0.5 else "",
        " ".join(_PRONOUNS.get(word, word) for word in sentence.split()),
    ]
    return rng.choice([option for option in options if option and option != sentence] or [sentence])
