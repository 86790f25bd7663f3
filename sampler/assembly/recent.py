"""A map of bounded size."""

from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_AT_LEAST = 20_000


class Recent(Generic[Key, Value]):
    """Holds the latest 20,000 entries, and at most twice as many."""

    def __init__(self) -> None:
        self._newer: dict[Key, Value] = {}
        self._older: dict[Key, Value] = {}

    def put(self, key: Key, value: Value) -> None:
        if len(self._newer) >= _AT_LEAST:
            self._older, self._newer = self._newer, {}
        self._newer[key] = value

    def get(self, key: Key) -> Value | None:
        return self._newer.get(key) or self._older.get(key)
