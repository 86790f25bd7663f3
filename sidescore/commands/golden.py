from typing import TYPE_CHECKING

import click

from sidescore.commands._options import say, with_desk

if TYPE_CHECKING:
    from sidescore.desk import Desk


@click.group()
def golden() -> None:
    """Review promoted failures, and export them as test cases."""


@golden.command("list")
@with_desk
def list_(desk: "Desk") -> None:
    """Show the cases that await review, the most certain first."""
    from sidescore.status import describe_case

    cases = desk.cases(["candidate"])
    for case in cases:
        for line in describe_case(case):
            say(line)
    advice = " Keep one with `sidescore golden accept ID`." if cases else ""
    say(f"{len(cases):,} cases await review.{advice}", err=True)


@golden.command()
@click.argument("ids", nargs=-1, required=True)
@with_desk
def accept(desk: "Desk", ids: tuple[str, ...]) -> None:
    """Confirm that cases are real failures. They are then kept for good."""
    desk.review(list(ids), "accepted")
    say(f"Accepted {len(ids):,}.", err=True)


@golden.command()
@click.argument("ids", nargs=-1, required=True)
@with_desk
def reject(desk: "Desk", ids: tuple[str, ...]) -> None:
    """Mark cases as no real failure."""
    desk.review(list(ids), "rejected")
    say(f"Rejected {len(ids):,}.", err=True)


@golden.command()
@click.option("--format", type=click.Choice(["jsonl"]), default="jsonl", expose_value=False)
@click.option("--all", "every", is_flag=True, help="Also those that are not accepted.")
@with_desk
def export(desk: "Desk", every: bool) -> None:
    """Print the accepted cases."""
    from sidescore.lines import case_line, print_line

    chosen = desk.cases(["accepted", "candidate", "rejected"] if every else ["accepted"])
    for case in chosen:
        print_line(case_line(case))
    waiting = desk.status().cases.get("candidate", 0)
    advice = ": see `sidescore golden list`, or add --all" if waiting and not every else ""
    say(f"Exported {len(chosen):,} cases; {waiting:,} await review{advice}.", err=True)
