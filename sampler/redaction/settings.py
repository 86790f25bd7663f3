"""The `redaction:` section of the config."""

from pydantic import SecretStr

from sampler.settings import Settings


class RedactionSettings(Settings):
    secret: SecretStr | None = None
    """Keys the placeholders. Set it where several installations must agree on them."""
