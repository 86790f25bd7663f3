"""LiteLLM's raw request spans. They are all that is left of a call that a later one overwrote."""

from sampler.conventions.vocabulary import Vocabulary
from sampler.step import Kind

VOCABULARY = Vocabulary(
    scope="litellm",
    kind_attribute="llm.*.messages",
    kinds={"*": Kind.MODEL},
    fields={
        "input": ["llm.*.messages"],
        "output": ["llm.*.choices", "llm.*.content"],
        "instructions": ["llm.*.system"],
        "tool_definitions": ["llm.*.tools"],
        "model": ["llm.*.model"],
        "response_id": ["llm.*.id"],
        "finish_reason": ["llm.*.choices#0.finish_reason", "llm.*.stop_reason"],
        "usage": ["llm.*.usage"],
    },
)
