"""Langfuse's SDK."""

from sampler.conventions.responses import FINISH_REASON_PATHS
from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

_OBSERVATION = "langfuse.observation"

VOCABULARY = Vocabulary(
    kind_attribute=f"{_OBSERVATION}.type",
    kinds={"generation": Kind.MODEL, "retriever": Kind.RETRIEVAL, "tool": Kind.TOOL},
    fields={
        "session_id": ["langfuse.session.id"],
        "user_id": ["langfuse.user.id"],
        "failed": [f"{_OBSERVATION}.level"],
        "error_message": [f"{_OBSERVATION}.status_message"],
        "relayed_finish_reason": [
            f"{_OBSERVATION}.input#response_metadata.finish_reason",
            f"{_OBSERVATION}.output#response_metadata.finish_reason",
            f"{_OBSERVATION}.output#messages.-1.response_metadata.finish_reason",
        ],
        "input": [f"{_OBSERVATION}.input"],
        "output": [f"{_OBSERVATION}.output"],
        "tool_call_id": [f"{_OBSERVATION}.metadata.tool_call_id"],
        "model": [f"{_OBSERVATION}.model.name"],
        "provider": [f"{_OBSERVATION}.metadata.ls_provider"],
        "finish_reason": [
            f"{_OBSERVATION}.metadata.finish_reason",
            f"{_OBSERVATION}.metadata.incomplete_details#reason",
            f"{_OBSERVATION}.output#{FINISH_REASON_PATHS}",
        ],
        "first_chunk_time": [f"{_OBSERVATION}.completion_start_time"],
        "usage": [f"{_OBSERVATION}.usage_details"],
    },
)
