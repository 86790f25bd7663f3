"""A Step: the little that is kept of one span."""

from enum import IntEnum

from msgspec import Struct, msgpack

from sampler.interaction import Document, Message, ModelCall, ToolCall

MAX_SPANS_PER_TRACE = 10_000
MAX_CHARS_PER_TRACE = 5_000_000


class Kind(IntEnum):
    PLAIN = 0
    """In no LLM vocabulary: an HTTP or database span."""
    CHAIN = 1
    MODEL = 2
    RETRIEVAL = 3
    TOOL = 4
    LOG = 5
    """A log record with messages of the call that is its parent."""


class Content(Struct, omit_defaults=True, gc=False):
    """A step's text. Only sampled traces have it."""

    prompt: list[Message] = []
    reply: Message | None = None
    documents: list[Document] | None = None
    """Empty if retrieval found nothing, None if the span does not say what it found."""
    tool: ToolCall | None = None
    question: str | None = None
    """What the app was asked, where a root or retriever span gives it as plain text."""
    answer: str | None = None
    finish_reason: str | None = None
    """Of a reply that only passed through this step."""
    cut: set[str] = set()
    faults: dict[str, str] = {}
    learned: set[int] = set()
    """The redactor's keyed hashes of what it found here."""
    lost: bool = False
    """Reading or redacting it failed."""


class Call(Struct, omit_defaults=True, gc=False):
    """What a step says about a model call, text aside."""

    usage: ModelCall
    scope: str = ""
    requested_model: str | None = None
    response_id: bytes | None = None
    """A digest: it only has to match its twin's."""
    finish_reason: str | None = None
    first_chunk_seconds: float | None = None
    seconds: float | None = None
    """Given outright, by a flat row."""
    failed_attempts: int = 0
    may_echo: bool = False


class Step(Struct, omit_defaults=True, gc=False):
    id: bytes
    parent: bytes
    kind: Kind
    start: int
    end: int
    remote_parent: bool = False
    error: str | None = None
    """Set if it failed, to a message that may be empty."""
    session_id: str | None = None
    user_id: str | None = None
    slices: dict[str, str] | None = None
    internal: bool = False
    """Made by sidescore's own judges or replays."""
    call: Call | None = None
    content: Content | None = None


class Fragment(Struct, gc=False):
    """The redacted steps of one trace that came in one request."""

    trace_id: str
    ceiling: float
    """The steps have their text if the trace's draw is under this."""
    steps: list[Step]
    chars: int = 0
    """Of their text."""


encode_fragment = msgpack.Encoder().encode
decode_fragment = msgpack.Decoder(Fragment).decode
