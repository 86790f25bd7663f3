"""The demo, from start to finish."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from exporters.drift import Alert
from sampler.errors import UserError
from sidescore.access import open_desk
from sidescore.config import Config
from sidescore.data_folder import DataFolder
from sidescore.demo.bot import SupportBot
from sidescore.desk import Desk
from sidescore.status import describe_case

_BROKEN_ROUTE = "/returns"
_PATIENCE_SECONDS = 90


def tell(data_dir: Path, say: Callable[[str], None], *, stay: bool) -> None:
    started = time.monotonic()
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
    with (
        _sidecar(data_dir) as url,
        open_desk(data_dir, Config()) as desk,
        closing(SupportBot(url)) as bot,
    ):
        say(f"A sidecar with default settings is running at {url}.")
        say("1. A support bot sends it 1,500 ordinary requests through the OpenTelemetry SDK.")
        _serve(bot, 1500)
        say(f"2. {_BROKEN_ROUTE} breaks: most of its answers now contradict their documents.")
        bot.wrong_share[_BROKEN_ROUTE] = 0.6
        _serve(bot, 1000)
        say("3. Each trace is scored once it has been quiet for 10 seconds ...")
        alert = _wait_for_alert(desk)
        say("")
        say(f"ALERT after {time.monotonic() - started:.0f} s: {alert.summary}")
        _show_results(desk, url, say)
        if stay:
            say(f"The bot goes on until Ctrl-C. Try `sidescore status --data-dir {data_dir}`.")
            while True:
                bot.serve(5)
                time.sleep(1)
    say("Next: run `sidescore serve`, and point your app's OTLP exporter at http://127.0.0.1:4318.")


@contextmanager
def _sidecar(data_dir: Path) -> Iterator[str]:
    folder = DataFolder(data_dir)
    if folder.exists():
        raise UserError(f"{data_dir} holds data already: give the demo a folder of its own")
    ports = ["--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"]
    command = [sys.executable, "-Pm", "sidescore", "serve", "--data-dir", str(data_dir), *ports]
    defaults = {k: v for k, v in os.environ.items() if not k.startswith("SIDESCORE_")}
    with subprocess.Popen(command, env=defaults, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not (address := folder.address()):
                if process.poll() is not None:
                    raise UserError(
                        f"the sidecar did not start: {process.communicate()[1].strip()}"
                    )
                time.sleep(0.1)
            yield address.url
        finally:
            process.terminate()
            process.communicate()


def _serve(bot: SupportBot, requests: int) -> None:
    for _ in range(requests // 100):
        bot.serve(100)
        time.sleep(0.3)


def _wait_for_alert(desk: Desk) -> Alert:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        status = desk.status()
        if not status.pending and (pages := [alert for alert in status.alerts if alert.page]):
            return pages[0]
        time.sleep(0.5)
    raise UserError(f"no alert came within {_PATIENCE_SECONDS} seconds")


def _show_results(desk: Desk, url: str, say: Callable[[str], None]) -> None:
    say("")
    say(f"From {url}/metrics:")
    for line in httpx.get(f"{url}/metrics", trust_env=False).text.splitlines():
        failures = all(label in line for label in ('"route"', '"faithfulness"', '"fail"'))
        if failures or line.startswith("sidescore_alert_firing"):
            say(f"  {line}")
    cases = desk.cases(["candidate"])
    say("")
    say(f"{len(cases)} failures were promoted to golden cases. The most certain:")
    say("")
    for case in cases[:3]:
        for line in describe_case(case):
            say(line)
