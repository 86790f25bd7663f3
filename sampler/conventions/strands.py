"""Strands Agents, where it departs from the OpenTelemetry conventions."""

from sampler.conventions.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    scope="strands",
    fields={
        "failed": ["gen_ai.tool.status"],
        "first_chunk_ms": ["gen_ai.server.time_to_first_token"],
    },
)
