"""The real `sidescore` command, and a real sidecar process on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import duckdb
import httpx
import yaml

from tests.harness.traffic import request

COMMAND = [sys.executable, "-Pm", "sidescore"]
ENVIRONMENT = {name: v for name, v in os.environ.items() if not name.startswith("SIDESCORE_")}
QUICK = {"quiet_seconds": 0.3, "rootless_seconds": 3}


def sidescore(*arguments, check=True, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        env=ENVIRONMENT | (env or {}),
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def wait_for(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def stored_bytes(folder):
    """Every file as it lies, and every table as text, since DuckDB compresses strings."""
    found = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    for path in folder.rglob("*.duckdb"):
        with duckdb.connect(path) as database:
            for (table,) in database.sql("SHOW TABLES").fetchall():
                found.append(repr(database.sql(f'FROM "{table}"').fetchall()).encode())
    return b"\n".join(found)


class Sidecar:
    """Keeps its ports and its data over restarts."""

    def __init__(self, folder, config):
        folder.mkdir(exist_ok=True)
        self.data, self.log, self.config = folder / "data", folder / "log", folder / "config.yaml"
        self.http, self.grpc = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.config.write_text(yaml.safe_dump({"assembly": QUICK} | config))
        self.client = httpx.Client(base_url=f"http://{self.http}", trust_env=False, timeout=60)
        self.process = None

    def start(self):
        flags = ["--data-dir", self.data, "--config", self.config]
        flags += ["--http", self.http, "--grpc", self.grpc]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", *flags], stderr=log, env=ENVIRONMENT
            )
        wait_for(self._is_ready)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def post(self, body, path="/v1/traces", content_type="application/x-protobuf", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.client.post(path, content=body, headers={"content-type": content_type} | named)

    def send(self, spans, **options):
        self.post(request(spans, **options)).raise_for_status()

    def status(self):
        return self.client.get("/api/status").raise_for_status().json()

    def settled(self, interactions=0):
        """The status once nothing is pending and at least so many interactions are counted."""

        def when_settled():
            status = self.status()
            return not status["pending"] and status["interactions"] >= interactions and status

        return wait_for(when_settled)

    def command(self, *arguments, **options):
        return sidescore(*arguments, "--data-dir", self.data, "--config", self.config, **options)

    def lines(self, *arguments):
        return [json.loads(line) for line in self.command(*arguments).stdout.splitlines()]

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.client.get("/readyz").is_success
        except httpx.TransportError:
            return False
