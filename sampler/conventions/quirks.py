"""Libraries that use the OpenTelemetry conventions, where they depart from them."""

from sampler.conventions.vocabulary import Quirk, Vocabulary

VOCABULARIES = (
    Vocabulary(
        scope="strands",
        fields={
            "failed": ["gen_ai.tool.status"],
            "first_chunk_ms": ["gen_ai.server.time_to_first_token"],
        },
    ),
    Vocabulary(scope="openlit", quirks=Quirk.BARE_FAILURES),
    Vocabulary(scope="openlit.instrumentation.anthropic", quirks=Quirk.CACHE_APART),
    Vocabulary(scope="gcp.vertex.agent", quirks=Quirk.REASONING_TWICE),
    Vocabulary(scope="com.anthropic.sdk", quirks=Quirk.ECHOES),
)
