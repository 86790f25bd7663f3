"""How reading is going. It stands apart so that asking does not load the client."""

from msgspec import Struct


class KafkaStatus(Struct):
    problem: str | None
    partitions: int
    lag: int
    """Records that are not read yet."""
