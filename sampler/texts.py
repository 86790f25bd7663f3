"""Every piece of text in a record, rewritten in place. Redaction's two passes both go by this."""

from collections.abc import Callable

from sampler.interaction import Document, Interaction, Message, ToolCall
from sampler.step import Content

Rewrite = Callable[[str], str]


def rewrite_content(content: Content, rewrite: Rewrite) -> None:
    """The newest and most needed text goes first, in case `rewrite` has a budget."""
    content.answer = content.answer and rewrite(content.answer)
    content.question = content.question and rewrite(content.question)
    content.faults = {name: rewrite(fault) for name, fault in content.faults.items()}
    if content.reply:
        content.reply = _message(content.reply, rewrite)
    if content.tool:
        content.tool = _tool(content.tool, rewrite)
    if content.documents:
        content.documents = [_document(document, rewrite) for document in content.documents]
    content.prompt = [_message(message, rewrite) for message in content.prompt[::-1]][::-1]


def rewrite_interaction(interaction: Interaction, rewrite: Rewrite) -> None:
    for field in ("input", "output", "instructions", "error_message"):
        if text := getattr(interaction, field):
            setattr(interaction, field, rewrite(text))
    interaction.history = [_message(message, rewrite) for message in interaction.history]
    interaction.documents = [_document(document, rewrite) for document in interaction.documents]
    interaction.tools = [_tool(tool, rewrite) for tool in interaction.tools]


def _message(message: Message, rewrite: Rewrite) -> Message:
    calls = tuple(_tool(call, rewrite) for call in message.tool_calls)
    return Message(message.role, message.text and rewrite(message.text), calls)


def _tool(tool: ToolCall, rewrite: Rewrite) -> ToolCall:
    arguments, result, error = (
        text and rewrite(text) for text in (tool.arguments, tool.result, tool.error)
    )
    return ToolCall(tool.name, arguments, result, error, tool.id)


def _document(document: Document, rewrite: Rewrite) -> Document:
    return Document(rewrite(document.text), document.id and rewrite(document.id), document.updated)
