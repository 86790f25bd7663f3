"""CPU time of the default scorers: python -m benchmarks.scorers_speed"""

import gc
import json
import random
import time
from collections.abc import Callable

from sampler.interaction import Document, Gap, Interaction, ModelCall, ToolCall
from sampler.language import detect_language
from scorers.panel import Panel
from scorers.settings import ScorersSettings

_TOPICS = ("refund", "invoice", "warranty claim", "data export", "plan upgrade", "return label")
_TEAMS = ("the billing team", "a workspace owner", "our support desk", "the warehouse")
_FACTS = (
    "A {topic} is looked at by {team} no later than {n} business days after you ask.",
    "There is a charge of ${amount} for each {topic} that is sent abroad.",
    "When {n} days pass with no reply, {team} takes the {topic} over from us.",
    "No one but {team} can withdraw a {topic} that was already agreed.",
    "The details of a {topic} stay on file for {n} months before they are erased.",
    "Anything worth more than ${amount} has to be signed off by {team}.",
    "Your plan covers {n} of these each year before any fee applies to you.",
    "You can track a {topic} from the Activity page of your own account.",
)


def support_trace(rng: random.Random, documents: int = 3) -> Interaction:
    """Documents of about 600 characters, a tool result, and an answer mostly copied from them."""
    topic = rng.choice(_TOPICS)

    def fill(fact: str) -> str:
        numbers = {"n": rng.randint(2, 45), "amount": rng.randint(5, 900)}
        return fact.format(topic=topic, team=rng.choice(_TEAMS), **numbers)

    texts = [[fill(fact) for fact in rng.sample(_FACTS, 8)] for _ in range(documents)]
    claims = rng.sample([sentence for text in texts for sentence in text], 5)
    if rng.random() < 0.1:
        claims[-1] = f"You will also be sent a ${rng.randint(10, 99)} gift."
    trace = unsampled(rng)
    trace.gap, trace.input = None, f"How long does a {topic} take on my plan?"
    trace.output = f"Thanks for asking. {' '.join(claims)}"
    trace.documents = [Document(" ".join(text)) for text in texts]
    trace.tools = [ToolCall("lookup", '{"id": 7}', json.dumps({"state": "open", "topic": topic}))]
    return trace


def unsampled(rng: random.Random) -> Interaction:
    model = rng.choice(("gpt-4o-mini", "gpt-4o", "in-house-70b"))
    call = ModelCall(model, input_tokens=rng.randint(100, 900), output_tokens=rng.randint(9, 200))
    return Interaction("", time.time(), calls=[call], seconds=rng.random(), gap=Gap.NOT_SAMPLED)


def large_trace(rng: random.Random) -> Interaction:
    """A context of 1 MB, and an answer of 200 sentences that copies none of it."""
    trace = support_trace(rng, documents=1750)
    others = (support_trace(rng).output or "" for _ in range(35))
    trace.output = " ".join(others).replace(" is ", " will be ").replace(" a ", " one ")
    return trace


def microseconds(work: Callable[[Interaction], object], traces: list[Interaction]) -> float:
    """The least of three runs, since others share the machine."""
    runs = []
    for _ in range(3):
        start = time.process_time()
        for trace in traces:
            work(trace)
        runs.append((time.process_time() - start) / len(traces) * 1e6)
    return min(runs)


def main() -> None:
    rng, panel = random.Random(0), Panel(ScorersSettings())
    sampled = [support_trace(rng) for _ in range(2000)]
    cases = {
        "unsampled trace": (panel.score, [unsampled(rng) for _ in range(50_000)]),
        "support trace": (panel.score, sampled),
        "1 MB context, long answer": (panel.score, [large_trace(rng)]),
        "language of an answer": (lambda trace: detect_language(trace.output), sampled),
    }
    gc.freeze()
    for name, (work, traces) in cases.items():
        print(f"{name:28}{microseconds(work, traces):12,.1f} µs")


if __name__ == "__main__":
    main()
