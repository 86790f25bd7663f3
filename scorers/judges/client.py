"""Calling one judge: within its budget, at its pace, and never twice for one answer."""

import hashlib
import logging
import os
import random
import re
import threading
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

import httpx
import msgspec
from msgspec.structs import replace

from sampler.errors import UserError
from sampler.interaction import Interaction, ModelCall
from scorers.judges import protocols
from scorers.judges.exhibit import Exhibit
from scorers.judges.marks import trace_headers
from scorers.judges.question import (
    NotAskedError,
    NoVerdictError,
    Opinion,
    Question,
    Reply,
    RestingError,
)
from scorers.judges.replies import UNREADABLE
from scorers.judges.settings import JudgeSettings
from scorers.operational.cost import Cost, CostSettings

log = logging.getLogger(__name__)

BUDGET_SPENT = "the judge's daily budget is spent"
TOO_LONG = "the text is over the judge's max_chars"
ERASED = "erased"

_MAX_REPLY_BYTES = 4 << 20
_MAX_NOTE_CHARS = 2000
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.5, 8, 120
_MANY_FAILURES, _PATIENCE_SECONDS, _LONGEST_REST = 8, 15, 300
_LONGEST_ASKED_REST = 3600
_TEMPLATE_TOKENS = 500
"""Room for what a server adds to a prompt."""
_ABOUT_LENGTH = re.compile(r"too (?:large|long)|context.(?:length|window|size)")
"""Such a complaint may name a field, but does not refuse it."""
_HINTS = {
    401: "; check its API key",
    403: "; check its API key",
    404: "; check its url, api and model",
}


class Books(Protocol):
    """Where spending and opinions are kept. Any thread may call it."""

    def reserve(self, judge: str, limits: JudgeSettings, dollars: float) -> int | None:
        """Book a call before it is made. Returns the day, or None if it is over a limit."""

    def settle(self, judge: str, day: int, calls: int, dollars: float) -> None:
        """Correct a booking by these amounts."""

    def recall(self, key: bytes) -> Opinion | None: ...

    def remember(self, key: bytes, opinion: Opinion, about: Exhibit | None) -> None: ...


class _Answer(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


class _CallError(NoVerdictError):
    def __init__(self, reason: str, retry: bool, pause: float | None = None) -> None:
        super().__init__(reason)
        self.retry, self.pause = retry, pause


class Judge:
    """Any number of threads may ask."""

    def __init__(
        self, name: str, settings: JudgeSettings, books: Books, redact: Callable[[str], str]
    ) -> None:
        self.name, self.settings = name, settings
        self.problem: str | None = None
        """Why the last call failed."""
        self._books, self._redact = books, redact
        self._key = _api_key(name, settings)
        speaks = protocols.Anthropic if settings.is_anthropic else protocols.OpenAI
        self._protocol = speaks(settings)
        self._http = _connect(name, settings, self._protocol.headers(self._key))
        self._cost = Cost(CostSettings(prices={"*": settings.price} if settings.price else {}))
        self._slots = threading.Semaphore(settings.concurrency)
        self._lock = threading.Lock()
        self._asking: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        self._closing = threading.Event()
        self._paused_until = self._resting_until = self._failing_since = 0.0
        self._failures = 0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def ask(self, question: Question, about: Exhibit, run: str = "") -> Opinion:
        """A question is asked once for each `run`. Raises NoVerdictError."""
        if len(question.task) + len(question.data) > self.settings.max_chars:
            raise NotAskedError(TOO_LONG)
        key = self._key_of(question, "" if question.general else run)
        with self._lock:
            alone = self._asking.setdefault(key, threading.Lock())
        with alone:
            if (opinion := self._books.recall(key)) is None:
                with self._slots:
                    reply = self._persist(question, about.erased)
                opinion = question.read(replace(reply, prompt=question.data))
                opinion.notes = list(map(self._cleaned, opinion.notes))
                self._books.remember(key, opinion, None if question.general else about)
            return opinion

    def dollars(self, usage: ModelCall) -> float | None:
        """None if the model has no price, or the usage is not known."""
        call = replace(usage, model=self.settings.model)
        return self._cost.score(Interaction("", time.time(), calls=[call])).value

    def close(self) -> None:
        self._closing.set()
        self._http.close()

    def _key_of(self, question: Question, run: str) -> bytes:
        asked = question.task, question.data, question.logprobs, question.sample, run
        of = self.settings.url, self.settings.model, self.settings.temperature
        return hashlib.sha256(repr((asked, of)).encode()).digest()

    def _cleaned(self, note: str) -> str:
        note = note[: 4 * _MAX_NOTE_CHARS].encode(errors="replace").decode()
        note = note.replace(self._key, "[SECRET]") if self._key else note
        return self._redact(note)[:_MAX_NOTE_CHARS]

    def _persist(self, question: Question, erased: threading.Event) -> Reply:
        tries = 0
        while True:
            self._wait(self._paused_until - time.monotonic())
            if erased.is_set():
                raise NotAskedError(ERASED)
            request = self._protocol.request(question)
            try:
                return self._call(request)
            except _CallError as failure:
                if (
                    self._protocol.request(question) != request
                    and tries < 3 + self.settings.retries
                ):
                    tries += 1
                    continue  # it gave way, and now asks for less
                pause = failure.pause or 0
                if failure.retry and pause <= _LONGEST_RETRY_AFTER:
                    self._paused_until = max(self._paused_until, time.monotonic() + pause)
                    if tries < self.settings.retries:
                        backoff = min(_FIRST_PAUSE * 2**tries, _LONGEST_PAUSE)
                        self._wait(backoff * random.uniform(0.75, 1) * (failure.pause is None))
                        tries += 1
                        continue
                self._failed(str(failure), pause)
                raise

    def _wait(self, seconds: float) -> None:
        if self.is_resting or self._closing.wait(max(seconds, 0)):
            raise RestingError(self.problem or "the judge was stopped")

    def _call(self, request: protocols.Body) -> Reply:
        body = msgspec.json.encode(request)
        # No token is shorter than a byte, so a call cannot cost more than this.
        tokens = len(body) + _TEMPLATE_TOKENS
        at_most = ModelCall(input_tokens=tokens, output_tokens=self.settings.max_tokens)
        booked = self.dollars(at_most) or 0.0
        day = self._books.reserve(self.name, self.settings, booked)
        if day is None:
            raise NotAskedError(BUDGET_SPENT)
        try:
            answer = self._post(body)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            self._books.settle(self.name, day, -1, -booked)
            raise _CallError("the judge cannot be reached", retry=True) from None
        except httpx.TimeoutException:  # it may be billed, so the booking stands
            raise _CallError("the judge timed out", retry=True) from None
        except httpx.HTTPError:
            raise _CallError("the connection to the judge broke", retry=True) from None
        if not httpx.codes.is_success(answer.status):
            if answer.status not in (408, 502, 504):  # a gateway gave up, and the model went on
                self._books.settle(self.name, day, 0, -booked)
            raise self._refusal(request, answer)
        try:
            reply, usage, fault = self._protocol.response(answer.body)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise _CallError(UNREADABLE, retry=False) from None
        if (usage.input_tokens or 0) > 0 and (usage.output_tokens or 0) > 0:
            self._books.settle(self.name, day, 0, (self.dollars(usage) or 0.0) - booked)
        self._failures, self.problem = 0, None
        if fault:
            raise NoVerdictError(fault)
        return reply

    def _post(self, body: bytes) -> _Answer:
        """httpx limits each wait, which a reply that trickles in would never exceed."""
        deadline, content = time.monotonic() + self.settings.timeout_seconds, bytearray()
        url = self._protocol.url
        with self._http.stream("POST", url, content=body, headers=trace_headers()) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the deadline has passed")
                if len(content) > _MAX_REPLY_BYTES:
                    raise _CallError(UNREADABLE, retry=False)
        return _Answer(response.status_code, response.headers, bytes(content))

    def _refusal(self, request: protocols.Body, answer: _Answer) -> _CallError:
        status, complaint = answer.status, answer.body.decode(errors="replace").lower()
        if "insufficient_quota" in complaint:
            return _CallError("the judge's account is out of quota", retry=False)
        if status in (400, 403, 422) and not _ABOUT_LENGTH.search(complaint):
            self._protocol.give_way(request, complaint)
        usually = status in (408, 409, 429) or status >= 500
        advice = answer.headers.get("x-should-retry")
        return _CallError(
            f"the judge answered with status {status}{_HINTS.get(status, '')}",
            retry=advice == "true" or (usually and advice != "false"),
            pause=_asked_pause(answer.headers),
        )

    def _failed(self, reason: str, asked_pause: float) -> None:
        """A judge that keeps failing is asked slowly, then rested for as long as it failed."""
        with self._lock:
            if reason != self.problem:
                log.warning("judge %s: %s", self.name, reason)
            now = time.monotonic()
            self._failing_since = self._failing_since if self._failures else now
            self.problem, self._failures = reason, self._failures + 1
            if asked_pause > _LONGEST_RETRY_AFTER:
                self._resting_until = now + min(asked_pause, _LONGEST_ASKED_REST)
            elif self._failures >= _MANY_FAILURES:
                self._paused_until = max(self._paused_until, now + 2 * _FIRST_PAUSE)
                if (outage := now - self._failing_since) >= _PATIENCE_SECONDS:
                    self._resting_until = now + min(outage, _LONGEST_REST)


def _connect(name: str, settings: JudgeSettings, headers: dict[str, str]) -> httpx.Client:
    try:
        return httpx.Client(
            headers=headers | {"content-type": "application/json"},
            timeout=settings.timeout_seconds,
            verify=not settings.url.startswith("http:"),  # certificates are slow to load
            trust_env=settings.host not in ("127.0.0.1", "::1", "localhost"),
        )
    except (OSError, ValueError, ImportError, httpx.InvalidURL):  # it may quote a password
        raise UserError(
            f"judges.{name}: SSL_CERT_FILE names no certificates, or HTTP_PROXY, HTTPS_PROXY or "
            "ALL_PROXY no HTTP proxy"
        ) from None


def _api_key(name: str, settings: JudgeSettings) -> str | None:
    if settings.api_key_env is None:
        return None
    key = os.environ.get(settings.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        state = "does not hold one line of ASCII" if key else "is not set"
        # Some keys would pass for a variable's name, though not in upper case.
        shown = settings.api_key_env if settings.api_key_env.isupper() else "the variable"
        raise UserError(f"judges.{name}.api_key_env: {shown} {state}")
    return key


def _asked_pause(headers: httpx.Headers) -> float | None:
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif date := parsedate_tz(headers.get("retry-after", "")):
            seconds = mktime_tz(date) - time.time()
        else:
            seconds = float(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return seconds if seconds >= 0 else None
