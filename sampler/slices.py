"""The dimensions by which traffic is sliced."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, RootModel, StringConstraints, field_validator

from sampler.interaction import Interaction
from sampler.language import detect_language

_DEFAULTS = {
    "service": ["service.name"],
    "environment": [
        "deployment.environment.name",
        "deployment.environment",
        "langfuse.environment",
    ],
    "version": ["service.version", "langfuse.release", "langfuse.version"],
    "model": ["@model"],
    "prompt": [
        "gen_ai.prompt.version",
        "llm.prompt_template.version",
        "langfuse.observation.prompt.version",
        "traceloop.prompt.version",
        "gen_ai.prompt.name",
    ],
    "route": ["http.route", "ai.telemetry.functionId"],
    "language": ["@language"],
}
_DAY = 86_400
_DATE_SUFFIX = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")


def _language(interaction: Interaction) -> str | None:
    """The question's, so that an app which starts to answer in another stays in its slice."""
    texts = filter(None, (interaction.input, interaction.output))
    return next(filter(None, map(detect_language, texts)), None)


def _length(interaction: Interaction) -> str | None:
    if interaction.input is None:
        return None
    return ("short", "medium", "long")[bisect_right((200, 2000), len(interaction.input))]


def _document_age(interaction: Interaction) -> str | None:
    dates = [document.updated for document in interaction.documents if document.updated]
    if not dates:
        return None
    names = ("under a month", "under a year", "over a year")
    return names[bisect_right((30 * _DAY, 365 * _DAY), interaction.time - min(dates))]


_FROM_TEXT = {"@language": _language, "@length": _length, "@document_age": _document_age}


def _known(source: str) -> str:
    if source.startswith("@") and source not in ("@model", *_FROM_TEXT):
        raise ValueError(f"should be an attribute, @model, {', '.join(_FROM_TEXT)}")
    return source


Dimension = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Source = Annotated[str, StringConstraints(min_length=1), AfterValidator(_known)]


class SliceSettings(RootModel[dict[Dimension, list[Source]]]):
    """Each dimension's attribute, or several to try in turn. `null` turns a default one off."""

    root: dict[Dimension, list[Source]] = _DEFAULTS

    @field_validator("root", mode="before")
    @classmethod
    def _over_defaults(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        listed = {name: [each] if isinstance(each, str) else each for name, each in given.items()}
        return {name: sources for name, sources in (_DEFAULTS | listed).items() if sources}


@lru_cache(maxsize=1024)
def undated(model: str) -> str:
    return _DATE_SUFFIX.sub("", model)


class Slicer:
    """Adds the dimensions that are worked out rather than read from an attribute."""

    def __init__(self, settings: SliceSettings) -> None:
        dimensions = settings.root.items()
        self._of_model = [name for name, sources in dimensions if "@model" in sources]
        self._of_text = [
            (name, _FROM_TEXT[source])
            for name, sources in dimensions
            for source in sources
            if source in _FROM_TEXT
        ]

    def add_model(self, interaction: Interaction, requested: str | None) -> None:
        """A failed call knows only the name that it asked for, and must land in the same slice."""
        if model := requested or (interaction.model and undated(interaction.model)):
            for name in self._of_model:
                interaction.slices.setdefault(name, model)

    def add_text(self, interaction: Interaction) -> None:
        for name, derive in self._of_text:
            if name not in interaction.slices and (value := derive(interaction)):
                interaction.slices[name] = value
