"""Making a kafka-python consumer, around the ways in which its constructor fails badly."""

import gc
import logging
from typing import Any

from kafka import KafkaConsumer

from sampler.intake.kafka.settings import KafkaSettings

TIMEOUT_MS = 5000


class _FirstCause(logging.Handler):
    """A wrong password or certificate is only logged. What is raised is always a timeout."""

    cause: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        errors = (each for each in record.args or () if isinstance(each, Exception))
        if record.funcName == "_do_bootstrap":
            self.cause = self.cause or next(errors, None)  # the last try is cut short


def new_consumer(settings: KafkaSettings) -> Any:
    """Raises ConnectionError with the cause."""
    clients, listener, logger = [], _FirstCause(), logging.getLogger("kafka")
    logger.propagate = False  # it logs each retry
    logger.handlers = [listener]

    def client(**config: Any) -> Any:
        clients.append(KafkaConsumer.DEFAULT_CONFIG["kafka_client"](**config))
        return clients[0]

    try:
        return KafkaConsumer(
            group_id=settings.group,
            client_id="sidescore",
            auto_offset_reset=settings.start,
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            isolation_level="read_committed",
            bootstrap_timeout_ms=TIMEOUT_MS,
            # Short, so that a restart after a crash and a new topic are both taken up soon.
            session_timeout_ms=15_000,
            metadata_max_age_ms=30_000,
            reconnect_backoff_max_ms=5000,
            fetch_max_bytes=8 << 20,
            metrics_enabled=False,
            kafka_client=client,
            **settings.client_options(),
        )
    except Exception as error:
        cause = str(listener.cause or error)
    # The constructor leaves its thread running, and its sockets in reference cycles.
    while clients:
        clients.pop().close()
    listener.cause = None
    gc.collect()
    # A broker often hangs up on a wrong password before its reason has been read.
    is_unreachable = "ECONNREFUSED" in cause or "DNS" in cause
    if "disconnected" in cause or (settings.sasl and not is_unreachable):
        cause += "; check kafka.sasl and kafka.tls"
    raise ConnectionError(cause)
