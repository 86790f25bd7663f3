"""The structure that hides in attribute values: JSON, Python literals and indexed names."""

import ast
import math
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sampler.lenient_json import as_text, mend_surrogates, parse_json

_MAX_LITERAL_CHARS = 500_000  # ast needs a hundred times the text's size
_MAX_NAME_PARTS = 16


def structure(value: Any) -> tuple[Any, bool]:
    """Return what a string encodes, or else the value itself, and whether its end is missing."""
    if not isinstance(value, str) or not value.startswith(("{", "[", '"')):
        return value, False
    with suppress(ValueError):
        return parse_json(value), False
    if value.startswith(("{'", "[{'", "['")) and len(value) <= _MAX_LITERAL_CHARS:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return _literal(value), False
    if value.startswith(('{"', '[{"', '[["', '["', "[[{")):
        with suppress(ValueError):
            return parse_json(value, cut=True), True
    return value, False


def _literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # they would print the text
        value = ast.literal_eval(mend_surrogates(text.encode()).decode())
    return parse_json(as_text(value))  # leaves only what JSON could have held


def dig(value: Any, path: Sequence[str]) -> Any:
    """Follow keys and list indexes. A list of one may be written as its only item."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif not key.lstrip("-").isdecimal():
            return None
        elif isinstance(value, list):
            value = value[int(key)] if -len(value) <= int(key) < len(value) else None
    return value


def dig_first(value: Any, paths: Iterable[Sequence[str]]) -> Any:
    return next((found for path in paths if (found := dig(value, path)) is not None), None)


def unflatten(attributes: Iterable[tuple[str, Any]]) -> Any:
    """Turn `0.message.role` and its like back into lists and objects."""
    tree: dict[str, Any] = {}
    for name, value in attributes:
        *branches, leaf = name.split(".", _MAX_NAME_PARTS)
        node = tree
        for branch in branches:
            if not isinstance(node.get(branch), dict):
                node[branch] = {}
            node = node[branch]
        node[leaf] = value
    return _listed(tree)


def _listed(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(key.isdecimal() and len(key) < 9 for key in node):
        return [_listed(node[key]) for key in sorted(node, key=int)]
    return {key: _listed(child) for key, child in node.items()}


def word(value: Any) -> str | None:
    """A name or id, which some libraries JSON-encode."""
    if isinstance(value, str):
        return value.strip('" ') or None
    return None if value is None or isinstance(value, list | dict) else str(value)


def amount(value: Any) -> float | None:
    """A count or duration. One that is negative or absurd is unknown."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and 0 <= number < 1e12 else None
