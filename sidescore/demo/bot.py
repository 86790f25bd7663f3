"""A stand-in for a shop's support bot. No model runs: its answers are templates."""

import json
import random
import time
from typing import Any, NamedTuple

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON


class Topic(NamedTuple):
    question: str
    document: str
    answer: str


ROUTES = {
    "/returns": [
        Topic(
            "How long do I have to return the {item}?",
            "An unused {item} can be returned within {n} days of delivery.",
            "You can return an unused {item} within {n} days of delivery.",
        ),
        Topic(
            "When will I get the refund for my {item}?",
            "The refund for a returned {item} is paid {n} days after we inspect it.",
            "The refund for your {item} is paid {n} days after we inspect it.",
        ),
    ],
    "/shipping": [
        Topic(
            "What does express shipping cost for the {item}?",
            "Express shipping for the {item} costs ${n}, and it arrives the next day.",
            "Express shipping for the {item} costs ${n}.",
        ),
    ],
    "/warranty": [
        Topic(
            "How long is the warranty on the {item}?",
            "The {item} has a warranty of {n} months, which covers parts and repairs.",
            "The warranty on the {item} is {n} months, and covers parts and repairs.",
        ),
    ],
    "/rentals": [
        Topic(
            "What does it cost to rent the {item}?",
            "Renting the {item} costs ${n} a day, with cleaning included.",
            "It costs ${n} a day to rent the {item}, and cleaning is included.",
        ),
    ],
}
_ITEMS = ["tent", "kayak", "stove", "backpack", "headlamp", "hammock", "rain jacket", "bicycle"]
_ASIDES = ["", "", "", " My email is customer{n}@example.com.", " Call me on +1 202-555-01{n}."]
_MODELS = ["gpt-4o-mini", "claude-haiku-4-5"]
_INSTRUCTIONS = "You are the support assistant of an outdoor shop. Answer briefly."


def _messages(role: str, text: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


class SupportBot:
    def __init__(self, url: str) -> None:
        self.wrong_share = dict.fromkeys(ROUTES, 0.04)
        """How often each route answers with a number that its document does not give."""
        self._random = random.Random(0)
        resource = Resource({"service.name": "support-bot", "service.version": "1.4.0"})
        self._provider = TracerProvider(ALWAYS_ON, resource)
        exporter = OTLPSpanExporter(f"{url}/v1/traces", headers={})
        self._provider.add_span_processor(BatchSpanProcessor(exporter, max_queue_size=20_000))
        self._tracer = self._provider.get_tracer("support_bot")

    def serve(self, requests: int) -> None:
        for _ in range(requests):
            self._answer()
        self._provider.force_flush()

    def close(self) -> None:
        self._provider.shutdown()

    def _answer(self) -> None:
        pick = self._random
        route, item, model = pick.choice(list(ROUTES)), pick.choice(_ITEMS), pick.choice(_MODELS)
        topic, true = pick.choice(ROUTES[route]), pick.randint(10, 45)
        said = true + pick.randint(15, 50) if pick.random() < self.wrong_share[route] else true
        question = topic.question.format(item=item) + pick.choice(_ASIDES).format(n=true)
        document, answer = (
            topic.document.format(item=item, n=true),
            topic.answer.format(item=item, n=said),
        )
        request = {"http.route": route, "session.id": f"chat-{pick.getrandbits(40):x}"}
        retrieval = {
            "gen_ai.operation.name": "retrieval",
            "gen_ai.retrieval.documents": json.dumps([{"id": route[1:], "content": document}]),
        }
        chat: dict[str, Any] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": model,
            "gen_ai.system_instructions": json.dumps([{"type": "text", "content": _INSTRUCTIONS}]),
            "gen_ai.input.messages": _messages("user", question),
            "gen_ai.output.messages": _messages("assistant", answer),
            "gen_ai.response.finish_reasons": ["stop"],
            "gen_ai.usage.input_tokens": len(_INSTRUCTIONS + document + question) // 4,
            "gen_ai.usage.output_tokens": len(answer) // 4,
        }
        # Backdated, so that a request need not really take its time.
        end = time.time_ns()
        start = end - int(pick.lognormvariate(0, 0.3) * 1e9)
        found = start + (end - start) // 10
        root = self._tracer.start_span(f"POST {route}", attributes=request, start_time=start)
        within = trace.set_span_in_context(root)
        self._tracer.start_span("retrieval", within, attributes=retrieval, start_time=start).end(
            found
        )
        self._tracer.start_span(f"chat {model}", within, attributes=chat, start_time=found).end(end)
        root.end(end)
