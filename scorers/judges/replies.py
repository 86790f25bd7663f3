"""Reading a judge's reply: tolerant of wrapping, and never guessing."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from scorers.judges.question import NoVerdictError, Reply

T = TypeVar("T")

UNREADABLE = "the judge's reply could not be read"
CONFLICTING = "the judge's reply holds conflicting verdicts"
OFF_SCALE = "the judge's score is off the scale"

_LONGEST_LIST = 300
_THOUGHTS = "think|thinking|reasoning"
_THOUGHT_ENDS = re.compile(rf"(?i)</(?:{_THOUGHTS})>")
_THOUGHT_BEGINS = re.compile(rf"(?i)<(?:{_THOUGHTS})>")
_OBJECT_BEGINS = re.compile(r'\{\s*"')


def verdict_in(reply: Reply, *keys: str) -> dict[str, Any]:
    """The one JSON object that has any of these keys. Its own keys are in lower case."""
    text = without_thoughts(reply.text)
    found = [(each, source) for each, source in _objects(text) if each.keys() & set(keys)]
    if any(each != found[0][0] for each, _ in found):
        raise NoVerdictError(CONFLICTING)
    # Alone in prose, an object from the data is a quotation, and the verdict is missing.
    if not found or (found[0][1] in reply.prompt and not _stands_alone(found[0][1], text)):
        raise NoVerdictError(UNREADABLE)
    return found[0][0]


def without_thoughts(text: str) -> str:
    """Some chat templates open the block themselves, so a reply may only close it."""
    text = text.strip()
    if _is_one_object(text):  # any tag in it is inside a string
        return text
    text = _THOUGHT_ENDS.split(text, maxsplit=1)[-1]
    return text.strip() if _is_one_object(text) else _THOUGHT_BEGINS.split(text)[0].strip()


def list_in(reply: Reply, key: str) -> list[Any]:
    """The list under this key, or a bare one that is the whole reply or its one fenced block."""
    text = without_thoughts(reply.text)
    whole, pieces = _unfenced(text), text.split("```")
    if len(pieces) == 3 and f'"{key}"' not in text.lower():
        fenced = _unfenced(pieces[1])
        whole = whole if fenced in reply.prompt else fenced
    if whole.startswith("[") and whole.endswith("]"):
        reply = Reply(f'{{"{key}":{whole}}}')
    found = verdict_in(reply, key)[key]
    if not isinstance(found, list) or len(found) > _LONGEST_LIST:
        raise NoVerdictError(UNREADABLE)
    return found


def number(value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise NoVerdictError(UNREADABLE)
    try:
        score = float(value)
    except (ValueError, OverflowError):
        raise NoVerdictError(UNREADABLE) from None
    if not low <= score <= high:
        raise NoVerdictError(OFF_SCALE)
    return score


def choice(value: object, meanings: Mapping[str, T]) -> T:
    word = str(value).strip(" .").lower()
    if word not in meanings:
        raise NoVerdictError(UNREADABLE)
    return meanings[word]


def words(verdict: Mapping[str, Any], *keys: str) -> str:
    """The first of these keys that holds text."""
    return next((verdict[key] for key in keys if isinstance(verdict.get(key), str)), "")


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key.lower(), value) is not value and fields[key.lower()] != value:
            raise NoVerdictError(CONFLICTING)
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_fields, strict=False)


def _objects(text: str) -> Iterator[tuple[dict[str, Any], str]]:
    """A broken one ends the search, since a whole one inside or beside it is not the verdict."""
    end = 0
    while begins := _OBJECT_BEGINS.search(text, end):
        try:
            found, end = _DECODER.raw_decode(text, begins.start())
        except (ValueError, RecursionError):
            raise NoVerdictError(UNREADABLE) from None
        yield found, text[begins.start() : end]


def _is_one_object(text: str) -> bool:
    try:
        return isinstance(_DECODER.decode(_unfenced(text)), dict)
    except (ValueError, RecursionError):
        return False


def _stands_alone(source: str, text: str) -> bool:
    return _unfenced(text) == source


def _unfenced(text: str) -> str:
    return text.strip().strip("`").removeprefix("json").removeprefix("JSON").strip()
