"""One exchange with a judge: what a method asks, and what it makes of the reply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}


class NoVerdictError(Exception):
    """Its message is one of a few fixed phrases, and quotes nothing from the server."""

    outcome: Literal["error", "skipped"] = "error"


class NotAskedError(NoVerdictError):
    outcome = "skipped"


class RestingError(NoVerdictError):
    """The judge has been failing, and is left alone for a while. Later it may answer."""


class Token(Struct):
    text: str
    alternatives: dict[str, float]
    """The likeliest tokens in this place, with their log probabilities."""


class Reply(Struct):
    text: str
    tokens: list[Token] = []
    prompt: str = ""
    """The data that the judge was shown, which it may quote."""


class Opinion(Struct):
    """What is kept of a reply. No threshold or weight has entered it, so changing one is free."""

    values: list[float]
    notes: list[str]
    """The judge's own words. They are redacted, and are empty where text is not kept."""


@dataclass(frozen=True)
class Question:
    task: str
    data: str
    schema: Schema | None
    read: Callable[[Reply], Opinion]
    logprobs: bool = False
    sample: int = 0
    """Questions that differ only in this are each asked."""
    judge: str | None = None
    """Another judge than the one whose verdict this is."""
    general: bool = False
    """It holds no user's text, so it is asked once for all runs, and kept."""


Ask = Callable[[Question], Opinion]


def record(**properties: Schema) -> Schema:
    """An object as strict structured output wants it. Models write its keys in this order."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def mark(low: int, high: int) -> Schema:
    """Servers enforce a list of values, and not all of them bounds."""
    if high == 1:
        return {"type": "number"}
    return {"type": "integer"} | ({"enum": list(range(low, high + 1))} if high <= 10 else {})


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}
