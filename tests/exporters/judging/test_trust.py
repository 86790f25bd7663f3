"""Kappa, thresholds, anchors, and alerts on judged scores."""

import random

import numpy as np
import pytest

from exporters.drift import Alert, DriftSettings
from exporters.judging.agreement import agreement, best_threshold, between_people, consensus
from exporters.judging.alerts import JudgedAlerts, as_observed
from exporters.judging.anchors import Anchors
from sampler.interaction import Interaction
from scorers.score import Score, Scored

CELLS = [(False, False), (False, True), (True, False), (True, True)]


def pairs(counts):
    return [cell for cell, count in zip(CELLS, counts, strict=True) for _ in range(count)]


def test_kappa_of_a_table_worked_by_hand():
    found = agreement(pairs([15, 10, 5, 20]))
    assert (found.count, found.share, found.kappa) == (50, 0.7, pytest.approx(0.4))
    assert agreement(pairs([0, 0, 10, 90])).kappa == 0
    assert agreement(pairs([0, 0, 0, 9])).kappa is None
    assert agreement(pairs([5, 0, 0, 5])).low < 0.7
    assert agreement([]) is None


def test_kappas_interval_covers_the_truth():
    shares, generator = [0.1, 0.05, 0.05, 0.8], np.random.default_rng(0)
    truth = agreement(pairs([10, 5, 5, 80])).kappa
    found = [agreement(pairs(generator.multinomial(60, shares))) for _ in range(200)]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in found]) < 1


def test_people_are_compared_on_what_they_share():
    items = [{"a": True, "b": True}, {"a": False, "b": False, "c": True}, {"c": False}]
    assert {who: each.share for who, each in between_people(items).items()} == {
        ("a", "b"): 1,
        ("a", "c"): 0,
        ("b", "c"): 0,
    }
    assert [consensus(each) for each in (*items, {"a": True, "b": False})] == [
        True,
        False,
        False,
        None,
    ]


def test_a_threshold_is_found_and_noise_earns_it_no_credit():
    generator = np.random.default_rng(0)
    values = generator.random(200)
    real = best_threshold(values.tolist(), (values > 0.8).tolist())
    assert real.value == pytest.approx(0.8, abs=0.02)
    assert real.kappa > 0.95
    noise = [best_threshold(values.tolist(), generator.random(200) > 0.5).kappa for _ in range(20)]
    assert abs(np.mean(noise)) < 0.04
    assert best_threshold([0.1, 0.9], [True, True]) is None


LABELS = {f"t{n}": n % 2 == 0 for n in range(30)}


def turned(*numbers):
    return LABELS | {f"t{n}": not LABELS[f"t{n}"] for n in numbers}


def test_anchors_ignore_noise_and_add_up_small_steps():
    anchors = Anchors()
    rounds = [turned(), turned(0, 1, 2), turned(0, 2, 4, 6), turned(0, 2, 4, 6, 8, 10)]
    *quiet, alert = (anchors.take("s", each, LABELS, "v1", day) for day, each in enumerate(rounds))
    assert (quiet, alert.kind) == ([None] * 3, "judge_moved")
    assert "0 now pass and 6 now fail" in alert.summary
    anchors.accept()
    assert anchors.take("s", rounds[-1], LABELS, "v1", 5) is None


def test_a_judge_that_gets_worse_both_ways_has_moved():
    anchors = Anchors()
    anchors.take("s", turned(), LABELS, "v1", 1)
    assert (anchors.is_due("v1", 1, 2), anchors.is_due("v2", 1, 2)) == (False, True)
    assert "were changed" in anchors.take("s", turned(*range(8)), LABELS, "v2", 2).summary


class Verdicts:
    """Suspicious traces fail 60% of the time, and others 3%."""

    def __init__(self):
        self.alerts = JudgedAlerts(DriftSettings(), None)
        self.now, self.random = 1e9, random.Random(0)

    def run(self, count, suspicious, broken=None, others=()):
        changes = []
        for _ in range(count // 100):
            self.now += 600
            batch = [each for _ in range(100) for each in self._one(suspicious, broken)]
            changes += self.alerts.observe(batch, others, self.now)
        return changes

    def _one(self, suspicious, broken):
        stratum, route = 0 if self.random.random() < suspicious else 6, self.random.choice("abcd")
        failed = self.random.random() < (0.8 if route == broken else 0.03 if stratum else 0.6)
        trace = Interaction(self.random.randbytes(16).hex(), self.now, slices={"route": route})
        return as_observed(Scored(trace, {}), "s", Score("fail" if failed else "pass"), stratum)


def test_spending_differently_is_no_drift_but_a_real_drop_is():
    verdicts = Verdicts()
    assert verdicts.run(3000, suspicious=0.1) + verdicts.run(2000, suspicious=0.8) == []
    (alert,) = verdicts.run(500, suspicious=0.3, broken="c")
    assert (alert.kind, alert.slice, alert.page) == ("score_drop", {"route": "c"}, True)
    again = JudgedAlerts(DriftSettings(), verdicts.alerts.snapshot())
    assert again.accept(alert.id, verdicts.now).accepted
    assert not again.open


def test_a_drop_that_has_paged_already_pages_only_if_it_outlasts_that_page():
    verdicts = Verdicts()
    verdicts.run(3000, suspicious=0.3)
    local = Alert.firing("score_drop", 0, began=0, slice={"route": "c"}, summary="")
    (part,) = verdicts.run(500, 0.3, broken="c", others=[local])
    assert (part.page, part.part_of) == (False, local.id)
    (page,) = verdicts.run(100, 0.3, broken="c")
    assert (page.id, page.page) == (part.id, True)
