"""Ordinary prose, with names marked by spaCy's large English model."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import spacy

from training.redaction.splits import Row, read

# The other faithfulness sets stay unseen, to show what gets masked in new contexts.
_SOURCES = {
    "faithfulness/begin": 400_000,
    "faithfulness/ragtruth_qa": 500_000,
    "faithfulness/ragtruth_summary": 600_000,
    "faithfulness/ragtruth_data2txt": 250_000,
    "faithfulness/summedits": 200_000,
    "faithfulness/wice": 3_000_000,
    "refusal/xstest": 400_000,
    "tone/toxichat_bot": 500_000,
    "tone/wiki_toxicity": 1_500_000,
    "tone/stanford_politeness": 200_000,
}


def labelled_prose(data: Path, cache: Path) -> list[Row]:
    """Labelling takes minutes, so it is kept in `cache`."""
    if not cache.exists():
        nlp = spacy.load("en_core_web_lg", enable=["ner"])
        rows = [
            {
                "text": doc.text,
                "spans": [
                    {"start": e.start_char, "end": e.end_char, "type": e.label_} for e in doc.ents
                ],
                "ignore": [],
            }
            for doc in nlp.pipe(_passages(data), batch_size=64)
        ]
        cache.write_text(json.dumps(rows))
    return json.loads(cache.read_text())


def _passages(data: Path) -> Iterator[str]:
    for name, budget in _SOURCES.items():
        texts = set()
        for row in read(data / f"{name}.train.jsonl.gz"):
            for text in (*(row.get("context") or []), row.get("question") or "", row["answer"]):
                texts.update(re.findall(r"(?s).{1,700}(?:[.!?]\s|\n|$)", text))
        for text in random.Random(0).sample(sorted(texts), len(texts)):
            budget -= len(text)
            if budget < 0:
                break
            yield text
