"""The stages from raw span to Scores, wired from the config. Every command shares them."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from exporters.store.records import Closed
from sampler.assembly.builder import Builder, Dropped
from sampler.assembly.trace import Trace
from sampler.conventions.reader import SpanReader
from sampler.door import Door
from sampler.intake.files import FileReader
from sampler.intake.rows import RowReader
from sampler.redaction import Redactor
from sampler.sampling import Sampler
from sampler.scrubber import Scrubber
from sampler.slices import Slicer
from scorers.judges.marks import is_judges_own
from scorers.panel import Panel
from scorers.score import Scored
from sidescore.config import Config

log = logging.getLogger(__name__)

# More spans after these may well hold the model call: a job that outlives its request, say.
_MAY_GO_ON: Sequence[str] = (Dropped.NO_MODEL_CALL, Dropped.INCOMPLETE)


class Pipeline:
    def __init__(self, config: Config, secret: bytes) -> None:
        self._slices = config.slices.root
        self.redactor = Redactor(config.redaction, secret)
        self.panel = Panel(config.scorers)
        self.sampler = Sampler(config.sampling)
        reader = SpanReader(config.attributes, self._slices)
        self.door = Door(reader, Scrubber(self.redactor), self.sampler, self.panel.raw_checks)
        self._builder = Builder(self.sampler, Slicer(config.slices), self.redactor)
        self.echoes = self._builder.echoes

    def files(self) -> FileReader:
        return FileReader(self.door, RowReader(self.door, self._slices))

    def finish_all(self, traces: Iterable[Trace | None]) -> Iterator[Closed | None]:
        """For traces that are all there, with the echoes first. A None is passed on."""
        echoes = []
        for trace in traces:
            if trace and trace.is_echo:
                self.echoes.hear(trace)
                echoes.append(trace)
            else:
                yield self.finish(trace) if trace else None
        yield from map(self.finish, echoes)

    def finish(self, trace: Trace) -> Closed:
        ids = trace.id, b"".join(trace.steps), len(trace.steps)
        try:
            built = self._builder.build(trace)
        except Exception as error:  # its message could quote text
            log.error("assembling trace %s failed with %s", trace.id, type(error).__name__)
            built = Dropped.UNREADABLE
        if not isinstance(built, Dropped) and is_judges_own(built):
            built = Dropped.INTERNAL
        if isinstance(built, Dropped):
            return Closed(*ids, dropped=built.value, final=built not in _MAY_GO_ON)
        return Closed(*ids, Scored(built, self.panel.score(built)))

    def close(self) -> None:
        self.panel.close()
