from typing import TYPE_CHECKING

import click

from sidescore.commands._options import say, with_desk
from sidescore.commands._subject import chosen_subject, subject_options

if TYPE_CHECKING:
    from sidescore.desk import Desk


@click.command()
@subject_options
@with_desk
def forget(desk: "Desk", **subject: str | None) -> None:
    """Erase a user, session or trace from the data folder's files. It cannot be undone."""
    erased = desk.forget(*chosen_subject(subject))
    traces = erased.interactions + erased.pending
    if traces or erased.cases:
        say(f"Erased {traces:,} traces and {erased.cases:,} golden cases.", err=True)
    else:
        say("Nothing is stored under that id.", err=True)
