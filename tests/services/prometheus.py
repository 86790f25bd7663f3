"""A real Prometheus and Alertmanager on loopback, run from the configs in deploy/prometheus."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import yaml

from tests.harness.process import free_port, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"


class Service:
    def __init__(self, address):
        self.address = address

    def get(self, path, **parameters):
        url = f"http://{self.address}{path}"
        return httpx.get(url, params=parameters, trust_env=False, timeout=30)

    def api(self, path, **parameters):
        reply = self.get(f"/api/v1/{path}", **parameters).json()
        assert reply["status"] == "success", (parameters, reply)
        return reply["data"]

    def query(self, expr):
        return self.api("query", query=expr)["result"]

    def since(self, start, expr):
        return self.api("query_range", query=expr, start=start, end=time.time(), step=1)["result"]


@contextmanager
def alertmanager(folder, pages_url):
    config = _shipped("alertmanager.yml")
    config["route"] |= {"group_wait": "0s", "group_interval": "1s"}
    (pages,) = (each for each in config["receivers"] if each["name"] == "pages")
    pages["webhook_configs"] = [{"url": pages_url, "send_resolved": True}]
    flags = [f"--storage.path={folder}/alerts", "--cluster.listen-address="]
    with _running("prometheus-alertmanager", folder, config, flags) as service:
        yield service


@contextmanager
def prometheus(folder, sidecar_address, alertmanager_address):
    config = _shipped("prometheus.yml")
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [sidecar_address]}]
    config["alerting"]["alertmanagers"] = [
        {"static_configs": [{"targets": [alertmanager_address]}]}
    ]
    flags = [f"--storage.tsdb.path={folder}/tsdb", "--enable-feature=exemplar-storage"]
    with _running("prometheus", folder, config, flags) as service:
        yield service


def promtool(*arguments, given=None):
    done = subprocess.run(["promtool", *arguments], input=given, capture_output=True, timeout=120)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def _shipped(name):
    return yaml.safe_load((DEPLOY / "prometheus" / name).read_text())


@contextmanager
def _running(program, folder, config, flags):
    service, log = Service(f"127.0.0.1:{free_port()}"), folder / f"{program}.log"
    (path := folder / f"{program}.yml").write_text(yaml.safe_dump(config))
    command = [program, f"--config.file={path}", f"--web.listen-address={service.address}", *flags]

    def is_ready():
        assert process.poll() is None, log.read_text()
        try:
            return service.get("/-/ready").is_success
        except httpx.TransportError:
            return False

    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            wait_for(is_ready)
            yield service
        finally:
            process.kill()
