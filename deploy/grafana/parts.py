"""The parts that the dashboards are built from: queries, panels and variables."""

from collections.abc import Mapping, Sequence
from typing import Any

Json = dict[str, Any]

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
JOB = 'job=~"$job"'


def series(name: str, *matchers: str) -> str:
    return f"sidescore_{name}{{{', '.join([JOB, *matchers])}}}"


def rate(name: str, *matchers: str, by: str = "", over: str = "$window") -> str:
    return f"sum{f' by ({by}) ' if by else ''}(rate({series(name, *matchers)}[{over}]))"


def quantile(q: float, name: str, *matchers: str, by: str = "le", over: str = "$window") -> str:
    return f"histogram_quantile({q}, {rate(f'{name}_bucket', *matchers, by=by, over=over)})"


def share(name: str, part: str, whole: str, *matchers: str, **how: str) -> str:
    return f"{rate(name, *matchers, part, **how)} / {rate(name, *matchers, whole, **how)}"


def panel(kind: str, title: str, about: str, unit: str, size: Sequence[int], **more: Any) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "datasource": SOURCE,
        "gridPos": {"w": size[0], "h": size[1]},
        "fieldConfig": {"defaults": {"unit": unit}, "overrides": []},
    } | more


def stat(title: str, about: str, unit: str, expr: str, *, bad_from: float | None = None) -> Json:
    made = panel("stat", title, about, unit, (4, 4), targets=[{"expr": expr, "instant": True}])
    steps: list[Json] = [{"color": "text" if bad_from is None else "green", "value": None}]
    steps += [] if bad_from is None else [{"color": "red", "value": bad_from}]
    made["fieldConfig"]["defaults"]["thresholds"] = {"mode": "absolute", "steps": steps}
    return made | {"options": {"graphMode": "none", "reduceOptions": {"calcs": ["lastNotNull"]}}}


def graph(
    title: str, about: str, unit: str, lines: Mapping[str, str], *, exemplars: bool = False
) -> Json:
    targets = [
        {"expr": expr, "legendFormat": legend, "range": True, "exemplar": exemplars}
        for legend, expr in lines.items()
    ]
    made = panel("timeseries", title, about, unit, (12, 8), targets=targets)
    made["fieldConfig"]["defaults"] |= {"min": 0, "color": {"mode": "palette-classic"}}
    legend = {"showLegend": True, "displayMode": "list", "placement": "bottom"}
    return made | {"options": {"legend": legend, "tooltip": {"mode": "multi", "sort": "desc"}}}


def table(title: str, about: str, expr: str, columns: Sequence[str], value: str = "") -> Json:
    """`columns` are labels. The query's value, a ratio, is shown only if `value` names it."""
    names = [*columns, "Value"] if value else list(columns)
    order = {name: index for index, name in enumerate(names)}
    steps = [
        {"id": "filterFieldsByName", "options": {"include": {"names": names}}},
        {"id": "organize", "options": {"indexByName": order, "renameByName": {"Value": value}}},
    ]
    targets = [{"expr": expr, "instant": True, "format": "table"}]
    made = panel("table", title, about, "none", (12, 8), targets=targets, transformations=steps)
    if value:
        made["options"] = {"sortBy": [{"displayName": value, "desc": True}]}
        override(made, value, "unit", "percentunit")
    return made


def override(made: Json, column: str, setting: str, value: object) -> None:
    matcher, properties = {"id": "byName", "options": column}, [{"id": setting, "value": value}]
    made["fieldConfig"]["overrides"].append({"matcher": matcher, "properties": properties})


def variable(label: str, selector: str, *, many: bool = False, first: str = "") -> Json:
    chosen = "$__all" if many else first
    return {
        "type": "query",
        "name": label,
        "datasource": SOURCE,
        "query": f"label_values({selector}, {label})",
        "refresh": 2,
        "sort": 1,
        "current": {"text": "All" if many else first, "value": chosen},
    } | ({"multi": True, "includeAll": True, "allValue": ".+"} if many else {})


def dashboard(name: str, title: str, variables: Sequence[Json], panels: Sequence[Json]) -> Json:
    x = y = height = 0
    for number, each in enumerate(panels, 1):
        if x + each["gridPos"]["w"] > 24:
            x, y = 0, y + height
        each["id"] = number
        each["gridPos"] |= {"x": x, "y": y}
        x, height = x + each["gridPos"]["w"], each["gridPos"]["h"]
        for index, target in enumerate(each["targets"]):
            target |= {"refId": chr(ord("A") + index), "datasource": SOURCE}
    source = {"type": "datasource", "name": "datasource", "query": "prometheus"}
    job = variable("job", "sidescore_build_info", many=True)
    return {
        "uid": f"sidescore-{name}",
        "title": f"sidescore / {title}",
        "tags": ["sidescore"],
        "schemaVersion": 39,
        "editable": False,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-6h", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["sidescore"], "keepTime": True}],
        "templating": {"list": [source, job, *variables]},
        "panels": panels,
    }
