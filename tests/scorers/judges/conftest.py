from contextlib import ExitStack

import pytest

from scorers.judges import client
from tests.harness.mock_judge import court_of, exhibit, mock_judge


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.001)
    with mock_judge() as running:
        yield running


@pytest.fixture
def scorer(judge):
    """Make a function that scores an exhibit, from a scorer's settings and its judge's."""
    with ExitStack() as stack:

        def build(settings=None, books=None, **limits):
            court = stack.enter_context(court_of(judge.config(settings, **limits), books))
            return lambda *texts, **fields: court.score("claims", exhibit(*texts, **fields))

        yield build
