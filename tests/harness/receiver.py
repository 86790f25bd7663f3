"""An HTTP server on loopback that records what is posted to it."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int | None
    time: float


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []
        self.script = []
        """(status, headers) for the next posts. A status of None hangs up."""
        self.status = 200
        """For all after those."""
        self.answering = threading.Event()
        self.answering.set()

    def taken(self):
        return [json.loads(post.body) for post in self.posts if post.status == 200]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["content-length"]))
        status, headers = server.script.pop(0) if server.script else (server.status, {})
        given = {name.lower(): value for name, value in self.headers.items()}
        server.posts.append(Post(self.path, given, body, status, time.monotonic()))
        server.answering.wait()
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.answering.set()
            receiver.shutdown()
