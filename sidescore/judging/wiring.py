"""The judged scorers, built from the config."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from exporters.judging.books import Books
from exporters.judging.report import JudgingReport
from sampler.redaction import Redactor
from scorers.judges.court import Court
from sidescore.config import Config


@contextmanager
def open_court(
    config: Config, redactor: Redactor, books: Path | None = None, only: str | None = None
) -> Iterator[Court]:
    """With no file of books, the budget and the opinions are this command's alone."""
    scorers = {name: each for name, each in config.judged().items() if only in (None, name)}
    with (
        closing(Books(books, config.store)) as kept,
        closing(Court(scorers, config.judges, kept, redactor.redact)) as court,
    ):
        yield court
        spending = {name: s for name, s in kept.spending().items() if name in court.judges}
        for line in JudgingReport(spending).lines():
            click.echo(line, err=True)
