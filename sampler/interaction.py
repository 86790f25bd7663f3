"""The Interaction: what one trace says about one request to the app."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct


class ToolCall(Struct, omit_defaults=True, gc=False):
    name: str
    arguments: str | None = None
    result: str | None = None
    error: str | None = None
    id: str | None = None


class Message(Struct, omit_defaults=True, gc=False):
    role: str
    """system, user, assistant or tool."""
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    """What an assistant message asks for, or the calls that a tool message gives results of."""


class Document(Struct, omit_defaults=True, gc=False):
    text: str
    id: str | None = None
    updated: float | None = None
    """When it was last changed, in seconds since the epoch."""


class ModelCall(Struct, omit_defaults=True, gc=False):
    """One call to a chat model. A count that the trace does not give is None, never zero."""

    model: str | None = None
    provider: str | None = None
    input_tokens: int | None = None
    """Includes cache reads and writes."""
    cached_input_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    """Includes reasoning."""
    reasoning_tokens: int | None = None
    failed: bool = False


class Gap(StrEnum):
    """Why an Interaction has no answer to score."""

    NOT_SAMPLED = "not sampled"
    NO_TEXT = "no message text in the trace"
    NO_ANSWER = "the trace records no answer"
    FAILED = "the request failed"
    CUT = "the SDK's limits on attributes cut the answer off"
    TOO_LARGE = "the trace is over the size limit"
    REDACTION_FAILED = "the text could not be read and redacted, so it was dropped"


class Interaction(Struct, omit_defaults=True):
    """All of its text is redacted."""

    trace_id: str
    time: float
    """When it began by the app's clock, in seconds since the epoch."""
    span_id: str | None = None
    """The span of the call that gave the answer."""
    slices: dict[str, str] = {}
    """Dimension to value. A dimension that the trace does not give is absent."""
    session_id: str | None = None
    user_id: str | None = None

    model: str | None = None
    """The model that gave the answer."""
    calls: list[ModelCall] = []
    seconds: float | None = None
    first_chunk_seconds: float | None = None
    finish_reason: str | None = None
    """Of that call: stop, length, tool_calls, content_filter, or the provider's own word."""
    error: bool = False
    error_message: str | None = None

    weight: float = 1.0
    """1 / the probability that its text was sampled."""
    gap: Gap | None = None
    """Set exactly when `output` is None."""
    input: str | None = None
    output: str | None = None
    instructions: str | None = None
    """The system prompt, less any documents pasted in it."""
    history: list[Message] = []
    """The conversation before `input`."""
    documents: list[Document] = []
    """From retriever spans, or pasted in the prompt."""
    found_nothing: bool = False
    """Retrieval ran and returned no document. Otherwise no documents means none were recorded."""
    tools: list[ToolCall] = []
    cut: tuple[Literal["input", "output", "context"], ...] = ()
    """What a length limit cut short on the way here. That is not the app's fault."""
    faults: dict[str, str] = {}
    """What each RawCheck found, by its scorer's name."""

    @property
    def context(self) -> list[str]:
        """What the answer should rest on: documents, then tool results."""
        results = [tool.result for tool in self.tools if tool.result]
        return [document.text for document in self.documents] + results

    @property
    def sampled(self) -> bool:
        return self.gap is not Gap.NOT_SAMPLED


RawCheck = Callable[[Message, dict[str, Any]], str | None]
"""Looks at a model's reply before redaction, given the offered tools' JSON Schemas by name.

It returns what is wrong, or None. Only that verdict is kept, so it must quote no value.
"""
