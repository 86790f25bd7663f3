"""One incident, from traces to a page and back, through the files that deploy/ ships."""

import json
import math
import re
import socket
import time
from contextlib import ExitStack
from string import Template
from types import SimpleNamespace

import pytest

from tests.harness.process import Sidecar, wait_for
from tests.harness.receiver import receiving
from tests.harness.traffic import FAITHFUL, UNFAITHFUL, key_values, rag_trace, span
from tests.services.prometheus import DEPLOY, alertmanager, prometheus, promtool

pytestmark = pytest.mark.services

BROKEN = '/returns "é" \\ <!here>'
ROUTES = ["/orders", "/shipping", BROKEN]
DASHBOARDS = {
    path.stem: json.loads(path.read_text()) for path in DEPLOY.glob("grafana/dashboards/*.json")
}
TARGETS = [
    pytest.param(panel, target, id=f"{name}: {panel['title']} {target['refId']}")
    for name, dashboard in sorted(DASHBOARDS.items())
    for panel in dashboard["panels"]
    for target in panel["targets"]
]
CHOSEN = {"job": ".+", "instance": ".+", "value": ".+", "dimension": "route"}
CHOSEN |= {"scorer": "faithfulness", "window": "15m", "__range": "6h", "__rate_interval": "1m"}


def filled(query):
    """As Grafana fills in its variables."""
    return Template(query).substitute(CHOSEN)


def send_traffic(sidecar, *, broken):
    spans = []
    for number in range(300):
        route, turn = ROUTES[number % 3], number // 3
        wrong = turn % 5 < 3 if broken and route == BROKEN else turn % 50 == 0
        answer, root = UNFAITHFUL if wrong else FAITHFUL, {"http.route": route}
        retriever, call, top = rag_trace(answer=answer, root=root)
        call.attributes.extend(key_values({"gen_ai.response.time_to_first_chunk": 0.2}))
        spans += [call, top] if turn == 1 else [retriever, call, top]
    counted = sidecar.status()["interactions"]
    sidecar.send([*spans, span(spans[0].trace_id[::-1])])
    sidecar.settled(counted + 300)


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    with ExitStack() as stack:
        pager, chat, collector = (stack.enter_context(receiving()) for _ in range(3))
        no_broker = stack.enter_context(socket.socket())
        no_broker.bind(("127.0.0.1", 0))
        config = {
            "sampling": {"rate": 1},
            "drift": {"resolve_after_seconds": 0},
            "webhook": {"url": chat.url},
            "events": {"endpoint": collector.url, "outcomes": ["fail"]},
            "kafka": {"brokers": [f"127.0.0.1:{no_broker.getsockname()[1]}"]},
        }
        sidecar = Sidecar(folder / "sidecar", config)
        stack.callback(sidecar.client.close)
        stack.callback(lambda: sidecar.process and sidecar.kill())
        sidecar.start()
        manager = stack.enter_context(alertmanager(folder, pager.url))
        server = stack.enter_context(prometheus(folder, sidecar.http, manager.address))
        wait_for(lambda: server.query("up == 1"))
        seen = SimpleNamespace(server=server, sidecar=sidecar, start=time.time(), chat=chat)

        def traffic_until(condition, *, broken):
            for _ in range(30):
                send_traffic(sidecar, broken=broken)
                if condition([alert for alert in sidecar.status()["alerts"] if alert["page"]]):
                    return
            pytest.fail(f"the watch did not follow: {sidecar.status()['alerts']}")

        traffic_until(lambda _: sidecar.status()["interactions"] >= 1500, broken=False)
        traffic_until(bool, broken=True)
        wait_for(pager.taken)
        seen.scrape = sidecar.client.get("/metrics").content

        sidecar.kill()
        wait_for(lambda: server.query("up == 0"))
        sidecar.start()
        wait_for(lambda: server.query("up == 1"))
        seen.pages_after_restart = pager.taken()

        traffic_until(lambda pages: not pages, broken=False)
        wait_for(lambda: pager.taken()[-1]["status"] == "resolved")
        seen.pages = pager.taken()
        yield seen


def test_promtool_accepts_the_config_and_the_rules_pass_their_unit_tests():
    promtool("check", "config", "--lint-fatal", DEPLOY / "prometheus/prometheus.yml")
    promtool("test", "rules", DEPLOY / "prometheus/rules.test.yml")


def test_promtool_finds_nothing_wrong_with_the_metrics(incident):
    assert b"sidescore_alert_firing{" in incident.scrape
    promtool("check", "metrics", given=incident.scrape)


def test_alertmanager_delivers_one_page_through_a_crash_and_then_its_resolution(incident):
    (fired,), (resolved,) = (each["alerts"] for each in incident.pages)
    assert len(incident.pages_after_restart) == 1
    assert (fired["status"], resolved["status"]) == ("firing", "resolved")
    assert fired["labels"] == resolved["labels"]
    named = {"alertname": "SidescoreQualityDropped", "scorer": "faithfulness"}
    assert (named | {"slice": f"route={BROKEN}"}).items() <= fired["labels"].items()
    description = fired["annotations"]["description"]
    assert re.search(r"route=/returns.*Example traces: [0-9a-f]{32}", description)
    assert "<" not in description


def test_the_sidecars_own_webhook_tells_the_same(incident):
    wait_for(lambda: any(m["alert"]["state"] == "resolved" for m in incident.chat.taken()))
    told = {(m["alert"]["id"], m["alert"]["state"]) for m in incident.chat.taken()}
    paged = incident.pages[0]["commonLabels"]["id"]
    assert told == {(paged, "firing"), (paged, "resolved")}


def test_prometheus_counts_what_the_sidecar_counts(incident):
    counted = incident.sidecar.status()["scores"]["faithfulness"]["fail"]
    expr = 'sidescore_scores_total{scorer="faithfulness", outcome="fail"}'
    wait_for(lambda: incident.server.query(f"{expr} == {counted}"))
    assert incident.server.query(f"resets({expr}[1h]) == 0")


def test_every_rule_is_healthy_and_every_record_has_data(incident):
    rules = [rule for group in incident.server.api("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    for name in (rule["name"] for rule in rules if rule["type"] == "recording"):
        assert has_numbers(incident.server.since(incident.start, name)), name


def has_numbers(result):
    return any(math.isfinite(float(value)) for each in result for _, value in each["values"])


@pytest.mark.parametrize(("panel", "target"), TARGETS)
def test_every_dashboard_query_returns_data(incident, panel, target):
    result = incident.server.since(incident.start, filled(target["expr"]))
    assert has_numbers(result)
    shown = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
    for step in panel.get("transformations", [])[:1]:
        shown |= set(step["options"]["include"]["names"]) - {"Value"}
    assert shown <= {label for each in result for label in each["metric"]}


@pytest.mark.parametrize(
    ("panel", "target"), [each for each in TARGETS if each.values[1].get("exemplar")]
)
def test_exemplars_lead_to_stored_traces(incident, panel, target):
    found = incident.server.api("query_exemplars", query=filled(target["expr"]), start=0)
    assert found or "first_chunk" in target["expr"]
    for series in found[:1]:
        trace_id = series["exemplars"][0]["labels"]["trace_id"]
        (line,) = incident.sidecar.lines("traces", "--trace", trace_id)
        assert (
            "failures" not in panel["title"] or line["scores"]["faithfulness"]["outcome"] == "fail"
        )


@pytest.mark.parametrize("name", sorted(DASHBOARDS))
def test_every_dashboard_variable_offers_its_default(incident, name):
    for variable in DASHBOARDS[name]["templating"]["list"]:
        if variable["type"] == "query":
            selector, label = re.fullmatch(
                r"label_values\((.*), (\w+)\)", variable["query"]
            ).groups()
            values = incident.server.api(f"label/{label}/values", **{"match[]": filled(selector)})
            assert values
            assert variable["current"]["value"] in ["$__all", *values]
