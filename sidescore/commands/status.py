from typing import TYPE_CHECKING

import click

from sidescore.commands._options import say, with_desk

if TYPE_CHECKING:
    from sidescore.desk import Desk


@click.command()
@click.option("--trace", metavar="ID", help="Say what became of one trace.")
@click.option("--slices", is_flag=True, help="Say for every slice what drop can be detected.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as /api/status gives it.")
@with_desk
def status(desk: "Desk", trace: str | None, slices: bool, as_json: bool) -> None:
    """Say what came in, what was scored, and why the rest was not."""
    from sidescore.lines import print_line
    from sidescore.status import describe, describe_fate

    if as_json:
        print_line(desk.trace(trace) if trace else desk.status())
    elif trace:
        for line in describe_fate(trace, desk.trace(trace)):
            say(line)
    else:
        for line in describe(desk.status(), every_slice=slices):
            say(line)
