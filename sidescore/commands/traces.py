from typing import TYPE_CHECKING

import click

from sidescore.commands._options import say, with_desk
from sidescore.commands._subject import chosen_subject, subject_options

if TYPE_CHECKING:
    from sidescore.desk import Desk


@click.command()
@subject_options
@with_desk
def traces(desk: "Desk", **subject: str | None) -> None:
    """Print the stored interactions of a user, session or trace, as `score` does."""
    from sidescore.lines import print_line, scored_line

    found = desk.search(*chosen_subject(subject))
    for scored in found:
        print_line(scored_line(scored))
    if not found:
        say("Nothing is stored under that id.", err=True)
