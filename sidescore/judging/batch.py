"""Judging everything that a command has read, several at a time and in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TypeVar

from sampler.redaction import Redactor
from scorers.judges.court import Court
from scorers.judges.exhibit import Exhibit
from scorers.score import Scored
from sidescore.config import Config
from sidescore.judging.wiring import open_court

T = TypeVar("T")
R = TypeVar("R")


def with_verdicts(config: Config, redactor: Redactor, batch: Iterable[Scored]) -> Iterator[Scored]:
    def judged(scored: Scored) -> Scored:
        interaction = scored.interaction
        court.meet(interaction.model)
        for name, docket in court.dockets.items():
            if docket.covers(interaction):
                scored.scores[name] = court.score(name, Exhibit(interaction))
        return scored

    if not config.judged():
        yield from batch
        return
    with open_court(config, redactor) as court:
        yield from in_parallel(court, judged, batch)


def in_parallel(court: Court, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """It reads only a little ahead, so memory is bounded."""
    threads = max(court.concurrency, 1)
    window: deque[AsyncResult[R]] = deque()
    # An executor's threads are joined at exit, so Ctrl-C would wait for a judge that hangs.
    with ThreadPool(threads) as pool:
        for item in items:
            window.append(pool.apply_async(work, (item,)))
            if len(window) > 8 * threads:
                yield window.popleft().get()
        while window:
            yield window.popleft().get()
