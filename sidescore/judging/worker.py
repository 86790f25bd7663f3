"""The threads that wait for one scorer's judges, so that nothing else does."""

import threading
import time
from dataclasses import dataclass
from queue import SimpleQueue

from exporters.store.interactions import Subject
from scorers.judges.client import ERASED
from scorers.judges.court import Court
from scorers.judges.exhibit import Exhibit
from scorers.judges.question import RestingError
from scorers.score import Score

_RETRY_SECONDS = 1


@dataclass
class Hearing:
    exhibit: Exhibit
    occasion: str = ""
    score: Score | None = None
    """Set when it is over."""

    def withdraw(self, subject: Subject, value: str) -> None:
        """If it is about an erased user, nothing more of it is sent."""
        if getattr(self.exhibit.interaction, subject) == value:
            self.exhibit.erased.set()
            self.score = Score("skipped", reason=ERASED)


class Worker:
    def __init__(self, court: Court, scorer: str) -> None:
        self._court, self._scorer = court, scorer
        self._waiting: SimpleQueue[Hearing | None] = SimpleQueue()
        self._stopping = threading.Event()
        judges = court.dockets[scorer].settings.judge
        self._threads = [
            threading.Thread(target=self._work, name=f"judge-{scorer}", daemon=True)
            for _ in range(max(court.judges[judge].settings.concurrency for judge in judges))
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, hearing: Hearing) -> Hearing:
        self._waiting.put(hearing)
        return hearing

    def stop(self) -> None:
        self._stopping.set()
        for _ in self._threads:
            self._waiting.put(None)

    def join(self, deadline: float) -> None:
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _work(self) -> None:
        while hearing := self._waiting.get():
            while hearing.score is None and not self._stopping.is_set():
                try:
                    hearing.score = self._court.hear(
                        self._scorer, hearing.exhibit, hearing.occasion
                    )
                except RestingError:
                    self._stopping.wait(_RETRY_SECONDS)
