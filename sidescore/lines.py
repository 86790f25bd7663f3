"""An interaction and its scores as one line of JSON, as users see it."""

import sys
from datetime import UTC, datetime
from typing import Any

import msgspec

from exporters.golden.cases import Case
from sampler.interaction import Interaction
from scorers.score import Score, Scored


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    return moment.replace(".000", "").replace("+00:00", "Z")


def print_line(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")


def scored_line(scored: Scored) -> dict[str, Any]:
    interaction = scored.interaction
    return {
        "trace_id": interaction.trace_id,
        "time": timestamp(interaction.time),
        "input": interaction.input,
        "output": interaction.output,
        "context": interaction.context,
        "instructions": interaction.instructions,
        "history": interaction.history,
        "tool_calls": [tool.name for tool in interaction.tools],
        "tools": interaction.tools,
        "model": interaction.model,
        "llm_calls": len(interaction.calls),
        "input_tokens": _tokens(interaction, "input_tokens"),
        "cached_input_tokens": _tokens(interaction, "cached_input_tokens"),
        "output_tokens": _tokens(interaction, "output_tokens"),
        "first_chunk_seconds": interaction.first_chunk_seconds,
        "error": interaction.error,
        "error_message": interaction.error_message,
        "finish_reason": interaction.finish_reason,
        "truncated": interaction.cut,
        "session_id": interaction.session_id,
        "user_id": interaction.user_id,
        "slices": interaction.slices,
        "scores": {name: _score(score) for name, score in scored.scores.items()},
    }


def case_line(case: Case) -> dict[str, Any]:
    """`output` is the answer that failed, never an expected one."""
    return {
        "id": case.id,
        "state": case.state,
        "count": case.count,
        "scorer": case.scorer,
        "reason": case.scored.scores[case.scorer].reason,
    } | scored_line(case.scored)


def _tokens(interaction: Interaction, field: str) -> int | None:
    known = [n for call in interaction.calls if (n := getattr(call, field)) is not None]
    return sum(known) if known else None


def _score(score: Score) -> dict[str, Any]:
    always = {"outcome": score.outcome, "value": score.value, "reason": score.reason}
    rest: dict[str, Any] = msgspec.to_builtins(score)
    return always | rest
