"""What the spool and Kafka have in common: both keep a trace durable until it is released."""

from typing import Any, Protocol

from sampler.assembly.assembler import Assembler


class Inbox(Protocol):
    @property
    def assembler(self) -> Assembler[Any]: ...

    def now(self) -> float:
        """The moment up to which everything that arrived is in the assembler."""

    def release(self, receipts: list[Any]) -> None:
        """These are stored as results, and need not come again after a crash."""
