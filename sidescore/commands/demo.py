import tempfile
from contextlib import suppress
from pathlib import Path

import click

from sidescore.commands._options import say


@click.command()
@click.option("--data-dir", type=click.Path(path_type=Path), help="Keep the data in this folder.")
@click.option("--stay", is_flag=True, help="Keep the sidecar and its traffic going until Ctrl-C.")
def demo(data_dir: Path | None, stay: bool) -> None:
    """Run the sidecar on a support bot's traffic, with a regression to find."""
    from sidescore.demo.story import tell

    with (
        tempfile.TemporaryDirectory(prefix="sidescore-demo-") as scratch,
        suppress(KeyboardInterrupt),
    ):
        tell(data_dir or Path(scratch), say, stay=stay)
