"""Makes a raw Step safe to keep: redacted, bounded in size, and free of odd characters."""

import logging
import re
from functools import lru_cache
from hashlib import blake2b

from sampler.interaction import ToolCall
from sampler.redaction import Redactor
from sampler.step import Content, Step
from sampler.texts import rewrite_content

log = logging.getLogger(__name__)

MAX_STEP_CHARS = 1_000_000
MAX_MESSAGES = 400
_HEX_ID = re.compile(r"[0-9A-Fa-f]{32}")
_MAX_LABEL_CHARS = 100
_MAX_ERROR_CHARS = 500
_REMEMBERED_CHARS = 4_000_000
# Text is redacted this far beyond a cut, so that a value on the cut is still recognised.
_MARGIN = 4096


class Scrubber:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self.pseudonym = redactor.pseudonym
        self._label = lru_cache(maxsize=8192)(self._redact_label)
        # Libraries copy one text into several spans, and each turn repeats the whole history.
        self._remembered: dict[str, tuple[str, set[int]]] = {}
        self._remembered_chars = 0

    def scrub(self, step: Step) -> int:
        """Return how many characters of text are kept. What cannot be redacted is dropped."""
        if step.session_id:
            step.session_id = self.pseudonym("SESSION", step.session_id)
        if step.user_id:
            step.user_id = self.pseudonym("USER", step.user_id)
        if step.slices:
            step.slices = self.labels(step.slices)
        if call := step.call:
            usage, label = call.usage, self.label
            usage.model = usage.model and label(usage.model)
            usage.provider = usage.provider and label(usage.provider)
            call.requested_model = call.requested_model and label(call.requested_model)
            call.finish_reason = call.finish_reason and label(call.finish_reason)
            call.scope = label(call.scope)
        try:
            if step.error:
                step.error = self._text(step.error, _MAX_ERROR_CHARS)[0]
            if step.content:
                return self._scrub_content(step.content)
        except Exception as error:
            log.error("redaction failed with %s; the text was dropped", type(error).__name__)
            step.error = step.error and ""
            step.content = Content(lost=True)
        return 0

    def labels(self, values: dict[str, str]) -> dict[str, str]:
        return {name: self.label(value) for name, value in values.items()}

    def trace_id(self, given: str) -> str:
        """As it is stored. A flat row's may be any text."""
        return given.lower() if _HEX_ID.fullmatch(given) else self.label(given)

    def label(self, value: str) -> str:
        return self._label(value[: _MAX_LABEL_CHARS * 4])

    def _redact_label(self, value: str) -> str:
        printable = "".join(char if char.isprintable() else "\ufffd" for char in value)
        try:
            return self._redactor.redact_label(printable)[:_MAX_LABEL_CHARS]
        except Exception:
            return "[DROPPED]"

    def _scrub_content(self, content: Content) -> int:
        if len(content.prompt) > MAX_MESSAGES:
            del content.prompt[1 : -MAX_MESSAGES + 1]
        budget = MAX_STEP_CHARS

        def redact(raw: str) -> str:
            nonlocal budget
            room = max(0, min(budget, MAX_STEP_CHARS // 2))
            if len(raw) > room:
                is_answer = content.reply and raw is content.reply.text
                content.cut.add("output" if is_answer else "context")
            text, learned = self._text(raw, room) if room else ("", set())
            budget -= len(text)
            content.learned |= learned
            return text

        rewrite_content(content, redact)
        for message in filter(None, (*content.prompt, content.reply)):
            for tool in message.tool_calls:
                self._scrub_names(tool)
        if content.tool:
            self._scrub_names(content.tool)
        return MAX_STEP_CHARS - budget

    def _scrub_names(self, tool: ToolCall) -> None:
        tool.name = self.label(tool.name)
        tool.id = tool.id and blake2b(tool.id.encode(), digest_size=6).hexdigest()

    def _text(self, raw: str, room: int) -> tuple[str, set[int]]:
        cut = len(raw) > room
        raw = raw[: room + _MARGIN]
        known = self._remembered.get(raw)
        if known is None:
            learned: set[int] = set()
            known = self._redactor.redact(raw.replace("\0", "\ufffd"), learned), learned
            self._remembered_chars += len(raw) + 200
            if self._remembered_chars > _REMEMBERED_CHARS:
                self._remembered, self._remembered_chars = {}, 0
            self._remembered[raw] = known
        return (known[0][:room], known[1]) if cut else known
