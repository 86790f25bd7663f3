"""The manual says what the code does."""

import re
import runpy
from pathlib import Path

import pytest
import yaml

from sidescore.cli import cli
from sidescore.config import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_configuration_page_is_current():
    page = runpy.run_path(str(ROOT / "docs/configuration.py"))["page"]()
    current = (ROOT / "docs/configuration.md").read_text()
    assert current == page, "run: python docs/configuration.py > docs/configuration.md"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_config_keys_exist(page):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    commands = set(re.findall(r"(?m)(?:^|`)sidescore ([a-z]+)(?= --| [A-Z]|`|$)", text))
    assert commands <= set(cli.list_commands(None))
    for block in re.findall(r"(?s)```yaml\n(.*?)```", text):
        sections = yaml.safe_load(block)
        if sections.keys() & Config.model_fields.keys():
            try:
                Config.model_validate(sections)
            except ValueError as error:
                unknown = [e["loc"] for e in error.errors() if e["type"] == "extra_forbidden"]
                assert not unknown
