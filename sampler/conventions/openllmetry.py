"""OpenLLMetry (Traceloop): its decorators, and the indexed messages of its releases up to 2025."""

from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

DECORATORS = Vocabulary(
    kind_attribute="traceloop.span.kind",
    kinds={"tool": Kind.TOOL},
    fields={
        "session_id": ["traceloop.association.properties.session_id"],
        "user_id": ["traceloop.association.properties.user_id"],
        "input": ["traceloop.entity.input"],
        "output": ["traceloop.entity.output"],
        "tool_name": ["traceloop.entity.name"],
    },
)

CALLS = Vocabulary(
    kind_attribute="llm.request.type",
    kinds=dict.fromkeys(["chat", "completion", "acompletion"], Kind.MODEL),
    first_chunk_event="gen_ai.content.completion.chunk",
    fields={
        "input": ["gen_ai.prompt.N"],
        "output": ["gen_ai.completion.N"],
        "tool_definitions": ["llm.request.functions.N"],
        "finish_reason": ["gen_ai.completion.0.finish_reason", "llm.response.finish_reason"],
        "total_tokens": ["llm.usage.total_tokens"],
    },
)
