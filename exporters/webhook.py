"""Alerts, posted to a Slack-compatible webhook."""

import logging
import random
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx
import msgspec
from pydantic import SecretStr, field_validator

from exporters.drift.alert import Alert
from sampler.settings import Settings, check_url

log = logging.getLogger(__name__)

MAX_WAITING = 1000
_TIMEOUT_SECONDS = 10
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 120
_LONGEST_RETRY_AFTER_SECONDS = 3600
_CLOSING_SECONDS = 2
_MAX_CHARS = 3000  # of a Slack section
# These fault the message, which would hold up all behind it. Any other status faults the address.
_BAD_MESSAGE = (400, 413, 422)
# Slack's three escapes, then a zero-width space against other chats' @mentions and [links](...).
_INERT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u200b", "](": "]\u200b("}


class WebhookSettings(Settings):
    url: SecretStr
    """Where alerts and their resolutions are posted. It is a secret, and is never shown."""
    information: bool = True
    """Also post what should wake nobody: shifts in traffic and topics, and the daily digest."""

    @field_validator("url")
    @classmethod
    def _is_url(cls, url: SecretStr) -> SecretStr:
        check_url(url.get_secret_value())
        return url


class Webhook:
    """Posts from a thread of its own, in order, and at least once. Any thread may call it."""

    def __init__(self, settings: WebhookSettings, undelivered: Sequence[Alert] = ()) -> None:
        self.problem: str | None = None
        """Why the last post failed."""
        self.dropped = 0
        self._settings = settings
        self._waiting: list[Alert] = []
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._closed = False
        self.notify(undelivered)
        self._thread = threading.Thread(target=self._work, name="webhook", daemon=True)
        self._thread.start()

    def notify(self, changes: Sequence[Alert]) -> None:
        with self._changed:
            self._waiting += filter(self._is_wanted, changes)
            if (excess := len(self._waiting) - MAX_WAITING) > 0:
                self._shed(excess)
            self._changed.notify()

    def undelivered(self) -> list[Alert]:
        """Oldest first, with the one that is being posted."""
        with self._changed:
            return list(self._waiting)

    def close(self) -> None:
        """A receiver that works gets a moment to take the rest."""
        with self._changed:
            self._closing.set()
            self._changed.notify()
        self._thread.join(_CLOSING_SECONDS)
        self._closed = True

    def _is_wanted(self, alert: Alert) -> bool:
        """The parts of a problem that has paged would only be more messages about it."""
        is_news = alert.state == "firing" and not alert.part_of
        return alert.page or (self._settings.information and is_news)

    def _shed(self, excess: int) -> None:
        """Information goes first, then problems that are over, then the oldest."""
        over = {alert.id for alert in self._waiting if alert.state == "resolved"}
        ranked = sorted(enumerate(self._waiting), key=lambda e: (e[1].page, e[1].id not in over))
        self._waiting = [alert for _, alert in sorted(ranked[excess:])]
        self.dropped += excess

    def _work(self) -> None:
        backoff = _FIRST_PAUSE_SECONDS
        while alert := self._next():
            asked_pause = self._post(alert)
            if asked_pause is None:
                backoff = _FIRST_PAUSE_SECONDS
                with self._changed:
                    self._waiting = [each for each in self._waiting if each is not alert]
            elif self._closing.wait(max(asked_pause, backoff * random.uniform(0.75, 1))):
                return
            else:
                backoff = min(2 * backoff, _LONGEST_PAUSE_SECONDS)

    def _next(self) -> Alert | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closing.is_set())
            return self._waiting[0] if self._waiting and not self._closed else None

    def _post(self, alert: Alert) -> float | None:
        """None once the alert is done with. Otherwise the seconds that the receiver asks for."""
        url = self._settings.url.get_secret_value()
        try:
            # Streamed, so that a reply of any size costs nothing.
            with httpx.stream("POST", url, json=message(alert), timeout=_TIMEOUT_SECONDS) as reply:
                status, retry_after = reply.status_code, reply.headers.get("retry-after", "")
        except Exception as error:  # its message could quote the URL
            self._report(f"it cannot be reached ({type(error).__name__}); trying again")
            return 0
        if httpx.codes.is_success(status):
            self._report(None)
        elif status in _BAD_MESSAGE:
            self.dropped += 1
            self._report(f"it refused alert {alert.id} with status {status}")
        else:
            hint = "trying again" if status == 429 or status >= 500 else "check webhook.url"
            self._report(f"it answers with status {status}; {hint}")
            return min(_seconds_until(retry_after), _LONGEST_RETRY_AFTER_SECONDS)
        return None

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            level = logging.WARNING if problem else logging.INFO
            log.log(level, "webhook: %s", problem or "it works again")
        self.problem = problem


def message(alert: Alert) -> dict[str, Any]:
    """Slack shows `blocks`, other chats show `text`, and programs read `alert`."""
    shown = _describe(alert)[:_MAX_CHARS]
    text = shown
    for mark, inert in _INERT.items():
        text = text.replace(mark, inert)
    plain = {"type": "plain_text", "text": shown, "emoji": False}
    return {
        "text": text,
        "blocks": [{"type": "section", "text": plain}],
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "alert": msgspec.to_builtins(alert),
    }


def _describe(alert: Alert) -> str:
    if not alert.page:
        return f"sidescore, for information: {alert.summary}"
    if alert.state == "resolved":
        return f"sidescore alert {alert.id} is closed. {alert.summary}"
    began = datetime.fromtimestamp(alert.began, UTC)
    lines = [f"sidescore ALERT {alert.id}: {alert.summary}", f"Began: {began:%Y-%m-%d %H:%M} UTC"]
    if alert.examples:
        lines.append(f"Example traces: {', '.join(alert.examples)}")
    return "\n".join(lines)


def _seconds_until(retry_after: str) -> float:
    """The header holds seconds or a date."""
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else int(retry_after)
    except (ValueError, OverflowError):
        return 0
