"""Scores, sent as OpenTelemetry `gen_ai.evaluation.result` events."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr, StringConstraints, field_validator

from sampler.conventions.otel import INTERNAL_ATTRIBUTE
from sampler.settings import ConfigPath, Settings, check_url
from scorers.score import Outcome, Score, Scored

log = logging.getLogger(__name__)

MAX_WAITING = 50_000
_BATCH = 512
_MAX_EXPLANATION_CHARS = 1000
_TIMEOUT_SECONDS = 30  # for one batch, with the exporter's retries
_CLOSING_SECONDS = 3

_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]


class EventsSettings(Settings):
    endpoint: str
    """An OTLP/HTTP receiver, such as `http://collector:4318`. With no path, /v1/logs is added."""
    headers: dict[_HeaderName, SecretStr] = {}
    """Sent with each request, such as `{authorization: Bearer KEY}`."""
    ca_file: ConfigPath | None = None
    """The certificate authority to trust, for a receiver with a private one."""
    outcomes: list[Outcome] = ["pass", "fail", "error"]
    """Which scores are sent."""
    exclude: list[str] = ["latency", "cost", "errors"]
    """Scorers to leave out. By default, those that tell what the trace itself shows."""

    @field_validator("endpoint")
    @classmethod
    def _with_path(cls, url: str) -> str:
        check_url(url)
        parts = urlsplit(url)
        return url if parts.path.strip("/") else parts._replace(path="/v1/logs").geturl()

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        values = {name: value.get_secret_value().strip() for name, value in headers.items()}
        for name, value in values.items():
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"{name} should be one line of ASCII")
        return {name: SecretStr(value) for name, value in values.items()}


class _Event(NamedTuple):
    """Not the interaction, whose text would wait in memory with it."""

    trace_id: str
    span_id: str | None
    time: float
    scorer: str
    score: Score


class EvaluationEvents:
    """Sends from a thread of its own. What cannot be sent is dropped and counted."""

    def __init__(self, settings: EventsSettings) -> None:
        self.problem: str | None = None
        """Why the last batch was dropped."""
        self.sent = self.dropped = 0
        self._outcomes, self._excluded = set(settings.outcomes), set(settings.exclude)
        self._waiting: deque[_Event] = deque()
        self._changed = threading.Condition()
        self._closing = False
        with _without_otel_variables():
            self._sender = _Sender(settings)
        self._thread = threading.Thread(target=self._work, name="events", daemon=True)
        self._thread.start()

    def emit(self, batch: Sequence[Scored]) -> None:
        now = time.time()
        events = [
            _Event(scored.interaction.trace_id, scored.interaction.span_id, now, name, score)
            for scored in batch
            for name, score in scored.scores.items()
            if name not in self._excluded and score.outcome in self._outcomes
        ]
        with self._changed:
            room = MAX_WAITING - len(self._waiting)
            self._waiting += events[:room]
            self.dropped += len(events[room:])
            self._changed.notify()

    def close(self) -> None:
        """A receiver that works gets a moment to take the rest."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(_CLOSING_SECONDS)
        with self._changed:
            self.dropped += len(self._waiting)
            self._waiting.clear()
        self._sender.close()

    def _work(self) -> None:
        while batch := self._next():
            taken = self._sender.send(batch)
            with self._changed:
                self.sent += len(batch) if taken else 0
                self.dropped += 0 if taken else len(batch)
            problem = None if taken else "the endpoint is unreachable or refuses them"
            if problem and not self.problem:
                log.warning("evaluation events are being dropped: %s", problem)
            self.problem = problem

    def _next(self) -> list[_Event]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closing)
            return [self._waiting.popleft() for _ in range(min(_BATCH, len(self._waiting)))]


class _Sender:
    """All use of the SDK, which is slow to import."""

    def __init__(self, settings: EventsSettings) -> None:
        import requests
        from opentelemetry.exporter.otlp.proto.http import Compression
        from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.util.instrumentation import InstrumentationScope

        # It logs each retry, with the URL. We report once.
        logging.getLogger(OTLPLogExporter.__module__).setLevel(logging.CRITICAL)
        self._resource = Resource({"service.name": "sidescore", INTERNAL_ATTRIBUTE: True})
        self._scope = InstrumentationScope("sidescore")
        session = requests.Session()
        session.hooks["response"].append(_refuse_redirect)
        self._exporter = OTLPLogExporter(
            settings.endpoint,
            certificate_file=str(settings.ca_file) if settings.ca_file else None,
            headers={name: value.get_secret_value() for name, value in settings.headers.items()},
            timeout=_TIMEOUT_SECONDS,
            compression=Compression.Gzip,
            session=session,
        )

    def send(self, batch: Sequence[_Event]) -> bool:
        from opentelemetry.logs import LogRecord, SeverityNumber
        from opentelemetry.sdk.logs import ReadableLogRecord
        from opentelemetry.sdk.logs.export import LogRecordExportResult
        from opentelemetry.trace import NonRecordingSpan, SpanContext, set_span_in_context

        records = []
        for event in batch:
            judged = SpanContext(int(event.trace_id, 16), int(event.span_id or "0", 16), True)
            passed = event.score.outcome in ("pass", "skipped")
            record = LogRecord(
                event_name="gen_ai.evaluation.result",
                timestamp=int(event.time * 1e9),
                context=set_span_in_context(NonRecordingSpan(judged)),
                severity_number=SeverityNumber.INFO if passed else SeverityNumber.WARN,
                attributes=_attributes(event.scorer, event.score),
            )
            records.append(ReadableLogRecord(record, self._resource, self._scope))
        return self._exporter.export(records) is LogRecordExportResult.SUCCESS

    def close(self) -> None:
        self._exporter.shutdown()


def _refuse_redirect(response: Any, **_: object) -> None:
    """The exporter neither follows a redirect nor counts it as a failure."""
    if 300 <= response.status_code < 400:
        raise ValueError("the endpoint redirects")


def _attributes(scorer: str, score: Score) -> dict[str, str | float]:
    verdict = "error.type" if score.outcome == "error" else "gen_ai.evaluation.score.label"
    attributes: dict[str, str | float] = {
        "gen_ai.evaluation.name": scorer,
        verdict: "scorer_error" if score.outcome == "error" else score.outcome,
        "sidescore.scorer.version": score.version,
        "sidescore.weight": float(score.weight),
    }
    if score.value is not None:
        attributes["gen_ai.evaluation.score.value"] = float(score.value)
    if score.reason:
        attributes["gen_ai.evaluation.explanation"] = score.reason[:_MAX_EXPLANATION_CHARS]
    return attributes


@contextmanager
def _without_otel_variables() -> Iterator[None]:
    """They are meant for the app, and the exporter has no switch against sending their keys."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OTEL_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
