"""The Vercel AI SDK: its legacy `ai.*` attributes, and the context that both modes export."""

from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

_CALLS = [
    "ai.generatetext.dogenerate",
    "ai.streamtext.dostream",
    "ai.generateobject.dogenerate",
    "ai.streamobject.dostream",
]

VOCABULARY = Vocabulary(
    kind_attribute="ai.operationId",
    kinds=dict.fromkeys(_CALLS, Kind.MODEL) | {"ai.toolcall": Kind.TOOL},
    fields={
        "session_id": ["ai.settings.context.session*", "ai.telemetry.metadata.session*"],
        "user_id": ["ai.settings.context.user*[iI]d", "ai.telemetry.metadata.user*[iI]d"],
        "input": ["ai.prompt.messages", "ai.toolCall.args"],
        "output": [
            "ai.toolCall.result",
            "ai.response.toolCalls",
        ],
        "answer": ["ai.response.text", "ai.response.object"],
        "tool_name": ["ai.toolCall.name"],
        "tool_call_id": ["ai.toolCall.id"],
        "tool_definitions": ["ai.prompt.tools"],
        "model": ["ai.response.model"],
        "requested_model": ["ai.model.id"],
        "finish_reason": ["ai.response.finishReason"],
        "first_chunk_ms": ["ai.response.msToFirstChunk"],
        "input_tokens": ["ai.usage.inputTokens", "ai.usage.promptTokens"],
        "output_tokens": ["ai.usage.outputTokens", "ai.usage.completionTokens"],
        "cached_tokens": ["ai.usage.cachedInputTokens"],
        "cache_write_tokens": ["ai.usage.inputTokenDetails.cacheWriteTokens"],
        "reasoning_tokens": ["ai.usage.reasoningTokens"],
    },
)
