"""The report, the digest and topics."""

import random
from statistics import median

import msgspec

from exporters.drift import Report
from tests.exporters.drift.timeline import DAY, HOUR, App, pages

RETURNS = {"route": "returns"}
SUBJECTS = {
    "password": "reset forgotten password login locked account sign",
    "parcel": "parcel delivery late tracking courier shipped arrive",
    "invoice": "invoice charged twice receipt billing amount statement",
    "recall": "battery recall overheating smoke safety charger dangerous",
}


def test_a_fresh_watch_says_that_it_is_warming_up():
    app = App()
    assert "warming up" in app.watch.report(app.now).lines()[0]
    app.run(500)
    assert any("only gross failures" in line for line in app.watch.report(app.now).lines())


def test_the_report_is_short_unless_every_slice_is_asked_for(app):
    report = app.watch.report(app.now)
    assert not report.warming_up
    assert len(report.lines()) <= 8
    every = "\n".join(report.lines(every_slice=True))
    assert all(name in every for name in ("route=legal", "tenant=e", "relevance"))
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report


def test_the_report_says_truly_how_long_a_drop_takes_to_see(warm):
    app = warm()
    reaches = app.watch.report(app.now).reach
    [reach] = [r for r in reaches if (r.scorer, r.slice) == ("faithfulness", RETURNS)]
    assert 1800 < reach.events_per_day < 2050
    assert reach.in_an_hour > reach.in_a_day >= reach.in_a_week
    delays = []
    for seed in range(9):
        app = warm(seed=seed)
        began = app.now
        while not app.run(100, app.failing(reach.rate + 0.1, **RETURNS), seconds=900):
            pass
        delays.append(app.now - began)
    assert 0.6 < median(delays) / reach.seconds_for_ten_points < 1.5


def test_the_report_says_when_one_session_id_hides_the_traffic():
    app = App()
    app.run(500, lambda scored: setattr(scored.interaction, "session_id", "shared"))
    assert "events_per_session" in " ".join(app.watch.report(app.now).lines())


def test_a_small_app_gets_a_digest_each_day():
    app = App()
    alerts = [alert for alert in app.run(960, seconds=3.2 * DAY, each=5) if alert.state == "firing"]
    assert [(alert.kind, alert.page) for alert in alerts] == [("digest", False)] * 3
    assert "300 traces" in alerts[-1].summary
    assert "faithfulness" in alerts[-1].summary
    assert alerts[-1].examples


class Asking(App):
    """Its users ask about a few subjects, in many wordings."""

    def __init__(self):
        super().__init__(topics=10)
        self.subjects, self.asked = ["password", "parcel", "invoice"], {}
        self.wording = random.Random(1)

    def trace(self, **slices):
        scored, subject = super().trace(**slices), self.wording.choice(self.subjects)
        words = " ".join(self.wording.sample(SUBJECTS[subject].split(), 3))
        scored.interaction.input = f"Hello, can you please help [PERSON_3f9a] with {words}?"
        self.asked[scored.interaction.trace_id] = subject
        return scored

    def send(self, batch, after=1):
        self.watch.label([scored.interaction for scored in batch])
        self.last = {
            (self.asked[s.interaction.trace_id], s.interaction.slices["topic"]) for s in batch
        }
        return super().send(batch, after)


def test_topics_are_off_by_default():
    app = App()
    interaction = app.trace().interaction
    interaction.input = "Where is my parcel?"
    app.watch.label([interaction])
    assert "topic" not in interaction.slices


def test_each_subject_becomes_one_topic_that_survives_a_restart():
    app = Asking()
    app.run(1000)
    found = app.last
    assert len(found) == len({topic for _, topic in found} - {"other"}) == 3
    app.restart()
    app.run(100)
    assert app.last == found


def test_a_drop_in_one_topic_names_it():
    app = Asking()
    app.run(3000)

    def spoil(scored):
        if app.asked[scored.interaction.trace_id] == "parcel":
            scored.scores["faithfulness"] = app.verdict(0.6)

    assert pages(app.run(1000, spoil)) == [("score_drop", {"topic": dict(app.last)["parcel"]})]


def test_a_new_subject_is_information_with_example_questions():
    app = Asking()
    assert app.run(9600, seconds=2 * DAY, each=50) == []
    app.subjects.append("recall")
    [alert] = app.run(2400, seconds=12 * HOUR, each=50)
    assert (alert.kind, alert.page) == ("topic_shift", False)
    assert {app.asked[trace_id] for trace_id in alert.examples} == {"recall"}
