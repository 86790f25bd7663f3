"""Everything that runs behind the ports, started and stopped as one."""

import threading
import time
from contextlib import ExitStack, closing

from exporters.metrics.metrics import Health
from sampler.errors import UserError
from sampler.intake.inbox import Inbox
from sampler.intake.kafka.consumer import KafkaInbox
from sampler.intake.losses import Losses
from sampler.intake.receiver import Receiver
from sampler.intake.spool import Spool
from sidescore.access import own_or_find_owner
from sidescore.config import Config
from sidescore.data_folder import DataFolder
from sidescore.desk import Desk, Live
from sidescore.hub import Hub
from sidescore.pipeline import Pipeline
from sidescore.server.engine import Engine
from sidescore.server.guard import Guard

_ROUND_SECONDS = 1


class Sidecar:
    """All that it opens is closed with `stack`."""

    def __init__(self, config: Config, folder: DataFolder, stack: ExitStack) -> None:
        self.guard = Guard(config.server)
        self.addresses = config.server.http, config.server.grpc
        if owner := own_or_find_owner(folder, stack):
            raise UserError(f"a sidecar at {owner.url} is already using {folder.path}")
        self._pipeline = pipeline = stack.enter_context(
            closing(Pipeline(config, folder.secret(config)))
        )
        self._hub = hub = Hub(folder.store, config)
        stack.callback(hub.store.close)
        self._spool = stack.enter_context(closing(Spool(folder.spool, config.assembly)))
        losses = Losses()
        self._kafka = config.kafka and KafkaInbox(
            config.kafka, config.assembly, pipeline.door, losses
        )
        self._inboxes: list[Inbox] = [self._spool, self._kafka] if self._kafka else [self._spool]
        self.engine = Engine(pipeline, hub, self._inboxes, losses)
        self.desk = Desk(hub, self._inboxes, pipeline.redactor.pseudonym, self._live)
        max_bytes = config.server.max_request_mib << 20
        self.receiver = Receiver(
            pipeline.door, self._spool, losses, max_bytes, self.guard.allows_intake
        )
        self._stopping = threading.Event()
        self._stack = stack
        self._publish_health()

    def start(self) -> None:
        """Open traces need no draining at the end: they are in the spool, or still in Kafka."""
        if self._kafka:
            self._kafka.start()
            self._stack.callback(self._kafka.stop)
        thread = threading.Thread(target=self._work, name="engine")
        thread.start()
        self._stack.callback(lambda: self._hub.announce([], time.time()))
        self._stack.callback(thread.join)
        self._stack.callback(self._stopping.set)
        self._stack.callback(self.receiver.close)

    def _work(self) -> None:
        clocks, behind = (time.monotonic(), time.process_time()), False
        # Even when behind it pauses a moment, so that a waiting query gets the hub's lock.
        while not self._stopping.wait(0.002 if behind else _ROUND_SECONDS):
            behind = self.engine.round(time.time())
            before, clocks = clocks, (time.monotonic(), time.process_time())
            seconds, cpu_seconds = clocks[0] - before[0], clocks[1] - before[1]
            self._pipeline.sampler.adapt(seconds, cpu_seconds, self._spool.assembler.fullness)
            self._publish_health()

    def _publish_health(self) -> None:
        with self._hub.lock:
            self._hub.metrics.health = Health(
                counts=self._hub.counts,
                alerts=self._hub.watch.open_alerts(),
                pending=sum(len(inbox.assembler) for inbox in self._inboxes),
                sampling_ceiling=self._pipeline.sampler.ceiling,
                buffer_fullness=max(inbox.assembler.fullness for inbox in self._inboxes),
                store_bytes=self._hub.store_bytes,
                kafka_lag=self._kafka.status().lag if self._kafka else None,
                last_round=0.0 if self.engine.problem else time.time(),
            )

    def _live(self) -> Live:
        kafka = self._kafka.status() if self._kafka else None
        return Live(*self.addresses, self._pipeline.sampler.ceiling, self.engine.problem, kafka)
