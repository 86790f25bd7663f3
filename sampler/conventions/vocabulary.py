"""How a library's attributes are declared.

A source is an attribute's name, with three extensions:

    llm.input_messages.N        the list that is spread over the attributes under this prefix
    llm.*.usage                 whichever attribute matches
    output.value#a.0.b|c        paths into the JSON that the attribute holds, to try in turn
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Literal

from sampler.step import Kind

Field = Literal[
    # Of any span
    "session_id",
    "user_id",
    "internal",
    "failed",
    "error_message",
    "context",
    "relayed_finish_reason",  # of a model's reply that passes through a later span
    # A model call's messages, a tool's arguments and result, a retriever's query and documents
    "input",
    "output",
    "answer",  # the output, where it is never anything but the text itself
    "tool_name",
    "tool_call_id",
    # Of a model call
    "instructions",
    "tool_definitions",
    "model",
    "requested_model",
    "provider",
    "response_id",
    "finish_reason",
    "streamed",
    "first_chunk_seconds",
    "first_chunk_ms",
    "first_chunk_time",
    "usage",  # an object with any of the counts below, in any provider's spelling
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "cache_write_tokens",
    "reasoning_tokens",
    "total_tokens",
]


class Quirk(Flag):
    NONE = 0
    OMITS_EMPTY_LISTS = auto()
    """A retriever span with a query and no documents found nothing."""
    CACHE_APART = auto()
    """Input tokens leave the cached ones out."""
    REASONING_TWICE = auto()
    """Output tokens hold reasoning twice, for models named with their provider in front."""
    BARE_FAILURES = auto()
    """A failed call may have no attributes at all, only its conventional name."""
    ECHOES = auto()
    """It may report a call alone, beside another library's trace of the same call."""


@dataclass(frozen=True)
class Vocabulary:
    fields: Mapping[Field, Sequence[str]] = field(default_factory=dict)
    """Each field's sources, the best first."""
    kind_attribute: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """By the lower-cased value of `kind_attribute`, or "*" for any. Other values are chains."""
    not_calls: tuple[str, ...] = ()
    """Endings of the names of spans that are marked as model calls and are none."""
    first_chunk_event: str | None = None
    quirks: Quirk = Quirk.NONE
    scope: str = ""
    """Applies only to instrumentation scopes whose name holds this."""
