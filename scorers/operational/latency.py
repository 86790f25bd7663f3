"""How long the user waited."""

from typing import Literal

from pydantic import PositiveFloat

from sampler.interaction import Interaction
from scorers.score import Score
from scorers.scorer import ScorerSettings, TraceScorer


class LatencySettings(ScorerSettings):
    kind: Literal["latency"] = "latency"
    """The kind of scorer."""
    max_seconds: PositiveFloat | None = None
    """Fail an interaction that takes longer."""
    max_first_chunk_seconds: PositiveFloat | None = None
    """Fail a streamed answer whose first chunk takes longer."""

    def build(self, name: str) -> "Latency":
        return Latency(self)


class Latency(TraceScorer):
    def __init__(self, settings: LatencySettings) -> None:
        self._limit = settings.max_seconds
        self._chunk_limit = settings.max_first_chunk_seconds

    def score(self, interaction: Interaction) -> Score:
        seconds = interaction.seconds
        if seconds is None or seconds < 0:
            return Score("skipped", reason="no duration in the trace")
        if self._limit and seconds > self._limit:
            return Score("fail", seconds, f"took {seconds:.2f} s, over {self._limit:g} s")
        if self._chunk_limit and (wait := interaction.first_chunk_seconds or 0) > self._chunk_limit:
            reason = f"the first chunk took {wait:.2f} s, over {self._chunk_limit:g} s"
            return Score("fail", seconds, reason)
        return Score("pass", seconds)
