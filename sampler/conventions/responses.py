"""Where facts lie in a provider's raw response, for libraries that record it whole."""

from sampler.conventions.vocabulary import Field

_LANGCHAIN = "generations.0.0"

FINISH_REASONS = {
    "stop": ["end_turn", "stop_sequence", "completed", "complete"],
    "length": ["max_tokens", "max_output_tokens", "incomplete"],
    "tool_calls": ["tool_call", "tool-calls", "tool_use", "function_call"],
    "content_filter": ["content-filter", "safety", "content_filtered"],
}
_MEANINGS = {said: meant for meant, words in FINISH_REASONS.items() for said in words}


def finish_reason(said: str | None) -> str | None:
    return said and _MEANINGS.get(said.lower(), said.lower())


FINISH_REASON_PATHS = "|".join(
    [
        "choices.0.finish_reason",
        "stop_reason",
        "incomplete_details.reason",
        f"{_LANGCHAIN}.generation_info.finish_reason",
        f"{_LANGCHAIN}.message.kwargs.response_metadata.stop_reason",
        "candidates.0.finish_reason",
        "output.-1.status",
    ]
)

COUNTS: dict[Field, list[str]] = {
    "input_tokens": ["input_tokens", "prompt_tokens", "input", "prompt_token_count"],
    "output_tokens": ["output_tokens", "completion_tokens", "output", "candidates_token_count"],
    "cached_tokens": [
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "input_token_details.cache_read",
        "cache_read_input_tokens",
        "input_cache_read",
        "input_cached_tokens",
        "cached_content_token_count",
    ],
    "cache_write_tokens": [
        "prompt_tokens_details.cache_write_tokens",
        "input_tokens_details.cache_write_tokens",
        "input_token_details.cache_creation",
        "cache_creation_input_tokens",
        "input_cache_creation",
    ],
    "reasoning_tokens": [
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
        "output_token_details.reasoning",
        "output_reasoning",
        "output_reasoning_tokens",
        "thoughts_token_count",
    ],
    "total_tokens": ["total_tokens", "total", "total_token_count"],
}
"""Paths within a usage object."""
