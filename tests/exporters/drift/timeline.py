"""An app on an injected clock, whose traffic a test bends as time goes by."""

import math
import random

from exporters.drift import DriftSettings, Watch
from sampler.interaction import Interaction
from scorers.score import Score, Scored

MINUTE, HOUR, DAY = 60, 3600, 86_400
MONDAY = 1_767_571_200
ROUTES = {"search": 0.04, "billing": 0.04, "returns": 0.04, "legal": 0.2}
MIX = ["search"] * 4 + ["billing"] * 3 + ["returns"] * 2 + ["legal"]


class App:
    def __init__(self, seed=0, **settings):
        self.chance = random.Random(seed)
        self.settings = DriftSettings(**settings)
        self.watch = Watch(self.settings)
        self.now = MONDAY
        self.changes = []
        self.made = 0

    def trace(self, **slices):
        chance = self.chance
        route = chance.choice(MIX)
        usual = {"service": "bot", "version": "1", "route": route, "tenant": chance.choice("abcde")}
        slices = usual | slices
        self.made += 1
        name = f"{self.made:032x}"
        scores = {
            "faithfulness": self.verdict(ROUTES.get(slices["route"], 0.04)),
            "relevance": self.verdict(0.03),
            "errors": self.verdict(0.005),
            "latency": Score("pass", chance.lognormvariate(2 * (slices["route"] == "legal"), 0.4)),
            "cost": Score("pass", chance.lognormvariate(-6, 0.2)),
        }
        return Scored(Interaction(name, 0, slices=slices, session_id=name), scores)

    def verdict(self, rate, **fields):
        return Score("fail" if self.chance.random() < rate else "pass", **fields)

    def failing(self, rate, scorers=("faithfulness",), **where):
        def bend(scored):
            if where.items() <= scored.interaction.slices.items():
                scored.scores |= {scorer: self.verdict(rate) for scorer in scorers}

        return bend

    def send(self, batch, after=1):
        self.now += after
        changes = self.watch.observe(batch, self.now)
        self.changes += changes
        return changes

    def run(self, traces, *bends, seconds=None, each=100):
        """Return the alerts that changed. A bend edits a trace, or returns another in its place."""
        calls, known = math.ceil(traces / each), len(self.changes)
        for _ in range(calls):
            batch = [self.trace() for _ in range(each)]
            for bend in bends:
                batch = [bend(scored) or scored for scored in batch]
            self.send(batch, seconds / calls if seconds else 1)
        return self.changes[known:]

    def idle(self, seconds):
        return [alert for _ in range(seconds // 300) for alert in self.send([], 300)]

    def restart(self, down=0):
        self.watch = Watch(self.settings, self.watch.snapshot())
        self.now += down


def told(alerts, state="firing"):
    return [(alert.kind, alert.slice) for alert in alerts if alert.state == state]


def pages(alerts):
    return told(alert for alert in alerts if alert.page)
