"""The `drift:` section of the config."""

from pydantic import Field

from sampler.settings import Settings


class Floor(Settings):
    scorer: str
    """The scorer whose pass rate must hold."""
    min_pass_rate: float = Field(gt=0, lt=1)
    """The lowest acceptable share of passes, such as 0.9."""
    slice: dict[str, str] = {}
    """Where it applies, such as {route: billing}. Empty means all traffic."""


class DriftSettings(Settings):
    false_pages_per_month: float = Field(default=1.0, gt=0, le=1000)
    """How many false pages in 30 days you accept, over all slices and scorers together."""
    release_dimensions: tuple[str, ...] = ("model", "version", "prompt")
    """Dimensions whose new values must do as well as the ones before them."""
    events_per_session: int = Field(default=2, ge=0)
    """How many of one session's traces count in an hour. 0 counts them all."""
    resolve_after_seconds: float = Field(default=600, ge=0)
    """How long a recovery must hold before its alert resolves."""
    max_values: int = Field(default=1000, ge=1, le=10_000)
    """How many values of one dimension are watched singly. The rest are pooled."""
    floors: tuple[Floor, ...] = ()
    """Fixed pass rates to page on, whatever the baseline is."""
    max_silence_seconds: float | None = Field(default=None, gt=0)
    """Page when no trace comes for this long. By default the app's quiet hours are learned."""
    digest_below: int = Field(default=2000, ge=0)
    """Send a daily digest for days with fewer traces than this. 0 sends none."""
    topics: int = Field(default=0, ge=0, le=200)
    """Find up to this many topics in the inputs, and watch each as a slice. 0 finds none."""
