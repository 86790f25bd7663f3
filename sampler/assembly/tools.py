"""The tool calls of a trace, pieced together from tool spans and from messages."""

from collections.abc import Iterable

from sampler.interaction import Message, ToolCall


def tool_calls(executed: list[ToolCall], messages: Iterable[Message]) -> list[ToolCall]:
    """`executed` are those with a span. `messages` repeat one another, as prompts do."""
    asked: dict[object, ToolCall] = {}
    results: dict[object, ToolCall] = {}
    for message in messages:
        for call in message.tool_calls:
            if message.role == "tool":
                results.setdefault(call.id or call.result, call)
            else:
                asked.setdefault(call.id or (call.name, call.arguments), call)
    # Spans and results go by name and order where their ids are missing or do not agree.
    spans, answers = list(executed), list(results.values())
    calls = []
    for request in asked.values():
        reports = [request, _take(spans, request, asked), _take(answers, request, asked)]
        calls.append(_merged([report for report in reports if report]))
    for span in spans:
        answer = _take(answers, span, asked)
        calls.append(_merged([span, answer]) if answer else span)
    return calls + [_merged([answer]) for answer in answers]


def _take(
    reports: list[ToolCall], call: ToolCall, asked: dict[object, ToolCall]
) -> ToolCall | None:
    by_id = (i for i, report in enumerate(reports) if call.id and report.id == call.id)
    by_name = (
        i
        for i, report in enumerate(reports)
        if report.id not in asked and report.name in ("", call.name)
    )
    index = next(by_id, None)
    index = next(by_name, None) if index is None else index
    return None if index is None else reports.pop(index)


def _merged(reports: list[ToolCall]) -> ToolCall:
    def first(field: str) -> str | None:
        values = (getattr(report, field) for report in reports)
        return next((value for value in values if value is not None), None)

    name = next((report.name for report in reports if report.name), "unknown")
    error = first("error")
    result = first("result") if error is None else None
    return ToolCall(name, first("arguments"), result, error, first("id"))
