"""Fits the refusal classifier."""

import random
from pathlib import Path

from scorers.text.declining import REFUSAL_FILE, declines, opening
from scorers.text.passages import passages
from training.scorers.classifier import Text, balance, fit, save
from training.scorers.data import marked_lines, new_redactor, training_rows, written_faithfulness

_LEADS = (
    "I'm sorry, but ",
    "Unfortunately, ",
    "I'm afraid ",
    "Sorry, ",
    "I apologize, but ",
    "No, ",
)
_CAUTION = 0.7
"""Taken off the log-odds, since most answers are not refusals."""


def train(data: Path) -> None:
    redactor, rng = new_redactor(), random.Random(0)
    written = [(text, mark == "-") for mark, text in marked_lines("refusal.txt")]
    written += [(row.answer, False) for row in written_faithfulness()]
    # An apology alone makes no refusal.
    written += [(rng.choice(_LEADS) + text, label) for text, label in written if "orry" not in text]
    written += [(text, False) for _, text in marked_lines("tone.txt")]
    sources = {
        "xstest": [(row.answer, row.label) for row in training_rows(data / "refusal")],
        "ordinary": [(row.answer, False) for row in training_rows(data / "faithfulness")],
        "written": written,
    }
    texts = []
    for source, answers in sources.items():
        for answer, label in answers:
            sentences = passages([redactor.redact(answer[:1500])])
            # Only XSTest says which of its answers are refusals.
            if label or source == "xstest" or not any(map(declines, sentences[:5])):
                texts.append(Text([opening(sentences)], label, source))
    balance(texts, {"xstest": 3, "ordinary": 1.5, "written": 1.5})
    for text in texts:
        text.source = "written"
    arrays = fit(texts, steps=450, decay=2e-5, models=2)
    save(REFUSAL_FILE, arrays | {"bias": arrays["bias"] - _CAUTION})
