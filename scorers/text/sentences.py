"""Prose and Markdown as plain sentences."""

import re
from itertools import groupby

_ABBREVIATIONS = """Mr Mrs Ms Dr Prof St Jr Sr Mt Gen Gov Sen Rep Lt Sgt Capt Rev Inc Ltd Co Corp vs
    approx e.g i.e Jan Feb Aug Sep Sept Oct Nov Dec Mar Apr Jun Jul ca bzw"""
_NOT_ABBREVIATED = "".join(
    rf"(?<!\b(?:{'|'.join(map(re.escape, same_length))})\.)"
    for _, same_length in groupby(sorted(_ABBREVIATIONS.split(), key=len), len)
)
_END = re.compile(
    r"[.!?\n。！？।]"
    r"(?:(?<=[\n。！？।])"
    rf"|[\"'”’)*]*(?=\s)(?<!\b[A-Z]\.)(?<!\b[ap]\.m\.(?! [A-Z])){_NOT_ABBREVIATED}"
    r"|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))"
)
_LONGEST_SENTENCE = 1000

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LINE_MARK = re.compile(r"\n[ \t]*(?:[-*+•>]|\d{1,2}[.)]|(?i:step) \d+[.:])[ \t]+")
_HEADING = re.compile(r"^(?:#{1,6} +(.+)|\*\*([^*\n\d.]{1,60})\*\* *)$", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((\S{1,500}?)\)")
_TABLE = re.compile(r"^(\|.+\|)\n\|[-:| ]+\|((?:\n\|.+\|)+)", re.MULTILINE)


def split_sentences(text: str) -> list[str]:
    ends = [match.end() for match in _END.finditer(text)]
    found = [s for a, b in zip([0, *ends], [*ends, None], strict=True) if (s := text[a:b].strip())]
    if len(text) > _LONGEST_SENTENCE and max(map(len, found), default=0) > _LONGEST_SENTENCE:
        piece = rf"(?s).{{1,{_LONGEST_SENTENCE}}}(?:\s|\Z)|.{{{_LONGEST_SENTENCE}}}"
        return [part for sentence in found for part in re.findall(piece, sentence)]
    return found


def without_code(text: str) -> str:
    return _FENCED.sub("\n", text) if "```" in text else text


def without_markdown(text: str) -> str:
    """A heading becomes a line that ends in a colon, and a table's row names its columns."""
    if "#" in text or "**" in text:
        text = _HEADING.sub(r"\1\2:", text).replace("**", "")
    if "](" in text:
        text = _LINK.sub(r"\1 \2 ", text)
    if "\n" in text or not text[:1].isalpha():
        text = _LINE_MARK.sub("\n", "\n" + (_TABLE.sub(_rows, text) if "|\n" in text else text))
    return text


def _rows(table: re.Match[str]) -> str:
    names, *rows = (line.strip("| ").split("|") for line in (table[1] + table[2]).split("\n"))
    return "\n".join(
        ", ".join(f"{a.strip().lower()} {b.strip()}" for a, b in zip(names, row, strict=False))
        for row in rows
    )
