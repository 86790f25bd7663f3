"""What a user installs is whole: it runs outside the checkout, with only its own dependencies."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.services

CHECKOUT = Path(__file__).parents[2]


def _run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info" not in name}


def test_a_wheel_built_from_the_git_url_holds_every_file_and_runs_the_demo(tmp_path):
    _run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip = tmp_path / "venv/bin/pip"
    _run(pip, "wheel", "--no-deps", f"git+{CHECKOUT.as_uri()}", cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    packages = ["sampler", "scorers", "exporters", "sidescore"]
    committed = _run("git", "ls-tree", "-r", "--name-only", "HEAD", *packages, cwd=CHECKOUT)
    assert _files(wheel) == set(committed.splitlines())

    _run(pip, "install", "--constraint", CHECKOUT / "constraints.txt", wheel, cwd=tmp_path)
    (tmp_path / "scorers.py").write_text("raise SystemExit('a user file was imported')")
    assert "ALERT" in _run(tmp_path / "venv/bin/sidescore", "demo", cwd=tmp_path)
