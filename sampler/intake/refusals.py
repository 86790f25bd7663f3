"""Why a request is turned away, and how OTLP says so."""

from typing import ClassVar


class Refusal(Exception):  # noqa: N818
    """The message goes to the sender, and quotes nothing from the request."""

    http: ClassVar[int]
    grpc: ClassVar[str]
    label: ClassVar[str]


class Undecodable(Refusal):
    http, grpc, label = 400, "INVALID_ARGUMENT", "undecodable"


class Unauthorized(Refusal):
    http, grpc, label = 401, "UNAUTHENTICATED", "unauthorized"


class TooLarge(Refusal):
    http, grpc, label = 413, "RESOURCE_EXHAUSTED", "too large"


class Unsupported(Refusal):
    http, grpc, label = 415, "UNIMPLEMENTED", "unsupported"


class Overloaded(Refusal):
    # Not 429, which older Python exporters do not retry.
    http, grpc, label = 503, "UNAVAILABLE", "overloaded"


class Stalled(Refusal):
    http, grpc, label = 503, "UNAVAILABLE", "stalled"


class Unwritable(Refusal):
    http, grpc, label = 503, "UNAVAILABLE", "unwritable"


MAX_SPANS_PER_REQUEST = 100_000


def check_span_count(count: int) -> None:
    if count > MAX_SPANS_PER_REQUEST:
        raise TooLarge(f"a request may hold at most {MAX_SPANS_PER_REQUEST:,} spans or log records")
