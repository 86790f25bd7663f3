"""The base of every part's settings."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """Fixed once loaded. An unknown key is an error, and a field's docstring is its manual."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    found = Path((info.context or {}).get("folder", "")) / path.expanduser()
    if not found.exists():
        raise ValueError(f"{found} does not exist")
    return found


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path that must exist. A relative one starts at the config file's folder."""


def check_url(text: str) -> None:
    try:
        url = urlsplit(text)
        if (
            url.scheme in ("http", "https")
            and url.hostname
            and url.port != 0
            and text.isprintable()
        ):
            return
    except ValueError:
        pass
    raise ValueError("should be an http:// or https:// URL")
