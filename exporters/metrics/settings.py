"""The `metrics:` section of the config."""

from pydantic import Field

from sampler.settings import Settings


class MetricsSettings(Settings):
    max_values: int = Field(default=200, ge=1)
    """Values of each dimension in metrics and hourly totals. The rest are pooled as `other`."""
