"""The one reader of chat messages, in every provider's and framework's shape."""

from collections.abc import Iterator
from typing import Any

from sampler.conventions.values import dig, structure, word
from sampler.interaction import Message, ToolCall
from sampler.lenient_json import as_text

_ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "aimessagechunk": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}
_INSTRUCTIONS = ("system", "instructions", "system_instruction")
_CONVERSATIONS = ("messages", "input", "contents", "prompt", "output")
_ALTERNATIVES = ("choices", "candidates", "generations")
_THOUGHTS = {"reasoning", "thinking"}
_PART_KEYS = {"text", "content", "arguments", "args", "input", "function", "output", "response"}
_MESSAGE_KEYS = {"role", "content", "parts", "tool_calls", "finish_reason", "refusal"}

_TEXT_PARTS = {None, "text", "input_text", "output_text", "refusal"}
_CALL_PARTS = {"tool_call", "tool-call", "tool_use", "function_call", "function"}
_RESULT_PARTS = {"tool_call_response", "tool-result", "tool_result", "function_call_output"}
_TYPED_PARTS = (_TEXT_PARTS - {None}) | _CALL_PARTS | _RESULT_PARTS | _THOUGHTS
# A reasoning item that MLflow writes as text, and OpenInference's mask.
_NOT_SAID = ('{"id": "rs_', "__REDACTED__")
_CALL_KEYS = ("toolUse", "function_call", "functionCall")
_RESULT_KEYS = ("toolResult", "function_response", "functionResponse")
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")


def read_messages(value: Any, role: str) -> list[Message] | None:
    """Read a request, a response, messages or parts. None if the value is none of those.

    `role` goes to whatever names none.
    """
    if isinstance(value, list):
        read = [read_messages(item, role) for item in value]
        if value and all(messages is None for messages in read):
            return None
        return [message for messages in read for message in messages or []]
    if not isinstance(value, dict):
        return None
    speaker, kind = (word(value.get("role")) or "").lower(), word(value.get("type")) or ""
    if speaker in _THOUGHTS or kind in _THOUGHTS:
        return []
    if speaker in _ROLES or (kind.lower() in _ROLES and "content" in value):
        return _message(value, _ROLES.get(speaker) or _ROLES[kind.lower()])
    # Only by its shape, since an answer in JSON may have a `role` or a `type` of its own.
    if speaker and "parts" in value:
        return _message(value, role)
    if (kind in _TYPED_PARTS and value.keys() & _PART_KEYS) or "toolName" in value:
        return _message({"content": [value]}, "assistant" if _is_call(value) else role)
    for key in ("message", "kwargs", "data"):
        if isinstance(value.get(key), dict) and (inner := read_messages(value[key], role)):
            return inner
    return _exchange(value, role)


def _exchange(value: dict[str, Any], role: str) -> list[Message] | None:
    """A whole request or response."""
    for key in _ALTERNATIVES:
        if isinstance(choices := value.get(key), list) and choices:
            choice = dig(choices, ["0", "0"]) if isinstance(choices[0], list) else choices[0]
            if isinstance(choice, dict):
                read = read_messages(choice, role) or read_messages(choice.get("content"), role)
                return read or (_message(choice, role) if "text" in choice else None)
    for key in _CONVERSATIONS:
        said = value.get(key)
        is_request = role == "user" and "model" in value
        found = [Message(role, said)] if isinstance(said, str) and is_request else None
        if found := found or read_messages(said, role):
            instructions = _pick(value, *_INSTRUCTIONS) if role == "user" else None
            return read_instructions(instructions) + found
    # Indexed attributes with no role, or with one that the library did not know.
    if value.keys() & {"content", "parts", "tool_calls"} and value.keys() <= _MESSAGE_KEYS:
        return _message(value, role)
    return None


def read_instructions(value: Any) -> list[Message]:
    return _message({"content": value}, "system") if value else []


def _message(value: dict[str, Any], role: str) -> list[Message]:
    """Tool results become a message of their own, whatever role they were sent under."""
    content = _pick(value, "parts", "content", "contents", "text", "refusal")
    parts = list(_parts(content))
    results = tuple(_result(part) for part in parts if _is_result(part))
    if role == "tool" and not results:
        # Langfuse lists the tools on offer as tool messages.
        if content is None or dig(content, ["type"]) == "function":
            return []
        results = (_result(value | {"content": content}),)
    requests = [part for part in parts if _is_call(part)] or _listed_calls(value)
    calls = tuple(_call(part) for part in requests) if role == "assistant" else ()
    text = "" if role == "tool" else _text(parts)
    # An empty answer counts, unlike one that is an image or was not recorded.
    is_blank = content is not None and all(_pick(part, "text", "content") == "" for part in parts)
    said = (
        [Message(role, text, calls)] if text or calls or (role == "assistant" and is_blank) else []
    )
    return [Message("tool", "", results), *said] if results else said


def _parts(content: Any) -> Iterator[dict[str, Any]]:
    if isinstance(content, str) and content.startswith('[{"type"'):
        inner = structure(content)[0]
        if isinstance(inner, list) and word(dig(inner, ["0", "type"])) in _TYPED_PARTS:
            content = inner
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict):
            if isinstance(part.get("tool_call"), dict):
                yield part["tool_call"] | {"type": "tool_call"}
            else:
                yield _opened(part, "message_content")
        elif isinstance(part, str):
            yield {"text": part}


def _listed_calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    listed = structure(_pick(message, "tool_calls", "function_call"))[0]
    return [part for part in _parts(listed) if "text" not in part]


def _text(parts: list[dict[str, Any]]) -> str:
    texts = []
    for part in parts:
        if word(part.get("type")) in _TEXT_PARTS and not part.get("thought"):
            text = _pick(part, "text", "content", "refusal")
            texts.append(_text(list(_parts(text))) if isinstance(text, list) else text)
    return "\n".join(t for t in map(as_text, filter(None, texts)) if not t.startswith(_NOT_SAID))


def _is_call(part: dict[str, Any]) -> bool:
    if "type" in part:
        return word(part["type"]) in _CALL_PARTS
    return "toolName" in part or any(part.get(key) for key in _CALL_KEYS)


def _is_result(part: dict[str, Any]) -> bool:
    return word(part.get("type")) in _RESULT_PARTS or any(part.get(key) for key in _RESULT_KEYS)


def _opened(part: dict[str, Any], *keys: str) -> dict[str, Any]:
    inner = _pick(part, *keys)
    return part | inner if isinstance(inner, dict) else part


def _call(part: dict[str, Any]) -> ToolCall:
    call = _opened(part, "function", *_CALL_KEYS)
    arguments = _pick(call, "arguments", "args", "input")
    return ToolCall(
        word(_pick(call, "name", "toolName")) or "",
        arguments=None if arguments is None else as_text(arguments),
        id=word(_pick(call, *_CALL_IDS)),
    )


def _result(part: dict[str, Any]) -> ToolCall:
    result = _opened(part, *_RESULT_KEYS)
    text = tool_result(_pick(result, "response", "result", "output", "content"))
    failed = result.get("is_error") is True or result.get("status") == "error"
    return ToolCall(
        word(_pick(result, "name", "toolName")) or "",
        result=None if failed else text,
        error=(text or "") if failed else None,
        id=word(_pick(result, *_CALL_IDS)),
    )


def tool_result(value: Any) -> str | None:
    """What a tool returned, out of the envelopes that frameworks put around it."""
    inner, cut = structure(value)
    if isinstance(inner, dict) and not cut:
        keys = inner.keys() - {"type", "kwargs"}
        if len(keys) == 1 and keys <= {"output", "outputs", "result", "value", "text"}:
            return tool_result(inner[keys.pop()])
        if inner.get("type") == "tool" and "content" in inner:
            return tool_result(inner["content"])
        if "raw_output" in inner:  # LlamaIndex
            return tool_result(inner.get("blocks") or inner["raw_output"])
        if inner.get("lc") == 1 and "kwargs" in inner:
            return tool_result(inner["kwargs"])
        if inner.get("type") == "tool" and "data" in inner:
            return tool_result(inner["data"])
    if isinstance(inner, list) and inner and not cut and all(map(_is_text_part, inner)):
        return "\n".join(as_text(_pick(part, "text", "content") or "") for part in inner)
    return None if inner is None else inner if isinstance(inner, str) else as_text(value)


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and (part.keys() == {"text"} or part.get("type") == "text")


def _pick(value: dict[str, Any], *keys: str) -> Any:
    """The first of these that holds something, else the first that is there."""
    empty = None
    for key in keys:
        found = value.get(key)
        if found or found == 0:
            return found
        empty = found if empty is None else empty
    return empty
