"""An entry of the `judges:` section of the config."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints, field_validator

from sampler.settings import Settings, check_url
from scorers.operational.cost import Price

JudgeName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_.-]{0,63}$")]


class JudgeSettings(Settings):
    """Each has a name of your choice, and these keys."""

    url: str
    """The API's base, such as `https://api.openai.com/v1` or `https://api.anthropic.com`."""
    model: str = Field(min_length=1)
    """The model. Pin a dated version, or its verdicts can move under you."""
    api: Literal["auto", "openai", "anthropic"] = "auto"
    """`auto` is `anthropic` for Anthropic's host or a URL that ends in /messages."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the API key."""
    max_calls_per_day: int = Field(default=1000, ge=0)
    """The hard limit on requests in a UTC day, retries included."""
    max_dollars_per_day: float = Field(default=5, ge=0)
    """The hard limit on US dollars in a UTC day. A model with no price has only that on calls."""
    price: Price | None = None
    """US dollars per million tokens, in place of the list price."""
    concurrency: int = Field(default=4, ge=1, le=64)
    """Requests at a time."""
    timeout_seconds: float = Field(default=60, gt=0)
    """For one request, from start to end."""
    retries: int = Field(default=2, ge=0, le=10)
    """More tries after a timeout, a lost connection, or status 408, 409, 429 or 5xx."""
    max_tokens: int = Field(default=2000, ge=1)
    """The limit on a reply, reasoning included."""
    max_tokens_field: Literal["auto", "max_tokens", "max_completion_tokens"] = "auto"
    """What the server calls that limit. `auto` is the latter for OpenAI, or where asked for."""
    max_chars: int = Field(60_000, ge=100)
    """A longer prompt is skipped, since a judge that saw part of the evidence would be wrong."""
    response_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    """How JSON is asked for. A server that refuses one is asked in the next way."""
    logprobs: bool = True
    """Whether `geval` asks for token probabilities. It stops if the server refuses."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Not sent by default, since many models refuse it."""

    @field_validator("url")
    @classmethod
    def _is_url(cls, url: str) -> str:
        check_url(url)
        if urlsplit(url).username is not None:
            raise ValueError("should hold no password: use api_key_env")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("should be the name of an environment variable, not the key")
        return name

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_anthropic(self) -> bool:
        if self.api != "auto":
            return self.api == "anthropic"
        path = urlsplit(self.url).path.rstrip("/")
        return self.host == "api.anthropic.com" or path.endswith("/messages")
