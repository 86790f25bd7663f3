"""Files of RE2 patterns, one to a line, under headings such as `[curt]`.

A line `NAME = a|b` defines `<NAME>`, and an indented line continues the one before.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import re2


def read_phrasebook(path: Path) -> dict[str, str]:
    """Under each heading, one pattern that matches any of its lines."""
    text = re.sub(r"\n {4}", "", path.read_text(encoding="utf-8"))
    for name, meaning in re.findall(r"(?m)^([A-Z_]+) = (.+)$", text):
        text = text.replace(f"{name} = {meaning}", "").replace(f"<{name}>", f"(?:{meaning})")
    sections, heading = defaultdict(list), ""
    for line in text.splitlines():
        if re.fullmatch(r"\[[a-z ]+\]", line):
            heading = line[1:-1]
        elif line and not line.startswith("#"):
            sections[heading].append(line)
    return {heading: "|".join(lines) for heading, lines in sections.items()}


def compile_phrases(*patterns: str) -> Any:
    """To search bytes for any of them, in one pass however many they are."""
    options = re2.Options()
    options.max_mem = 16 << 20
    options.never_capture = True
    return re2.compile(f"(?m){'|'.join(patterns)}".encode(), options)
