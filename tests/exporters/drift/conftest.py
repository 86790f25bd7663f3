import pytest

from exporters.drift import Watch
from tests.exporters.drift.timeline import DAY, App


@pytest.fixture(scope="session")
def three_days():
    app = App(seed=99)
    assert app.run(28_800, seconds=3 * DAY) == []
    return app.watch.snapshot(), app.now


@pytest.fixture
def warm(three_days):
    """Make an app whose watch has seen three healthy days."""

    def make(**settings):
        app = App(**settings)
        state, app.now = three_days
        app.watch = Watch(app.settings, state)
        return app

    return make


@pytest.fixture
def app(warm):
    return warm()
