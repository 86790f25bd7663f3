"""Finding a span's fields among its attributes.

An app sends the same few sets of attribute names over and over, so the vocabularies are matched
against each set once, and a span then costs only the values that are read.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from sampler.conventions.responses import COUNTS
from sampler.conventions.values import dig_first, structure, unflatten, word
from sampler.conventions.vocabulary import Field, Quirk, Vocabulary


@dataclass(frozen=True, slots=True)
class Source:
    key: str
    paths: tuple[tuple[str, ...], ...] = ()
    """Into the JSON that the attribute holds, to try in turn."""
    members: tuple[str, ...] = ()
    """The attributes under `key`, where it is the prefix of an indexed list."""


def locate(patterns: Sequence[str], keys: Sequence[str]) -> list[Source]:
    """The sources that a span with these attribute names has."""
    found = []
    for pattern in patterns:
        name, _, inside = pattern.partition("#")
        path = tuple(tuple(each.split(".")) for each in inside.split("|")) if inside else ()
        if name.endswith(".N"):
            prefix = name[:-1]
            members = [k for k in keys if k.startswith(prefix) and k[len(prefix) :][:1].isdecimal()]
            found += [Source(prefix, path, tuple(members))] if members else []
        elif "*" in name:
            found += [Source(key, path) for key in keys if fnmatchcase(key, name)]
        elif name in keys:
            found.append(Source(name, path))
    return found


class Layout:
    """Where everything lies in spans of one scope with one set of attribute names."""

    def __init__(
        self,
        vocabularies: Sequence[Vocabulary],
        slices: Mapping[str, Sequence[str]],
        scope: str,
        names: Sequence[object],
    ) -> None:
        keys = [name for name in names if isinstance(name, str)]
        self.vocabulary: Vocabulary | None = None
        self.kind: Source | None = None
        self.fields: dict[Field, list[Source]] = {}
        self.quirks: set[Quirk] = set()
        for vocabulary in (each for each in vocabularies if each.scope in scope):
            marks = locate([vocabulary.kind_attribute], keys) if vocabulary.kind_attribute else []
            if marks and not self.vocabulary:
                self.vocabulary, self.kind = vocabulary, marks[0]
            if marks or not vocabulary.kind_attribute:
                self.quirks.update(vocabulary.quirks)
            for field, patterns in vocabulary.fields.items():
                if sources := locate(patterns, keys):
                    self.fields.setdefault(field, []).extend(sources)
        located = ((name, locate(patterns, keys)) for name, patterns in slices.items())
        self.counts = [(f, self.fields[f]) for f in COUNTS if f in self.fields]
        self.slices = [(name, sources) for name, sources in located if sources]


class Fields:
    """One span's attributes, read by field."""

    __slots__ = ("_attributes", "_parsed", "_unwrap", "layout")

    def __init__(
        self, layout: Layout, attributes: dict[str, Any], unwrap: Callable[[Any], Any]
    ) -> None:
        self.layout = layout
        self._attributes = attributes
        self._unwrap = unwrap
        self._parsed: dict[str, Any] = {}

    def read(self, source: Source) -> Any:
        if source.members:
            start = len(source.key)
            return unflatten((k[start:], self._unwrap(self._attributes[k])) for k in source.members)
        if not source.paths:
            return self._unwrap(self._attributes[source.key])
        if source.key not in self._parsed:
            self._parsed[source.key] = structure(self._unwrap(self._attributes[source.key]))[0]
        if not isinstance(parsed := self._parsed[source.key], list | dict):
            return parsed if source.paths == (("0",),) else None
        return dig_first(parsed, source.paths)

    def first(self, field: Field) -> Any:
        sources = self.layout.fields.get(field)
        return self.first_of(sources) if sources else None

    def first_of(self, sources: Sequence[Source]) -> Any:
        for source in sources:
            if source.paths or source.members:
                value = self.read(source)
            else:
                value = self._unwrap(self._attributes[source.key])
            if value is not None and value != "":
                return value
        return None

    def word(self, field: Field) -> str | None:
        sources = self.layout.fields.get(field)
        return word(self.first_of(sources)) if sources else None

    def each(self, field: Field, *, indexed_last: bool = False) -> Iterator[tuple[Source, Any]]:
        sources = self.layout.fields.get(field, [])
        for source in sorted(sources, key=lambda s: bool(s.members)) if indexed_last else sources:
            value = self.read(source)
            if value is not None and value != "__REDACTED__":  # OpenInference's mask
                yield source, value
