"""OpenTelemetry's GenAI conventions, which most libraries follow at least in part."""

from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

INTERNAL_ATTRIBUTE = "sidescore.internal"

_CALLS = ["chat", "text_completion", "generate_content", "completion", "acompletion"]
_CALLS += ["atext_completion", "responses", "aresponses", "anthropic_messages"]

VOCABULARY = Vocabulary(
    kind_attribute="gen_ai.operation.name",
    kinds=dict.fromkeys(_CALLS, Kind.MODEL)
    | dict.fromkeys(["retrieval", "retriever", "vector_db_retrieve"], Kind.RETRIEVAL)
    | {"execute_tool": Kind.TOOL},
    fields={
        "session_id": ["session.id", "gen_ai.conversation.id"],
        "user_id": ["user.id", "enduser.id"],
        "internal": [INTERNAL_ATTRIBUTE],
        "error_message": ["exception.message", "error.message", "error.type", "exception.type"],
        "context": ["gen_ai.prompt.variable.context"],
        "input": [
            "gen_ai.tool.call.arguments",
            "gen_ai.retrieval.query.text",
            "gen_ai.input.messages",
            "pydantic_ai.all_messages",
        ],
        "output": [
            "gen_ai.tool.call.result",
            "gen_ai.retrieval.documents",
            "gen_ai.output.messages",
        ],
        "answer": ["final_result"],  # pydantic-ai
        "tool_name": ["gen_ai.tool.name"],
        "tool_call_id": ["gen_ai.tool.call.id"],
        "instructions": ["gen_ai.system_instructions"],
        "tool_definitions": ["gen_ai.tool.definitions"],
        "model": ["gen_ai.response.model"],
        "requested_model": ["gen_ai.request.model"],
        "provider": ["gen_ai.provider.name", "gen_ai.system"],
        "response_id": ["gen_ai.response.id"],
        "finish_reason": [
            "gen_ai.response.finish_reasons#0",
            "anthropic.message.stop_reason",
            "gen_ai.output.messages#-1.finish_reason",
        ],
        "streamed": ["gen_ai.request.stream", "gen_ai.request.is_stream"],
        "first_chunk_seconds": [
            "gen_ai.response.time_to_first_chunk",
            "gen_ai.client.operation.time_to_first_chunk",
            "gen_ai.server.time_to_first_token",
        ],
        "input_tokens": ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"],
        "output_tokens": ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"],
        "cached_tokens": [
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "gen_ai.usage.details.cache_read_input_tokens",
        ],
        "cache_write_tokens": [
            "gen_ai.usage.cache_write.input_tokens",
            "gen_ai.usage.cache_creation.input_tokens",
            "gen_ai.usage.cache_creation_input_tokens",
            "gen_ai.usage.details.cache_creation_input_tokens",
        ],
        "reasoning_tokens": [
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
            "gen_ai.usage.details.reasoning_tokens",
        ],
        "total_tokens": ["gen_ai.usage.total_tokens"],
    },
)
