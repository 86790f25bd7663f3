"""The options that name one user, session or trace."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import click

if TYPE_CHECKING:
    from exporters.store.interactions import Subject


def subject_options(command: Callable[..., None]) -> Callable[..., None]:
    for name in ("trace", "session", "user"):
        hint = "" if name == "trace" else ", raw or as its pseudonym"
        option = click.option(f"--{name}", f"{name}_id", metavar="ID", help=f"A {name}'s id{hint}.")
        command = option(command)
    return command


def chosen_subject(options: dict[str, str | None]) -> tuple["Subject", str]:
    given = [(cast("Subject", name), value) for name, value in options.items() if value]
    if len(given) != 1:
        raise click.UsageError("give one of --user, --session and --trace")
    return given[0]
