"""OpenInference, the vocabulary of Arize Phoenix."""

from sampler.conventions.responses import FINISH_REASON_PATHS
from sampler.conventions.vocabulary import Quirk, Vocabulary
from sampler.step import Kind

VOCABULARY = Vocabulary(
    kind_attribute="openinference.span.kind",
    kinds={"llm": Kind.MODEL, "retriever": Kind.RETRIEVAL, "tool": Kind.TOOL},
    not_calls=("._prepare_chat_with_tools",),
    first_chunk_event="First Token Stream Event",
    quirks=Quirk.OMITS_EMPTY_LISTS,
    fields={
        "context": [
            "llm.prompt_template.variables#context",
            "llm.prompt_template.variables#context_str",
        ],
        "input": ["llm.input_messages.N", "input.value"],
        "output": ["llm.output_messages.N", "retrieval.documents.N", "output.value"],
        "tool_name": ["tool.name"],
        "tool_definitions": ["llm.tools.N"],
        "model": ["llm.model_name", "llm.invocation_parameters#model"],
        "provider": ["llm.provider", "llm.system"],
        "finish_reason": ["llm.finish_reason", f"output.value#{FINISH_REASON_PATHS}"],
        "usage": ["output.value#usage"],
        "input_tokens": ["llm.token_count.prompt"],
        "output_tokens": ["llm.token_count.completion"],
        "cached_tokens": ["llm.token_count.prompt_details.cache_read"],
        "cache_write_tokens": ["llm.token_count.prompt_details.cache_write"],
        "reasoning_tokens": ["llm.token_count.completion_details.reasoning"],
        "total_tokens": ["llm.token_count.total"],
    },
)
