"""The rules, dashboards and docs agree with each other, and with what is exported."""

import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest
import yaml

from exporters.drift.alert import Kind
from exporters.judging.report import JudgingReport
from exporters.metrics.metrics import Health, Metrics

ROOT = Path(__file__).parents[3]
RULES = ROOT / "deploy/prometheus/rules.yml"
DASHBOARDS = sorted((ROOT / "deploy/grafana/dashboards").glob("*.json"))
GROUPS = yaml.safe_load(RULES.read_text())["groups"]
ALERTS = [rule for group in GROUPS for rule in group["rules"] if "alert" in rule]


@pytest.fixture(scope="module")
def exported():
    metrics = Metrics()
    sender = SimpleNamespace(undelivered=list, dropped=0, sent=0)
    metrics.health = Health(scorers={"cost": "cost"}, kafka_lag=0, webhook=sender, events=sender)
    metrics.health.judging = JudgingReport()
    return set(re.findall(r"^# TYPE (\w+)", metrics.render("")[0].decode(), re.MULTILINE))


def mentioned(path):
    names = re.findall(r"(?<![:\w])sidescore_\w*[a-z]\b", path.read_text())
    # The process's own metrics come from /proc, which only Linux has.
    return {name.removesuffix("_bucket") for name in names if "_process_" not in name}


@pytest.mark.parametrize("path", [RULES, *DASHBOARDS, ROOT / "docs/runbook.md"], ids=str)
def test_every_metric_that_is_used_is_exported(path, exported):
    assert set() < mentioned(path) <= exported


def test_the_manual_lists_exactly_what_is_exported(exported):
    assert mentioned(ROOT / "docs/metrics.md") == {n for n in exported if "_process_" not in n}


def test_every_kind_that_pages_has_a_rule():
    ruled = re.findall(r'page="true", kind="(\w+)"', RULES.read_text())
    assert set(get_args(Kind)) - set(ruled) == {"mix_shift", "topic_shift", "digest"}


@pytest.mark.parametrize("rule", ALERTS, ids=lambda rule: rule["alert"])
def test_every_alert_keeps_the_conventions_and_has_a_runbook_and_a_unit_test(rule):
    name, annotations = rule["alert"], rule["annotations"]
    assert re.fullmatch(r"Sidescore([A-Z][a-z]+)+", name)
    assert rule["labels"]["severity"] in ("critical", "warning", "info")
    assert "{{" not in annotations["summary"]
    assert "{{" in annotations["description"]
    assert annotations["runbook"] == f"docs/runbook.md#{name.lower()}"
    assert f"\n### {name}\n" in (ROOT / "docs/runbook.md").read_text()
    assert name in RULES.with_name("rules.test.yml").read_text()


def test_the_dashboards_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "deploy/grafana/generate.py", tmp_path], check=True)
    generated = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert generated == {path.name: path.read_text() for path in DASHBOARDS}


@pytest.mark.parametrize("path", DASHBOARDS, ids=lambda path: path.stem)
def test_panels_do_not_overlap_and_use_only_declared_variables(path):
    dashboard = json.loads(path.read_text())
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in dashboard["panels"])
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]
    assert len(cells) == len(set(cells))
    assert max(cells)[0] == 23
    declared = {variable["name"] for variable in dashboard["templating"]["list"]}
    assert set(re.findall(r"\$\{?([a-z]+)", path.read_text())) == declared
