"""Which traces keep their text, and with what probability."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from sampler.settings import Settings

Rate = Annotated[float, Field(ge=0, le=1)]

_LOWEST_CEILING = 0.01
_BURST_SECONDS = 60
_SHEDDING_FROM = 0.5


class SamplingSettings(Settings):
    rate: Literal["auto"] | Rate = "auto"
    """The share of traces whose text is scored. `auto` is all of them, within `cpu_budget`."""
    slices: dict[str, dict[str, Rate]] = {}
    """Rates by slice, such as `{tenant: {acme: 1}}`. Where several match, the highest holds."""
    cpu_budget: float = Field(default=0.5, gt=0)
    """The cores that `auto` may use, averaged over about a minute."""

    @field_validator("rate", mode="wrap")
    @classmethod
    def _one_message(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError("should be auto or a number from 0 to 1") from None


def draw(trace_id: str) -> float:
    """Hashed, because the app's own ratio sampler has already selected on the id's bits."""
    return int.from_bytes(blake2b(trace_id.encode(), digest_size=6).digest()) / (1 << 48)


class Sampler:
    """Slice values come last, so the door keeps text under a ceiling that covers every slice."""

    def __init__(self, settings: SamplingSettings) -> None:
        self._settings = settings
        self._rate = 1.0 if settings.rate == "auto" else settings.rate
        slice_rates = [rate for rates in settings.slices.values() for rate in rates.values()]
        self._highest = max([self._rate, *slice_rates])
        self._affordable = 1.0
        self._savings = self._most_savings = settings.cpu_budget * _BURST_SECONDS
        self.ceiling = self._highest

    def probability(self, ceiling: float, slices: Mapping[str, str]) -> float:
        if not self._settings.slices:
            return min(ceiling, self._rate)
        rates = [
            rates[slices[dimension]]
            for dimension, rates in self._settings.slices.items()
            if slices.get(dimension) in rates
        ]
        return min(ceiling, max(rates, default=self._rate))

    def adapt(self, seconds: float, cpu_seconds: float, fullness: float) -> None:
        """Follow the load: the CPU used in the last `seconds`, and how full the buffer is."""
        if self._settings.rate == "auto":
            self._spend(seconds, cpu_seconds)
        room = min(1.0, (1 - fullness) / (1 - _SHEDDING_FROM))
        self.ceiling = self._highest * max(_LOWEST_CEILING, min(self._affordable, room))

    def _spend(self, seconds: float, cpu_seconds: float) -> None:
        """Unused budget is saved up for bursts. As it runs out, the ceiling steers to it."""
        allowed = self._settings.cpu_budget * seconds
        self._savings = min(self._most_savings, max(0.0, self._savings + allowed - cpu_seconds))
        if self._savings > self._most_savings / 4 and self._affordable == 1:
            return
        # Slowly, since the cost of a kept trace is partly paid when it closes, 10 s later.
        headroom = min(2.0, allowed / max(cpu_seconds, 1e-6))
        steered = self._affordable * headroom ** min(1.0, seconds / 15)
        self._affordable = min(1.0, max(_LOWEST_CEILING, steered))
