"""Judging the labelled traces again, now and then."""

from exporters.judging.agreement import Calibration, agreement, consensus
from exporters.judging.anchors import Anchors
from exporters.store.interactions import Subject
from sidescore.hub import Hub
from sidescore.judging.lane import Lane
from sidescore.judging.worker import Hearing

_FEWEST = 6
"""No fewer verdicts could show a move."""
_LOOK_SECONDS, _RETRY_SECONDS = 2, 3600


class Anchoring:
    def __init__(self, lane: Lane, anchors: Anchors, hub: Hub) -> None:
        self._lane, self._anchors, self._hub = lane, anchors, hub
        self._hearings: dict[str, Hearing] = {}
        self._next_look = 0.0

    def round(self, now: float) -> None:
        docket = self._lane.docket
        if self._hearings:
            if all(each.score for each in self._hearings.values()):
                self._end(now)
        elif (
            self._anchors.is_due(docket.version, docket.settings.anchor_hours, now)
            and now >= self._next_look
        ):
            self._next_look = now + _LOOK_SECONDS
            self._begin()

    def forget(self, subject: Subject, value: str) -> None:
        for hearing in self._hearings.values():
            hearing.withdraw(subject, value)

    def _labels(self) -> dict[str, bool]:
        given = self._hub.store.interactions.labels_for(self._lane.name)
        return {id_: said for id_, each in given.items() if (said := consensus(each)) is not None}

    def _begin(self) -> None:
        lane, anchors = self._lane, self._anchors
        chosen = anchors.choose(self._labels(), lane.docket.settings.anchors)
        if len(chosen) >= _FEWEST:
            # The first round can use what is paid for already. Later ones must ask afresh.
            occasion = f"anchors {anchors.rounds}" if anchors.rounds else ""
            stored = self._hub.store.interactions.read(chosen)
            self._hearings = {i: lane.open(s.interaction, occasion) for i, s in stored.items()}

    def _end(self, now: float) -> None:
        lane, alerting, labels = self._lane, self._hub.alerting, self._labels()
        hearings, self._hearings = self._hearings, {}
        verdicts = {
            id_: hearing.score.outcome == "pass"
            for id_, hearing in hearings.items()
            if hearing.score and hearing.score.judged and id_ in labels
        }
        found = agreement((passed, labels[id_]) for id_, passed in verdicts.items())
        if found is None or len(verdicts) < max(_FEWEST, len(hearings) / 2):
            self._next_look = now + _RETRY_SECONDS
            return
        version, known = lane.docket.version, alerting.calibrations.get(lane.name)
        alert = self._anchors.take(lane.name, verdicts, labels, version, now)
        if alert or known is None or known.agreement.count <= found.count:
            alerting.calibrations[lane.name] = Calibration(version, now, found)
        alerting.judge_moved(lane.name, alert, now)
