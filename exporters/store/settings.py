"""The `store:` section of the config."""

from pydantic import Field

from sampler.settings import Settings


class StoreSettings(Settings):
    keep_text: bool = True
    """`false` keeps only scores: no text outlives its trace's scoring, and no case is promoted."""
    text_days: float = Field(default=7, gt=0)
    """How long each interaction, with its text and scores, and each unreviewed case is kept."""
    rollup_days: float = Field(default=90, gt=0)
    """How long hourly totals by slice are kept."""
    max_mib: int = Field(default=4096, ge=100)
    """The store's size limit. Near it, the oldest interactions go early."""
