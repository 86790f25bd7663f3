"""Users' own scorers: a Python function, named by file or entry point."""

import hashlib
import inspect
import math
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Real
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import Any, Literal, Self

import msgspec
import numpy as np
from pydantic import JsonValue, PositiveFloat, model_validator

from sampler.errors import UserError
from sampler.interaction import Interaction
from sampler.settings import ConfigPath
from scorers.score import Score
from scorers.scorer import TextScorer, ThresholdSettings
from scorers.text.reading import Reading

ENTRY_POINTS = "sidescore.scorers"
_FIRST_REST, _LONGEST_REST = 5.0, 600.0
"""Seconds for which a scorer that timed out is left alone. It doubles each time in a row."""
_MOST_STUCK = 4
_Job = tuple[Interaction, Future[object]]


class PythonSettings(ThresholdSettings):
    kind: Literal["python"] = "python"
    """The kind of scorer."""
    file: ConfigPath | None = None
    """A Python file that defines the function."""
    function: str = "score"
    """The function's name in that file."""
    entry_point: str | None = None
    """Instead of a file: the name of an installed entry point in the `sidescore.scorers` group."""
    options: dict[str, JsonValue] = {}
    """Keyword arguments for the function."""
    timeout_seconds: PositiveFloat = 1.0
    """A call that takes longer gives `error`."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.entry_point is None):
            raise ValueError("needs either `file` or `entry_point`")
        return self

    def build(self, name: str) -> "Plugin":
        try:
            function = self._load()
            inspect.signature(function).bind(None, **self.options)
        except UserError as error:
            raise UserError(f"scorers.{name}: {error}") from None
        except (Exception, SystemExit) as error:
            problem = f"{type(error).__name__}: {error}".partition("\n")[0]
            source = self.file or self.entry_point
            raise UserError(f"scorers.{name}: cannot use {source}: {problem}") from None
        return Plugin(function, self)

    def _load(self) -> Callable[..., object]:
        if self.file:
            function = getattr(_import(self.file), self.function)
        elif found := entry_points(group=ENTRY_POINTS, name=self.entry_point or ""):
            function = next(iter(found)).load()
        else:
            raise UserError(f"no entry point {self.entry_point} is installed in {ENTRY_POINTS}")
        if inspect.iscoroutinefunction(function):
            raise UserError("the function must be a plain one, not async")
        loaded: Callable[..., object] = function
        return loaded


def _import(path: Path) -> Any:
    # Under a private name, since a user's file may well be called scorers.py.
    name = f"_sidescore_plugin_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise UserError(f"{path} is not a Python file")
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Plugin(TextScorer):
    """Calls the function on a thread of its own, so that one that hangs can be left behind."""

    def __init__(self, function: Callable[..., object], settings: PythonSettings) -> None:
        self._function, self._settings = function, settings
        source = settings.file or getattr(inspect.getmodule(function), "__file__", None)
        self.files = [Path(source)] if source else []
        self._jobs: SimpleQueue[_Job | None] | None = None
        self._stuck: list[Future[object]] = []
        self._rest, self._resting_until = _FIRST_REST, 0.0

    def score(self, reading: Reading) -> Score:
        self._stuck = [call for call in self._stuck if not call.done()]
        if monotonic() < self._resting_until or len(self._stuck) >= _MOST_STUCK:
            return Score("error", reason="the scorer is paused after a timeout")
        if self._jobs is None:
            self._jobs = SimpleQueue()
            threading.Thread(target=self._work, args=(self._jobs,), daemon=True).start()
        call: Future[object] = Future()
        # A copy, so that the function cannot change what is stored.
        copy = msgspec.msgpack.decode(msgspec.msgpack.encode(reading.interaction), type=Interaction)
        self._jobs.put((copy, call))
        try:
            error = call.exception(self._settings.timeout_seconds)
        except TimeoutError:
            self.close()
            self._stuck.append(call)
            self._resting_until = monotonic() + self._rest
            self._rest = min(2 * self._rest, _LONGEST_REST)
            return Score("error", reason="the scorer timed out")
        self._rest = max(_FIRST_REST, self._rest * 0.99)
        if error:
            # The message may quote text, so only the type is told.
            return Score("error", reason=f"the scorer raised {type(error).__name__}")
        return _as_score(call.result(), self._settings.threshold)

    def close(self) -> None:
        if self._jobs:
            self._jobs.put(None)
        self._jobs = None

    def _work(self, jobs: "SimpleQueue[_Job | None]") -> None:
        for interaction, call in iter(jobs.get, None):
            try:
                call.set_result(self._function(interaction, **self._settings.options))
            except BaseException as error:
                call.set_exception(error)


def _as_score(result: object, threshold: float) -> Score:
    if result is None:
        return Score("skipped", reason="the scorer did not apply")
    if isinstance(result, Real | np.bool_):
        value = float(result)
        result = Score("pass" if value >= threshold else "fail", value)
    if not isinstance(result, Score):
        return Score("error", reason="the scorer returned no Score, number or None")
    try:
        # Structs check no types when they are made, and this also makes a copy.
        score = msgspec.convert(msgspec.to_builtins(result, enc_hook=float), Score)
    except (TypeError, ValueError):
        return Score("error", reason="the scorer returned a malformed Score")
    if not score.judged:
        return Score(score.outcome, reason=(score.reason or "the scorer gave no reason")[:100])
    if score.value is None:
        score.value = float(score.outcome == "pass")
    if math.isnan(score.value) or not 0 <= score.value <= 1:
        return Score("error", reason="the scorer returned a value outside 0 to 1")
    return score
