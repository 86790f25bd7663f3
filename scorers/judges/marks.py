"""How a judge's request is known again, if a gateway traces it back to the sidecar."""

import secrets

from sampler.conventions.otel import INTERNAL_ATTRIBUTE
from sampler.interaction import Interaction

SIGNATURE = "[~/~]"
"""It opens every system prompt, for a gateway that starts a trace of its own. Redaction could
take a word for a name."""
_TRACE_PREFIX = "51de5c0ee0a1"


def trace_headers() -> dict[str, str]:
    """An unsampled parent, which most tracers obey. The others keep its trace id."""
    ids = f"{_TRACE_PREFIX}{secrets.token_hex(10)}-{secrets.token_hex(8)}"
    return {"traceparent": f"00-{ids}-00", "baggage": f"{INTERNAL_ATTRIBUTE}=true"}


def is_judges_own(interaction: Interaction) -> bool:
    """The input is not looked at: the app's users could then hide from scoring."""
    instructions = interaction.instructions or ""
    return interaction.trace_id.startswith(_TRACE_PREFIX) or instructions.startswith(SIGNATURE)
