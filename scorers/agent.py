"""Whether the agent used its tools well."""

from collections import Counter
from functools import lru_cache
from typing import Any, Literal

import msgspec
from pydantic import Field, PositiveInt

from sampler.interaction import Interaction, Message, ToolCall
from scorers.schema import NOT_JSON, Schema
from scorers.score import Score
from scorers.scorer import ScorerSettings, TextScorer
from scorers.text.reading import Reading

_LONGEST_SCHEMA = 100_000


class AgentSettings(ScorerSettings):
    kind: Literal["agent"] = "agent"
    """The kind of scorer."""
    max_repeats: PositiveInt = 2
    """How often a tool may be called with the same arguments and give the same result."""
    max_steps: int | None = Field(default=None, ge=0)
    """Fail an interaction with more tool calls."""

    def build(self, name: str) -> "Agent":
        return Agent(name, self)


class Agent(TextScorer):
    """Its value is the share of tool calls that neither failed nor repeated an earlier one."""

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self._name, self._settings = name, settings
        self.raw_check = _check_arguments

    def needs_answer(self, interaction: Interaction) -> bool:
        # A run that loops or crashes often ends with no answer.
        return not interaction.tools

    def score(self, reading: Reading) -> Score:
        interaction, settings = reading.interaction, self._settings
        calls, fault = interaction.tools, interaction.faults.get(self._name)
        if fault and not (interaction.cut and fault.endswith(NOT_JSON)):
            return Score("fail", 0.0, fault, hard=True)
        if not calls:
            return Score("skipped", reason="no tool calls")
        sound, (name, repeats) = _tally(calls)
        value = sound / len(calls)
        if repeats > settings.max_repeats:
            return Score("fail", value, f"{name} was called {repeats} times to no new effect", True)
        if settings.max_steps is not None and len(calls) > settings.max_steps:
            return Score("fail", value, f"{len(calls)} tool calls, over {settings.max_steps}", True)
        # A call that failed and was then retried with success did no harm.
        for last in {call.name: call for call in calls}.values():
            if last.error is not None:
                return Score("fail", value, f"the call to {last.name} failed")
        return Score("pass", value)


def _tally(calls: list[ToolCall]) -> tuple[int, tuple[str, int]]:
    """How many calls were sound, and the most repeated tool with its count."""
    if len(calls) == 1:
        return calls[0].error is None, (calls[0].name, 1)
    # Where the trace gives no arguments, two calls cannot be shown to be the same.
    counts = Counter(
        (call.name, place if call.arguments is None else call.arguments, call.result, call.error)
        for place, call in enumerate(calls)
    )
    (name, *_), repeats = counts.most_common(1)[0]
    return sum(error is None for *_, error in counts), (name, repeats)


def _check_arguments(reply: Message, schemas: dict[str, Any]) -> str | None:
    for call in reply.tool_calls:
        if call.arguments is None or not schemas.get(call.name):
            continue
        written = msgspec.json.encode(schemas[call.name])
        schema = _compiled(written) if len(written) <= _LONGEST_SCHEMA else None
        if schema and (fault := schema.fault(call.arguments.strip() or "{}")):
            return f"the arguments to {call.name} are {fault}"
    return None


@lru_cache(256)
def _compiled(written: bytes) -> Schema | None:
    """A schema that cannot be used is the app's affair, and no fault of the model."""
    try:
        return Schema(msgspec.json.decode(written))
    except ValueError:
        return None
