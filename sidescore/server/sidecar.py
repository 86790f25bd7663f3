"""Everything that runs behind the ports, started and stopped as one."""

import threading
import time
from contextlib import ExitStack, closing

from exporters.events import EvaluationEvents
from exporters.metrics.health import Health
from exporters.webhook import Webhook
from sampler.errors import UserError
from sampler.intake.inbox import Inbox
from sampler.intake.kafka.consumer import KafkaInbox
from sampler.intake.losses import Losses
from sampler.intake.receiver import Receiver
from sampler.intake.spool import Spool
from scorers.settings import KINDS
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
        self._config = config
        kinds = {model: kind for kind, model in KINDS.items()}
        self._scorer_kinds = {name: kinds[type(s)] for name, s in config.scorers.active().items()}
        self.guard = Guard(config.server)
        self.addresses = config.server.http, config.server.grpc
        if owner := own_or_find_owner(folder, stack):
            raise UserError(f"a sidecar at {owner.url} is already using {folder.path}")
        self._pipeline = pipeline = stack.enter_context(
            closing(Pipeline(config, folder.secret(config)))
        )
        self._hub = hub = Hub(folder.store, config)
        stack.callback(hub.close)
        stack.callback(self._save)
        if config.events:
            hub.events = stack.enter_context(closing(EvaluationEvents(config.events)))
        if config.webhook:
            stack.enter_context(closing(hub.alerting.post_to(config.webhook)))
        versions = dict(pipeline.panel.versions)
        if hub.books and hub.judged_scorers:
            from sidescore.judging.live import Judging

            judging = Judging(config, hub, hub.books, pipeline.redactor)
            hub.judging = stack.enter_context(closing(judging))
            versions |= {name: docket.version for name, docket in judging.court.dockets.items()}
        hub.alerting.start(versions, time.time())
        self._spool = stack.enter_context(closing(Spool(folder.spool, config.assembly)))
        losses = Losses()
        self._kafka = config.kafka and KafkaInbox(
            config.kafka, config.assembly, pipeline.door, losses
        )
        self._inboxes: list[Inbox] = [self._spool, self._kafka] if self._kafka else [self._spool]
        self.engine = Engine(pipeline, hub, self._inboxes, losses)
        self.desk = Desk(hub, self._inboxes, lambda: pipeline.door.scrubber, self._live)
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

    def _save(self) -> None:
        self._hub.alerting.save(time.time())

    def _publish_health(self) -> None:
        hub, kafka = self._hub, self._kafka and self._kafka.status()
        with hub.lock:
            hub.metrics.health = Health(
                counts=hub.counts,
                alerts=hub.alerting.open_alerts(),
                scorers=self._scorer_kinds,
                pending=sum(len(inbox.assembler) for inbox in self._inboxes),
                sampling_ceiling=self._pipeline.sampler.ceiling,
                buffer_fullness=max(inbox.assembler.fullness for inbox in self._inboxes),
                store_bytes=hub.store_bytes,
                store_limit_bytes=self._config.store.max_mib << 20,
                kafka_lag=kafka.lag if kafka else None,
                kafka_failing=bool(kafka and kafka.problem),
                webhook=hub.alerting.webhook,
                events=hub.events,
                judging=hub.judging.report() if hub.judging else None,
                calibrations=dict(hub.alerting.calibrations),
                last_round=0.0 if self.engine.problem else time.time(),
            )

    def _live(self) -> Live:
        parts: dict[str, Engine | Receiver | Webhook | EvaluationEvents | None] = {
            "It cannot store scores": self.engine,
            "It cannot take traces": self.receiver,
            "Webhook": self._hub.alerting.webhook,
            "Evaluation events are dropped": self._hub.events,
        }
        problems = [
            f"{name}: {part.problem}" for name, part in parts.items() if part and part.problem
        ]
        problems += self._hub.judging.problems() if self._hub.judging else []
        kafka = self._kafka.status() if self._kafka else None
        return Live(*self.addresses, self._pipeline.sampler.ceiling, problems, kafka)
