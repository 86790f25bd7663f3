"""The `golden:` section of the config."""

from pydantic import Field

from sampler.settings import Settings


class GoldenSettings(Settings):
    scorers: list[str] = ["faithfulness", "tone", "format"]
    """A failure by one of these, or by default a judge, makes a candidate. A refusal does not."""
    daily_limit: int = Field(default=25, ge=0)
    """Candidates kept from each day, the most certain first. 0 turns promotion off."""
