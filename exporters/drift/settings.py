"""The `drift:` section of the config."""

from pydantic import Field

from sampler.settings import Settings


class DriftSettings(Settings):
    false_pages_per_month: float = Field(default=1.0, gt=0, le=1000)
    """How many false pages in 30 days you accept, over all slices and scorers together."""
