"""What intake turned away, counted until the store takes the counts over."""

import threading
from collections import Counter
from collections.abc import Mapping


class Losses:
    """Thread-safe counts by what was lost and why."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, what: str, reasons: Mapping[str, int]) -> None:
        with self._lock:
            self._counts.update({(what, reason): count for reason, count in reasons.items()})

    def take(self) -> Counter[tuple[str, str]]:
        with self._lock:
            counts, self._counts = self._counts, Counter()
        return counts
