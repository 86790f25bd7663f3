"""The `redaction:` section of the config."""

from typing import Annotated, Any

import re2
from pydantic import AfterValidator, SecretStr, StringConstraints

from sampler.redaction.spans import Kind
from sampler.settings import Settings


def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _usable(pattern: str) -> str:
    try:
        matches_nothing = compiled(pattern).fullmatch("")
    except re2.error as error:
        raise ValueError(f"not an RE2 pattern: {error.args[0].decode(errors='replace')}") from None
    if matches_nothing:
        raise ValueError("the pattern matches empty text")
    return pattern


Pattern = Annotated[str, AfterValidator(_usable)]
TypeName = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z_]{0,31}$")]


class RedactionSettings(Settings):
    secret: SecretStr | None = None
    """Keys the placeholders. Set it where several installations must agree on them."""
    patterns: dict[TypeName, Pattern] = {}
    """More to mask: a type in capitals, and an RE2 pattern. If it has groups, group 1 is masked."""
    allow: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()
    """Values to leave alone, in any case, such as your own support number or a product's name."""
    allow_patterns: tuple[Pattern, ...] = ()
    """RE2 patterns. Whatever lies wholly inside a match is left alone."""
    disable: tuple[Kind, ...] = ()
    """Built-in types to leave unmasked."""
