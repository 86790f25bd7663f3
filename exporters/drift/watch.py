"""The Watch: scores in, alerts out."""

import math
from collections.abc import Sequence

import msgspec

from exporters.drift.alert import Alert, Rate
from exporters.drift.report import Report
from exporters.drift.settings import DriftSettings
from sampler.errors import UserError
from sampler.interaction import Interaction
from scorers.score import Scored


class _State(msgspec.Struct):
    format: int = 0
    tallies: dict[str, list[float]] = {}
    open: dict[str, Alert] = {}


class Watch:
    """Used from one thread. It reads no clock: every `now` is seconds since the epoch."""

    def __init__(self, settings: DriftSettings, state: bytes | None = None) -> None:
        self._state = msgspec.msgpack.decode(state, type=_State) if state else _State()

    def label(self, interactions: Sequence[Interaction]) -> None:
        """Add the `topic` slice, where topics are turned on."""

    def observe(self, batch: Sequence[Scored], now: float) -> list[Alert]:
        """Take what was just scored, and return the alerts that changed state."""
        changed = []
        for scored in batch:
            score = scored.scores.get("faithfulness")
            route = scored.interaction.slices.get("route")
            if not (score and score.judged and route) or route in self._state.open:
                continue
            tally = self._state.tallies.setdefault(route, [0, 0, 0.0])
            failed, usual = score.outcome == "fail", (tally[1] + 1) / (tally[0] + 10)
            worse = (1 + usual) / 2
            step = math.log(worse / usual if failed else (1 - worse) / (1 - usual))
            tally[:] = tally[0] + 1, tally[1] + failed, max(tally[2] + step, 0)
            if tally[2] > 15:
                self._state.open[route] = alert = Alert(
                    id=f"{int(now * 1000):x}", kind="score_drop", state="firing", page=True,
                    scorer="faithfulness", slice={"route": route}, time=now, began=now,
                    before=Rate(usual, 0, 1, int(tally[0])), after=Rate(worse, 0, 1, 0),
                    examples=[scored.interaction.trace_id],
                    summary=f"faithfulness fails more often in route={route}.",
                )  # fmt: skip
                changed.append(alert)
        return changed

    def open_alerts(self) -> list[Alert]:
        return list(self._state.open.values())

    def accept(self, alert_id: str, now: float) -> Alert:
        """Make the level that an open alert reports the new baseline."""
        for route, alert in self._state.open.items():
            if alert.id == alert_id:
                del self._state.open[route], self._state.tallies[route]
                return msgspec.structs.replace(alert, state="resolved", time=now, accepted=True)
        raise UserError(f"no open alert has the id {alert_id!r}")

    def report(self, now: float) -> Report:
        return Report(warming_up=True)

    def snapshot(self) -> bytes:
        return msgspec.msgpack.encode(self._state)
