import pytest

from tests.services.broker import Broker


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    running = Broker(tmp_path_factory.mktemp("kafka")).start()
    yield running
    running.stop()
