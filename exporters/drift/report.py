"""What the watch can see at today's traffic."""

from msgspec import Struct


class Report(Struct):
    warming_up: bool

    def lines(self, every_slice: bool = False) -> list[str]:
        return ["Drift: warming up." if self.warming_up else "Drift: watching."]
