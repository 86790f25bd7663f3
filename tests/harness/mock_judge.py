"""A judge on loopback that speaks both protocols, and misbehaves on request."""

import json
import math
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sampler.interaction import Document, Interaction
from sampler.redaction import RedactionSettings, Redactor
from scorers.judges.exhibit import Exhibit
from sidescore.config import Config
from sidescore.judging.wiring import open_court
from tests.harness.traffic import DOCUMENT, FAITHFUL, QUESTION


@dataclass
class Asked:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def task(self):
        return self.body.get("system") or self.body["messages"][0]["content"]

    @property
    def data(self):
        return self.body["messages"][-1]["content"]

    def part(self, tag):
        return re.search(rf"(?s)<{tag}>(.*?)</{tag}>", self.data)[1].strip()


@dataclass
class Says:
    """A reply. Text or a dict stands for `Says(text)`."""

    text: str | dict = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    ending: str | None = None
    tokens: list | None = None
    """Each a text, or {text: probability} with the chosen one first."""
    raw: bytes | None = None
    """The whole body. No bytes at all hangs up."""
    delay: float = 0
    drip: float = 0


def claims(*verdicts, claim="a claim"):
    return {"claims": [{"claim": claim, "verdict": verdict} for verdict in verdicts]}


def by_numbers(asked):
    """An answer is supported unless it says 90."""
    answer = asked.part("answer")
    return claims("no" if "90" in answer else "yes", claim=answer)


class MockJudge(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.asked = []
        self.script = []
        """Replies to the next requests."""
        self.answer = by_numbers
        """For all after those: a reply, or a function of the request."""
        self.answering = threading.Event()
        self.answering.set()
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()

    def config(self, scorer=None, **judge):
        """Config sections for one scorer, named `claims`."""
        return {
            "judges": {"main": {"url": self.url, "model": "mock-judge"} | judge},
            "scorers": {"claims": {"kind": "qag", "judge": "main"} | (scorer or {})},
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.path, headers, body, time.monotonic())
        with server.lock:
            server.asked.append(asked)
            says = server.script.pop(0) if server.script else server.answer
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        says = says(asked) if callable(says) else says
        says = says if isinstance(says, Says) else Says(says)
        server.answering.wait()
        time.sleep(says.delay)
        with server.lock:
            server.at_once -= 1
        if says.raw != b"":
            with suppress(ConnectionError):
                self._send(says, says.raw or json.dumps(self._body(says)).encode())

    def _send(self, says, body):
        self.send_response(says.status)
        for name, value in says.headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [bytes([byte]) for byte in body] if says.drip else [body]:
            self.wfile.write(piece)
            time.sleep(says.drip)

    def _body(self, says):
        text = says.text if isinstance(says.text, str) else json.dumps(says.text)
        if says.status != 200:
            return {"error": {"message": text}}
        if self.path.endswith("/messages"):
            return {
                "content": [
                    {"type": "thinking", "thinking": "Hm."},
                    {"type": "text", "text": text},
                ],
                "stop_reason": says.ending or "end_turn",
                "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20},
            }
        choice = {"message": {"content": text}, "finish_reason": says.ending or "stop"}
        if says.tokens:
            listed = [_token(each) for each in says.tokens]
            choice["logprobs"] = {"content": listed}
            choice["message"]["content"] = "".join(each["token"] for each in listed)
        return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}

    def log_message(self, *_):
        pass


def _token(given):
    chances = {given: 1} if isinstance(given, str) else given
    top = [{"token": text, "logprob": math.log(chance)} for text, chance in chances.items()]
    return top[0] | {"top_logprobs": top}


@contextmanager
def mock_judge():
    with MockJudge() as judge:
        threading.Thread(target=judge.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield judge
        finally:
            judge.answering.set()
            judge.shutdown()


@cache
def _redactor():
    return Redactor(RedactionSettings(), b"tests")


def court_of(config, books=None):
    return open_court(Config(**config), _redactor(), books)


def exhibit(answer=FAITHFUL, documents=(DOCUMENT,), reference=None, baseline=None, **fields):
    fields = {
        "input": QUESTION,
        "output": answer,
        "documents": [*map(Document, documents)],
    } | fields
    return Exhibit(Interaction("ab" * 16, 0, **fields), reference, baseline)
