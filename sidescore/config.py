"""The config: an optional YAML file, under SIDESCORE_ variables."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, get_args

import yaml
from pydantic import BaseModel, ValidationError, model_validator
from pydantic_core import ErrorDetails

from exporters.drift import DriftSettings
from exporters.events import EventsSettings
from exporters.golden.settings import GoldenSettings
from exporters.metrics.settings import MetricsSettings
from exporters.store.settings import StoreSettings
from exporters.webhook import WebhookSettings
from sampler.assembly.assembler import AssemblySettings
from sampler.conventions.own import AttributeSettings
from sampler.errors import UserError
from sampler.intake.kafka.settings import KafkaSettings
from sampler.intake.tables import opened
from sampler.redaction import RedactionSettings
from sampler.sampling import SamplingSettings
from sampler.settings import Settings
from sampler.slices import SliceSettings
from scorers.judges.method import JudgedSettings
from scorers.judges.rubric import RubricSettings
from scorers.judges.settings import JudgeName, JudgeSettings
from scorers.settings import ScorersSettings
from sidescore.server.settings import ServerSettings


class Config(Settings):
    server: ServerSettings = ServerSettings()
    """Where the sidecar listens, and who may call it."""
    kafka: KafkaSettings | None = None
    """Topics to read, besides OTLP."""
    attributes: AttributeSettings = AttributeSettings()
    """For an app that traces with attributes of its own."""
    slices: SliceSettings = SliceSettings()
    """Dimensions to add to service, environment, version, model, prompt, route and language."""
    sampling: SamplingSettings = SamplingSettings()
    """Whose text is scored."""
    redaction: RedactionSettings = RedactionSettings()
    """What is masked."""
    assembly: AssemblySettings = AssemblySettings()
    """When a trace counts as finished."""
    scorers: ScorersSettings = ScorersSettings()
    """Changes to the default scorers, and more of them."""
    judges: dict[JudgeName, JudgeSettings] = {}
    """Language models for the judged kinds of scorer to ask."""
    drift: DriftSettings = DriftSettings()
    """When to alert."""
    metrics: MetricsSettings = MetricsSettings()
    """What /metrics shows."""
    webhook: WebhookSettings | None = None
    """Where to post alerts, for a team with no Prometheus rules."""
    events: EventsSettings | None = None
    """Where to send scores as OpenTelemetry events."""
    golden: GoldenSettings = GoldenSettings()
    """Which failures become cases."""
    store: StoreSettings = StoreSettings()
    """What is kept, and for how long."""

    def judged(self) -> dict[str, JudgedSettings]:
        """The active scorers that ask a judge."""
        active = self.scorers.active().items()
        return {name: each for name, each in active if isinstance(each, JudgedSettings)}

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        dimensions = {"topic", *self.slices.root}
        by_attribute = {
            d for d, s in self.slices.root.items() if s[0] == "@model" or s[0][0] != "@"
        }
        scorers = self.scorers.active()
        uses: dict[str, tuple[Any, set[str]]] = {
            "sampling.slices": (self.sampling.slices, by_attribute),
            **{f"scorers.{name}.when": (each.when, dimensions) for name, each in scorers.items()},
        }
        if "scorers" in self.golden.model_fields_set:
            uses["golden.scorers"] = (self.golden.scorers, set(scorers))
        if self.events and "exclude" in self.events.model_fields_set:
            uses["events.exclude"] = (self.events.exclude, set(scorers))
        for index, floor in enumerate(self.drift.floors):
            uses[f"drift.floors.{index}.scorer"] = ([floor.scorer], set(scorers))
            uses[f"drift.floors.{index}.slice"] = (floor.slice, dimensions)
        uses |= self._judged_uses(dimensions)
        for key, (names, known) in uses.items():
            if unknown := sorted(set(names) - known):
                raise ValueError(f"{key}: {unknown[0]} is not one of {', '.join(sorted(known))}")
        return self

    def _judged_uses(self, dimensions: set[str]) -> dict[str, tuple[Any, set[str]]]:
        uses: dict[str, tuple[Any, set[str]]] = {}
        judged = self.judged()
        for name, each in judged.items():
            if not self.judges:
                raise ValueError(f"scorers.{name}.judge: add {each.judge[0]} under `judges`")
            uses[f"scorers.{name}.judge"] = (each.calls(), set(self.judges))
            local = self.scorers.active().keys() - judged.keys()
            uses[f"scorers.{name}.guide"] = (filter(None, [each.guide]), local)
            for index, special in enumerate(
                each.slices if isinstance(each, RubricSettings) else ()
            ):
                uses[f"scorers.{name}.slices.{index}.when"] = (special.when, dimensions)
        return uses


def load_config(path: Path | None, environment: Mapping[str, str] = os.environ) -> Config:
    values = _read(path) if path else {}
    overridden = _override(values, environment)
    try:
        return Config.model_validate(values, context={"folder": path.parent if path else Path()})
    except ValidationError as invalid:
        error = invalid.errors(include_input=False)[0]
        variables = (name for keys, name in overridden if error["loc"][: len(keys)] == keys)
        raise UserError(f"{next(variables, path or 'config')}: {_explain(error)}") from None


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML lets a repeated key win silently."""
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
        return super().construct_mapping(node, deep)


def _read(path: Path) -> dict[str, Any]:
    with opened(path) as file:
        try:
            values = yaml.load(file, _Loader) or {}
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UserError(f"{path}, line {line}: {error.problem}") from None
        except UnicodeError:
            raise
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            raise UserError(f"{path} is not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} should hold sections, such as `sampling: {{rate: 0.1}}`")
    return {section: value for section, value in values.items() if value is not None}


def _override(
    values: dict[str, Any], environment: Mapping[str, str]
) -> list[tuple[tuple[str, ...], str]]:
    """Apply SIDESCORE_SECTION__KEY variables, and return the keys that each one set.

    Others are not ours: Kubernetes sets SIDESCORE_PORT and more for a Service of that name.
    """
    overridden = []
    for name, text in sorted(environment.items()):
        section, _, rest = name.removeprefix("SIDESCORE_").lower().partition("_")
        if not name.startswith("SIDESCORE_") or section not in Config.model_fields:
            continue
        *branches, leaf = keys = (section, *filter(None, rest.removeprefix("_").split("__")))
        node = values
        for branch in branches:
            if not isinstance(node.get(branch), dict):
                node[branch] = {}
            node = node[branch]
        try:
            is_yaml = text == "null" or (text.startswith(("[", "{")) and text.endswith(("]", "}")))
            node[leaf] = yaml.safe_load(text) if is_yaml else text
        except (yaml.YAMLError, ValueError):
            raise UserError(f"{name} is not a valid YAML list or map") from None
        overridden.append((keys, name))
    return overridden


def _explain(error: ErrorDetails) -> str:
    keys = [str(key) for key in error["loc"] if key != "[key]"]
    if error["type"] == "extra_forbidden":
        close = get_close_matches(keys[-1].lower(), _keys_beside(keys), n=1)
        return f"unknown key {'.'.join(keys)}" + "".join(f" (did you mean {k}?)" for k in close)
    message = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    message = message.partition(" or instance of")[0]
    return f"{'.'.join(keys)}: {message[0].lower()}{message[1:]}" if keys else message


def _keys_beside(keys: list[str]) -> list[str]:
    model: type[BaseModel] = Config
    for key in keys[:-1]:
        annotation = model.model_fields[key].annotation if key in model.model_fields else None
        types = (t for t in (annotation, *get_args(annotation)) if isinstance(t, type))
        inner = next((t for t in types if issubclass(t, BaseModel)), None)
        if inner is None:
            return []
        model = inner
    return list(model.model_fields)
