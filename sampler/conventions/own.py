"""An app's own attributes, as the config maps them."""

from typing import Any, cast

from sampler.conventions.vocabulary import Vocabulary
from sampler.settings import Settings
from sampler.step import Kind


class AttributeSettings(Settings):
    """The attribute that holds each field. `name#a.b` is a path into the JSON in an attribute."""

    input: str | None = None
    """The question, or a list of messages."""
    output: str | None = None
    """The answer. A span with this attribute counts as a model call."""
    context: str | None = None
    """The documents: one text or a list."""
    model: str | None = None
    """The model's name."""
    input_tokens: str | None = None
    """Input tokens, cached ones included."""
    output_tokens: str | None = None
    """Output tokens, reasoning included."""
    session_id: str | None = None
    """The conversation's id."""
    user_id: str | None = None
    """The user's id."""

    def vocabulary(self) -> Vocabulary:
        fields = {name: [source] for name, source in self if source}
        return Vocabulary(cast(Any, fields), kind_attribute=self.output, kinds={"*": Kind.MODEL})
