"""A session's turns, as the one interaction that a judge is shown."""

from collections.abc import Sequence

from msgspec.structs import replace

from sampler.interaction import Interaction, Message
from scorers.score import Scored


def whole_conversation(last: Interaction, session: Sequence[Scored]) -> Interaction | None:
    """None if a turn's text was not kept. The app's own history may be cut, or be a summary."""
    turns = [each.interaction for each in session if each.interaction.time <= last.time]
    if not turns or not all(turn.input or turn.output for turn in turns):
        return None
    history = list(turns[0].history)
    for turn in turns:
        if turn.trace_id != last.trace_id:
            history.append(Message("user", turn.input or ""))
            history.append(Message("assistant", turn.output or "(no answer)", tuple(turn.tools)))
    return replace(last, history=history)
