"""LangSmith's OpenTelemetry export."""

from sampler.conventions.responses import FINISH_REASON_PATHS
from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

VOCABULARY = Vocabulary(
    kind_attribute="langsmith.span.kind",
    kinds={"llm": Kind.MODEL, "retriever": Kind.RETRIEVAL, "tool": Kind.TOOL},
    first_chunk_event="new_token",
    fields={
        "session_id": [
            "langsmith.metadata.session_id",
            "langsmith.metadata.thread_id",
            "langsmith.metadata.conversation_id",
        ],
        "user_id": ["langsmith.metadata.user_id"],
        "input": ["gen_ai.prompt"],
        "output": ["gen_ai.completion"],
        "provider": ["langsmith.metadata.ls_provider"],
        "finish_reason": [f"gen_ai.completion#{FINISH_REASON_PATHS}"],
        "usage": ["langsmith.metadata.usage_metadata", "gen_ai.completion#usage_metadata"],
    },
)
