import getpass
from typing import TYPE_CHECKING

import click

from sidescore.commands._options import say, with_desk

if TYPE_CHECKING:
    from sidescore.desk import Desk


@click.command()
@click.argument("trace_id")
@click.argument("scorer")
@click.argument("verdict", type=click.Choice(["pass", "fail"]))
@click.option("--by", default=getpass.getuser, help="Who says so.  [default: your login]")
@with_desk
def label(desk: "Desk", trace_id: str, scorer: str, verdict: str, by: str) -> None:
    """Record your own verdict on a trace. A labelled trace does not expire."""
    desk.label(trace_id, scorer, verdict == "pass", by)
    say(f"Labelled {scorer} {verdict}.", err=True)
