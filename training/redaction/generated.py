"""Text in which every name is known: filled templates, and software with none."""

import gettext
import inspect
import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import django

from training.redaction.fillers import Fillers
from training.redaction.splits import Row
from training.redaction.word_lists import OTHER_LANGUAGES

_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SLOT = re.compile(r"\{(\w+)\}")
_STAND_INS = str.maketrans("¦‹›", "|<>")
_CREDIT = re.compile(r"(?i)author|copyright|\bby [A-Z]|et al|\b[A-Z]\. [A-Z]|thanks")
_NAME_LISTS = re.compile("test|faker|mimesis|lang|locale|recognizer|data")


def filled_templates(fillers: Fillers, count: int) -> Iterator[Row]:
    rng = fillers.rng
    lines = Path(__file__).with_name("templates.txt").read_text().splitlines()
    templates = [line for line in lines if not line.startswith("# ")]
    for _ in range(count):
        template = _CHOICE.sub(
            lambda choice: rng.choice(choice[1].split("|")), rng.choice(templates)
        )
        if rng.random() < 0.3:
            template = "{sentence}" + rng.choice([" ", "\n"]) + template
        text, spans = "", []
        pieces = _SLOT.split(template.replace("\\n", "\n").translate(_STAND_INS))
        for literal, slot in zip(pieces[::2], [*pieces[1::2], None], strict=True):
            text += literal
            if slot in fillers.slots:
                text += fillers.slots[slot]()
            elif slot:
                start, text = len(text), text + fillers.name(slot)
                spans.append({"start": start, "end": len(text), "type": "PERSON"})
        yield {"text": text, "spans": spans}


def renamed(row: Row, fillers: Fillers) -> Row:
    """The same text about other people."""
    text, spans, done = "", [], 0
    for span in sorted(row["spans"], key=lambda span: span["start"]):
        old = row["text"][span["start"] : span["end"]]
        text += row["text"][done : span["start"]]
        form = "full" if " " in old else fillers.rng.choice(["first", "last"])
        new = fillers.name(form) if span["type"] == "PERSON" else old
        spans.append({**span, "start": len(text), "end": len(text) + len(new)})
        text, done = text + new, span["end"]
    return {**row, "text": text + row["text"][done:], "spans": spans}


def interface_messages() -> Iterator[Row]:
    """Django's translations, which are real sentences in the other languages."""
    for language in OTHER_LANGUAGES:
        for path in sorted(Path(django.__file__).parent.rglob(f"{language}/LC_MESSAGES/*.mo")):
            with path.open("rb") as file:
                catalog = gettext.GNUTranslations(file)._catalog
            yield from (
                {"text": text, "spans": []} for key, text in catalog.items() if key and " " in text
            )


def source_code(count: int) -> list[Row]:
    """Passages of Python's own library and of the installed packages, less their credits."""
    rng = random.Random(0)
    roots = (Path(inspect.getfile(inspect)).parent, Path(sysconfig.get_path("purelib")))
    files = [
        path
        for root in roots
        for path in sorted(root.rglob("*.py"))
        if not _NAME_LISTS.search(str(path.relative_to(root)))
    ]
    rows: list[Row] = []
    while len(rows) < count:
        lines = rng.choice(files).read_text(errors="replace").splitlines()[20:]
        start = rng.randrange(len(lines) + 1)
        text = "\n".join(lines[start : start + 12])[:600]
        if text and not _CREDIT.search(text):
            rows.append({"text": text, "spans": []})
    return rows
