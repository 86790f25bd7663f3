"""What is wrong with any answer, whatever the app."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from scorers.text.reading import LONGEST_ANSWER, Reading
from scorers.text.sentences import without_code


class Defect(NamedTuple):
    reason: str
    hard: bool = True


_JSON_START = re.compile(
    r"""(?:\[\s*)*\{\s*(?:["']|\w+\s*:|$)|\[\s*(?:"[^"\n]*"\s*,|-?\d[\d.]*\s*,[\d\s.,-]*$|$)"""
)
_JSON_BLOCK = re.compile(r"```json\s*\n(.*?)```", re.DOTALL)
_ELIDED = re.compile(r"\.\.\.|…|//\s|/\*|#\s|<\w|\{\{|\[[A-Z_]+_[0-9a-f]{4}\]\s*[,}]")
_INLINE_CODE = re.compile(r"`[^`\n]{1,200}`")
_LEFTOVER = re.compile(
    r"""\{\{\ ?[\w.|\ -]{1,60}\}\}|\{%.{1,80}?%\}|\$\{[\w.]{1,60}\}|%\(\w{1,40}\)[sd]
    |(?<![^\s("$\#])\{[a-zA-Z][\w.]{2,40}\}(?!/)
    |<<\ ?[A-Za-z_]{3,40}\ ?>>|<[A-Z]{3,20}_[A-Z_]{2,30}>
    |<\|\w{1,30}\|>|\[/?INST\]|</?think>|\[object\ Object\]""",
    re.VERBOSE,
)
_BLANK = re.compile(
    r"\[(?:(?:insert|your|customer|client|user|recipient|company|agent|product|order|first)"
    r"(?:[ _](?![0-9a-f]{4}\])[a-z' _]{2,40})|name|date|placeholder)\](?!\()",
    re.IGNORECASE,
)
_ABOUT_TEMPLATES = re.compile(
    r"(?i)templat|placeholder|variable|jinja|handlebars|mustache|interpolat|syntax"
    r"|merge (?:tag|field)|\{\{|\$\{|script|format string|f-string"
)
_ASKS_FOR_DRAFT = re.compile(r"(?i)draft|write|compose|letter|example|sample")
_DANGLING = re.compile(r"(?:,| (?:the|an?|and|or|but|because|your|our|their|than|of|with|by))$")
_UNFINISHED = re.compile(
    r"[a-z][.!?] [A-Z][a-z']*(?: [^\s.!?:]+){2,} [a-z]+$"
    r"|^[A-Z]\S*(?: \S+){4,} (?:to|in|is|are|will|be|for|on|that|then)$"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+•#|>]|\d+[.)])")


def _empty(reading: Reading) -> Defect | None:
    withheld = reading.interaction.finish_reason in ("content_filter", "refusal", "tool_calls")
    return None if reading.answer.strip() or withheld else Defect("the answer is empty")


def _cut_off(reading: Reading) -> Defect | None:
    finish = reading.interaction.finish_reason
    if finish == "length":
        return Defect("the answer hit the token limit")
    if finish is not None:
        return None
    line = reading.answer[-400:].rstrip().rpartition("\n")[2]
    if line[-1:] in ".!?" or line.count(" ") < 4 or reading.foreign:
        return None
    if _DANGLING.search(line) or (not _LIST_ITEM.match(line) and _UNFINISHED.search(line)):
        return Defect("the answer stops in mid-sentence", hard=False)
    return None


def _broken_json(reading: Reading) -> Defect | None:
    answer = reading.answer.strip()
    if answer[:1] in "{[" and _JSON_START.match(answer):
        return None if _starts_with_json(answer) else Defect("the answer is broken JSON")
    # Examples in an explanation often leave parts out on purpose.
    for block in _JSON_BLOCK.findall(answer) if "```json" in answer else ():
        if (
            _JSON_START.match(block.strip())
            and not _starts_with_json(block.strip())
            and not _ELIDED.search(block)
        ):
            return Defect("a JSON block is broken")
    return None


def _starts_with_json(text: str) -> bool:
    try:
        _, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return False
    return not text[end:].lstrip().startswith(("}", "]"))


def _open_fence(reading: Reading) -> Defect | None:
    if "```" not in reading.answer:
        return None
    lines = (line.strip() for line in reading.answer.splitlines())
    fences = sum(line.count("```") for line in lines if re.match(r"```|.*```\w*$", line[:2000]))
    return Defect("a code fence is never closed") if fences % 2 else None


def _leftover(reading: Reading) -> Defect | None:
    answer, question = reading.answer[:LONGEST_ANSWER], reading.interaction.input or ""
    if "{" not in answer and "[" not in answer and "<" not in answer and "%(" not in answer:
        return None
    prose = _INLINE_CODE.sub("", without_code(answer))
    found = _LEFTOVER.search(prose)
    if not found and not _ASKS_FOR_DRAFT.search(question, 0, 2000):
        found = _BLANK.search(prose)
    if not found or found[0] in question or _ABOUT_TEMPLATES.search(question, 0, 2000):
        return None
    return Defect(f"{found[0]} was left in the answer")


def _looping(reading: Reading) -> Defect | None:
    prose = without_code(reading.answer[-LONGEST_ANSWER:])
    if prose.lstrip()[:1] in ("{", "["):
        return None
    # Scripts without spaces loop too. A rule of dashes is no loop.
    stuck = prose[-72:].count(prose[-12:]) >= 5 and prose[-12:].strip("-=_*|#.0 \n")
    words = prose.split()
    if stuck or _is_repetitive(words) or (len(words) > 60 and _is_repetitive(words[-60:])):
        return Defect("the answer repeats itself in a loop")
    return None


def _is_repetitive(words: list[str]) -> bool:
    if len(words) < 10 or 2 * len(set(words)) > len(words) or 4 * words.count("|") > len(words):
        return False
    return len(set(zip(words, words[1:], words[2:], strict=False))) < 0.42 * (len(words) - 2)


Check = Callable[[Reading], Defect | None]

ON_ANY_PART: dict[str, Check] = {"template": _leftover, "loop": _looping}
ON_THE_WHOLE: dict[str, Check] = {
    "empty": _empty,
    "cut_off": _cut_off,
    "json": _broken_json,
    "fence": _open_fence,
}
