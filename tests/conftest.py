import json
from contextlib import ExitStack
from itertools import count

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import settings

from sidescore.cli import cli
from tests.harness.process import Sidecar

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def serve(tmp_path):
    """Start a sidecar process with these config sections."""
    numbers = count()
    with ExitStack() as stack:

        def start(**config):
            sidecar = Sidecar(tmp_path / f"sidecar-{next(numbers)}", config)
            stack.callback(sidecar.client.close)
            stack.callback(lambda: sidecar.process and sidecar.kill())
            return sidecar.start()

        yield start


@pytest.fixture
def run(tmp_path):
    """Run a command in this process, with these config sections. A UserError is raised."""

    def invoke(*arguments, **config):
        (tmp_path / "run.yaml").write_text(yaml.safe_dump(config))
        arguments = [*map(str, arguments), "--config", str(tmp_path / "run.yaml")]
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    return invoke


@pytest.fixture
def score(run, tmp_path):
    """The lines that `score` prints for files, or for OTLP requests given as bytes."""

    def lines(*inputs, **config):
        paths = list(inputs)
        for number, data in enumerate(inputs):
            if isinstance(data, bytes):
                paths[number] = tmp_path / f"{number}.{'json' if data[:1] == b'{' else 'pb'}"
                paths[number].write_bytes(data)
        return [json.loads(line) for line in run("score", *paths, **config).stdout.splitlines()]

    return lines
