"""Span events and log records, restated as the attributes that other libraries use."""

from typing import Any

from sampler.conventions.values import structure
from sampler.span import Span

_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CHOICE = "gen_ai.choice"
_DETAILS = "gen_ai.client.inference.operation.details"
_CARRY_ATTRIBUTES = {_DETAILS, "gen_ai.content.prompt", "gen_ai.content.completion", "exception"}


def is_about_a_call(log: Span) -> bool:
    return log.name in _ROLES or log.name in (_CHOICE, _DETAILS)


def fold_events(span: Span, *, with_text: bool) -> dict[str, Any]:
    """The span's attributes, with those that its events stand for."""
    found: dict[str, Any] = {}
    for event in span.events:
        if event.name in _CARRY_ATTRIBUTES:
            found |= event.attributes
        elif event.name == _CHOICE:
            choice = {key: span.origin.unwrap(value) for key, value in event.attributes.items()}
            if choice.get("index"):
                continue
            found["gen_ai.response.finish_reasons"] = choice.get("finish_reason")
            if with_text and (message := choice.get("message")) is not None:
                found["gen_ai.output.messages"] = [_message("assistant", message)]
        elif with_text and event.name in _ROLES:
            body = {key: span.origin.unwrap(value) for key, value in event.attributes.items()}
            earlier = found.get("gen_ai.input.messages")
            messages = found["gen_ai.input.messages"] = earlier if type(earlier) is list else []
            messages.append(body | _message(_ROLES[event.name], body.get("content")))
    return found | span.attributes


def _message(role: str, content: Any) -> dict[str, Any]:
    if isinstance(content, dict) and role == "assistant":
        return content | {"role": role}
    # Strands writes the parts as JSON.
    if isinstance(content, str) and content.startswith(('[{"text"', '[{"tool', '[{"reasoning')):
        parts, cut = structure(content)
        return {"role": role, "content": parts, "cut": cut}
    return {"role": role, "content": content}
