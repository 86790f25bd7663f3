"""Anthropic's SDK can report a call in a trace of its own, beside the one that has the text."""

from sampler.assembly.calls import fill
from sampler.assembly.recent import Recent
from sampler.assembly.trace import Trace
from sampler.step import Call, Step


class Echoes:
    """An echo is heard before its twin closes, and closes after it."""

    def __init__(self) -> None:
        self._heard: Recent[object, Step] = Recent()
        self._twins: Recent[object, bool] = Recent()

    def hear(self, echo: Trace) -> None:
        (step,) = echo.steps.values()
        if step.call and step.call.response_id:
            self._heard.put(step.call.response_id, step)

    def complete(self, root: Step, call: Call) -> None:
        """Give a call what only its echo has, such as a stream's tokens."""
        for key in _keys(root, call)[:1]:
            self._twins.put(key, True)
            if echo := self._heard.get(key):
                fill(root, echo)

    def has_twin(self, echo: Step, call: Call) -> bool:
        return any(map(self._twins.get, _keys(echo, call)))


def _keys(step: Step, call: Call) -> list[object]:
    """A failed call has no id, so it goes by its model and the second in which it ended."""
    if call.response_id:
        return [call.response_id]
    second = step.end // 1_000_000_000
    return [] if step.error is None else [(call.requested_model, second + n) for n in (0, 1)]
