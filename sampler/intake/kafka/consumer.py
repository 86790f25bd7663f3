"""The thread that reads the topics."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata
from kafka.errors import KafkaError

from sampler.assembly.assembler import Assembler, AssemblySettings
from sampler.door import Door
from sampler.intake.kafka.client import TIMEOUT_MS, new_consumer
from sampler.intake.kafka.partition import Held, Partition
from sampler.intake.kafka.settings import KafkaSettings
from sampler.intake.kafka.status import KafkaStatus
from sampler.intake.losses import Losses
from sampler.intake.otlp import decode_unlabelled
from sampler.intake.refusals import Refusal
from sampler.step import encode_fragment

log = logging.getLogger(__name__)

_CHECK_SECONDS = 1
_LEAD_SECONDS = 5


class KafkaInbox:
    """Its clock is how far the slowest partition has been read, not the time of day.

    So a backlog, a lagging logs topic or a broker that is down never cuts a trace short.
    """

    def __init__(
        self, settings: KafkaSettings, assembly: AssemblySettings, door: Door, losses: Losses
    ) -> None:
        self._settings = settings
        self._assembly = assembly
        self._door = door
        self._losses = losses
        self.assembler: Assembler[Held] = Assembler(assembly)
        self._partitions: dict[Any, Partition] = {}
        self._now = 0.0
        self._problem: str | None = "not connected yet"
        self._next_bad_record_log = 0.0
        self._rebalanced = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="kafka", daemon=True)

    def now(self) -> float:
        return self._now

    def release(self, receipts: list[Held]) -> None:
        for held in receipts:
            held.open_traces -= 1

    def status(self) -> KafkaStatus:
        partitions = list(self._partitions.values())
        return KafkaStatus(self._problem, len(partitions), sum(each.lag for each in partitions))

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(2 * TIMEOUT_MS / 1000)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with new_consumer(self._settings) as consumer:
                    self._consume(consumer)
            except Exception as error:
                self._report(error)
                self._stopping.wait(3)

    def _consume(self, consumer: Any) -> None:
        consumer.subscribe(self._settings.topics, listener=_Listener(self._rebalanced))
        self._rebalanced.set()
        next_check = 0.0
        while not self._stopping.is_set():
            polled = consumer.poll(timeout_ms=500, max_records=200)
            if self._rebalanced.is_set():
                self._start_over(consumer, polled)
                continue
            for topic_partition, records in polled.items():
                for record in records:
                    self._take(self._partitions[topic_partition], record)
            if time.monotonic() >= next_check:
                try:
                    self._check(consumer)
                    self._commit(consumer)
                except KafkaError as error:
                    self._report(error)
                next_check = time.monotonic() + _CHECK_SECONDS
            self._pace(consumer)
        with suppress(KafkaError):
            self._commit(consumer)

    def _start_over(self, consumer: Any, polled: dict[Any, list[Any]]) -> None:
        """Drop every open trace, and read again whatever is not finished and is still ours."""
        self._rebalanced.clear()
        resume = {key: records[0].offset for key, records in polled.items()}
        for key, partition in self._partitions.items():
            if (offset := partition.safe_offset()) is not None:
                resume[key] = min(offset, resume.get(key, offset))
        self.assembler, self._now = Assembler(self._assembly), 0.0
        self._partitions = {key: Partition(0.0) for key in consumer.assignment()}
        for key in self._partitions.keys() & resume.keys():
            consumer.seek(
                key, max(resume[key], consumer.committed(key, timeout_ms=TIMEOUT_MS) or 0)
            )

    def _take(self, partition: Partition, record: Any) -> None:
        try:
            admitted = self._door.admit(decode_unlabelled(record.value or b""))
        except Refusal as refusal:
            self._losses.add("Kafka records", {refusal.label: 1})
            if time.monotonic() >= self._next_bad_record_log:
                self._next_bad_record_log = time.monotonic() + 10
                where = f"{record.topic}[{record.partition}] at offset {record.offset}"
                log.warning("passed over a Kafka record, %s: %s", where, refusal)
            partition.hold(record.offset, 0)
            return
        self._losses.add("spans", admitted.rejected)
        arrived = max(partition.read_until, min(record.timestamp / 1000, time.time()))
        partition.read_until = arrived
        held = partition.hold(record.offset, len(admitted.fragments))
        pieces = [(each.trace_id, encode_fragment(each), held) for each in admitted.fragments]
        self.assembler.add(pieces, arrived)

    def _check(self, consumer: Any) -> None:
        """Ask the brokers where each partition ends. One that is read to its end is up to date."""
        asked = time.time()
        ends = consumer.end_offsets(list(self._partitions), timeout_ms=TIMEOUT_MS)
        for key, partition in self._partitions.items():
            if (position := consumer.position(key, timeout_ms=TIMEOUT_MS)) is not None:
                partition.reached(position)
                partition.lag = max(0, ends[key] - position)
                if not partition.lag:
                    partition.read_until = max(partition.read_until, asked)
        if self._problem and self._partitions:
            log.info("reading %d Kafka partitions", len(self._partitions))
        topics = ", ".join(self._settings.topics)
        self._problem = None if self._partitions else f"waiting for a partition of {topics}"

    def _commit(self, consumer: Any) -> None:
        offsets = {
            key: offset
            for key, partition in self._partitions.items()
            if (offset := partition.safe_offset()) not in (None, partition.committed)
        }
        if offsets:
            positions = {key: OffsetAndMetadata(offset) for key, offset in offsets.items()}
            consumer.commit(positions, timeout_ms=TIMEOUT_MS)
            for key, offset in offsets.items():
                self._partitions[key].committed = offset

    def _pace(self, consumer: Any) -> None:
        """Keep the partitions abreast of each other, and stop reading while the buffer is full."""
        slowest = min((each.read_until for each in self._partitions.values()), default=0.0)
        self._now = max(self._now, slowest)
        full = self.assembler.fullness >= 1
        if full:  # only closing traces makes room, so the clock must not stand still
            self._now += 0.1
        for key in consumer.assignment() & self._partitions.keys():
            partition = self._partitions[key]
            ahead = partition.lag and partition.read_until > slowest + _LEAD_SECONDS
            (consumer.pause if full or ahead else consumer.resume)(key)

    def _report(self, error: Exception) -> None:
        problem = str(error) if isinstance(error, KafkaError | OSError) else type(error).__name__
        problem = f"cannot read from {', '.join(self._settings.brokers)}: {problem}"
        if problem != self._problem:
            log.warning("Kafka: %s; will keep trying", problem)
        self._problem = problem


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's I/O thread, where nothing may block."""

    def __init__(self, rebalanced: threading.Event) -> None:
        self._rebalanced = rebalanced

    def on_partitions_revoked(self, partitions: object) -> None:
        self._rebalanced.set()

    on_partitions_assigned = on_partitions_lost = on_partitions_revoked
