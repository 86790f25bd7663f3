"""A span's text, still raw."""

from typing import Any

from sampler.conventions.documents import read_documents
from sampler.conventions.fields import Fields
from sampler.conventions.messages import read_instructions, read_messages, tool_result
from sampler.conventions.responses import FINISH_REASONS, finish_reason
from sampler.conventions.values import dig, structure, word
from sampler.conventions.vocabulary import Field, Quirk
from sampler.interaction import Message, ToolCall
from sampler.lenient_json import as_text
from sampler.span import Span
from sampler.step import Content, Kind, Step

_PLAIN_TEXT_KEYS = ("question", "query", "input", "output", "outputs", "answer", "response")
_EMPTY = Content()
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def read_content(span: Span, fields: Fields, step: Step) -> Content | None:
    content = Content()
    if step.call:
        _read_exchange(content, fields, bool(span.dropped_attributes))
    elif step.kind is Kind.TOOL:
        content.tool = _read_tool(content, fields, span.name, step.error)
    elif step.kind is Kind.RETRIEVAL:
        _read_retrieval(content, fields, bool(span.dropped_attributes))
    elif not step.parent or step.remote_parent:
        content.question = _question(fields.first("input"))
        content.answer = _answer(fields) or _plain_text(fields.first("output"))
    if (relayed := finish_reason(fields.word("relayed_finish_reason"))) in FINISH_REASONS:
        content.finish_reason = relayed
    if content.documents is None and (context := fields.first("context")) is not None:
        parsed = structure(context)[0]
        content.documents = read_documents(parsed if isinstance(parsed, list) else context)
    return content if content != _EMPTY else None


def _read_exchange(content: Content, fields: Fields, dropped: bool) -> None:
    content.prompt, cut = _conversation(fields, "input", "user", dropped)
    if cut:
        content.cut |= {"input", "context"}
    if not any(message.role == "system" for message in content.prompt):
        given = fields.first("instructions")
        parts, cut = structure(given)
        content.prompt[:0] = read_instructions(parts if isinstance(parts, list) else given)
        content.cut |= {"context"} if cut else set()
    replies, cut = _conversation(fields, "output", "assistant", dropped)
    replies = [message for message in replies if message.role == "assistant"]
    if (answer := _answer(fields)) is not None or replies:
        text = answer or "\n".join(message.text for message in replies if message.text)
        calls = tuple(call for message in replies for call in message.tool_calls)
        content.reply = Message("assistant", text, calls)
    if cut or (dropped and content.reply is None):
        content.cut.add("output")
    if content.reply and content.reply.tool_calls:
        _drop_earlier_steps(content.prompt)


def _answer(fields: Fields) -> str | None:
    return next((as_text(value) for _, value in fields.each("answer")), None)


def _drop_earlier_steps(prompt: list[Message]) -> None:
    """An agent's every prompt repeats its steps so far, which the earlier spans already hold."""
    last = {message.role: index for index, message in enumerate(prompt)}
    if "user" in last:
        del prompt[last["user"] + 1 : last.get("assistant", 0)]


def _conversation(
    fields: Fields, field: Field, role: str, dropped: bool
) -> tuple[list[Message], bool]:
    """Messages from the best source that has any, and whether part of them is missing.

    The SDK's limit on attributes drops part of an indexed list, so a raw copy is better then.
    """
    empty: list[Message] = []
    was_cut = False
    for source, value in fields.each(field, indexed_last=dropped):
        parsed, cut = structure(value)
        is_bare = isinstance(parsed, dict) and parsed.keys() == {"content"}
        messages = None if is_bare else read_messages(parsed, role)
        if messages is None and not source.members and parsed not in ({}, None):
            if dropped and isinstance(parsed, dict | list):
                continue  # a framework's own dump of the call
            # Not messages, so the text itself, which may well be JSON, whole or broken.
            text = parsed if isinstance(parsed, str) else _plain_text(value, only_wrapped=True)
            messages, cut = [Message(role, as_text(value) if text is None else text)], False
        cut = cut or dig(parsed, ["-1", "cut"]) is True
        if messages and any(message.text or message.tool_calls for message in messages):
            return messages, cut or (dropped and bool(source.members) and role == "user")
        empty, was_cut = empty or ([] if cut else messages or []), was_cut or cut
    return empty, was_cut


def _read_retrieval(content: Content, fields: Fields, dropped: bool) -> None:
    query = fields.first("input")
    content.question = _plain_text(query)
    silent = True
    for source, value in fields.each("output", indexed_last=dropped):
        parsed, cut = structure(value)
        silent, content.documents = False, read_documents(parsed)
        if content.documents is not None:
            content.cut |= {"context"} if cut or (dropped and source.members) else set()
            return
    if silent and query and not dropped and Quirk.OMITS_EMPTY_LISTS in fields.layout.quirks:
        content.documents = []


def _read_tool(content: Content, fields: Fields, span_name: str, error: str | None) -> ToolCall:
    given, returned = fields.first("input"), fields.first("output")
    arguments = structure(given)[0]
    # Strands words both as messages, and decorators record Python's args and kwargs.
    if isinstance(given, list) and dig(given, ["0", "role"]):
        given, returned = dig(given, ["0", "content"]), dig(returned, ["0", "content"])
    elif isinstance(arguments, dict) and arguments.get("args") == [] and "kwargs" in arguments:
        given = arguments["kwargs"]
    content.cut |= {"context"} if structure(returned)[1] else set()
    return ToolCall(
        fields.word("tool_name") or span_name,
        None if given is None else as_text(given),
        None if error is not None else tool_result(returned),
        error,
        fields.word("tool_call_id"),
    )


def _question(value: Any) -> str | None:
    messages = read_messages(structure(value)[0], "user") or []
    return next((m.text for m in reversed(messages) if m.role == "user"), None) or _plain_text(
        value
    )


def _plain_text(value: Any, *, only_wrapped: bool = False) -> str | None:
    """A function's one text argument or result, where that is all that the value holds."""
    parsed = structure(value)[0]
    if isinstance(parsed, dict):
        if only_wrapped:  # LangSmith puts a result that is no object under this key
            parsed = parsed.get("output") if len(parsed) == 1 else None
        else:
            named = (parsed.get(key) for key in _PLAIN_TEXT_KEYS)
            parsed = next(filter(None, named), None) or dig(parsed, ["args", "0"])
    return parsed if isinstance(parsed, str) and parsed and parsed != "__REDACTED__" else None


def read_tool_schemas(fields: Fields) -> dict[str, Any]:
    """The JSON Schema of each tool that the model was offered."""
    offered = structure(fields.first("tool_definitions"))[0]
    offered = offered or dig(structure(fields.first("input"))[0], ["tools"])
    schemas = {}
    for entry in offered if isinstance(offered, list) else []:
        tool = structure(dig(entry, ["tool", "json_schema"]) or entry)[0]
        tool = dig(tool, ["function"]) or tool
        schema = next(filter(None, (structure(dig(tool, [key]))[0] for key in _SCHEMA_KEYS)), None)
        if (name := word(dig(tool, ["name"]))) and isinstance(schema, dict):
            schemas[name] = schema
    return schemas
