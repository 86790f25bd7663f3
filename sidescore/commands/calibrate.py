from pathlib import Path

import click

from sidescore.commands._options import config_option, data_dir_option, say


@click.command()
@click.argument("scorer")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--labels-of", help="Use the stored labels that were given for another scorer.")
@click.option(
    "--probes",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="Rows to probe for bias. Each costs a judge up to two more verdicts and two calls.",
)
@click.option(
    "--show", type=click.IntRange(0), default=10, show_default=True, help="Disagreements to print."
)
@click.option("--json", "as_json", is_flag=True, help="Print all findings as one JSON line.")
@config_option
@data_dir_option
def calibrate(
    scorer: str,
    file: Path | None,
    labels_of: str | None,
    probes: int,
    show: int,
    as_json: bool,
    config_file: Path | None,
    data_dir: Path,
) -> None:
    """Compare SCORER with people's labels, from FILE or else from `sidescore label`.

    FILE holds rows as for `score`, with a `label` (pass or fail), and optionally a `labeller`, a
    `reference` answer and a `baseline` answer. If the data folder exists, its judges' budget is
    used, and the result is kept there for /metrics and alerts.
    """
    import time
    from contextlib import closing

    from exporters.judging.agreement import Calibration
    from sampler.errors import UserError
    from sampler.sampling import SamplingSettings
    from sidescore.access import open_desk
    from sidescore.config import load_config
    from sidescore.data_folder import DataFolder, passing_secret
    from sidescore.judging import calibration, labelled
    from sidescore.judging.wiring import open_court
    from sidescore.lines import print_line
    from sidescore.pipeline import Pipeline

    config = load_config(config_file).model_copy(update={"sampling": SamplingSettings()})
    active, folder = config.scorers.active(), DataFolder(data_dir)
    if scorer not in active:
        raise UserError(f"{scorer} is not one of the scorers: {', '.join(active)}")
    is_kept = folder.exists()
    secret = folder.secret(config) if is_kept else passing_secret(config)
    with closing(Pipeline(config, secret)) as pipeline:
        if file:
            items = labelled.from_file(file, pipeline)
        else:
            with open_desk(data_dir, config) as desk:
                items = labelled.from_store(desk, scorer, labels_of or scorer)
        if not items:
            hint = f"`sidescore label TRACE_ID {labels_of or scorer} pass|fail`"
            raise UserError(
                f"{file} has no label" if file else f"no label yet: add some with {hint}"
            )
        books = folder.books if is_kept and scorer in config.judged() else None
        with open_court(config, pipeline.redactor, books, only=scorer) as court:
            found = calibration.calibrate(
                scorer, active[scorer], items, pipeline.panel, court, probes
            )
    if as_json:
        print_line(found)
    else:
        for line in found.lines(show):
            say(line)
    if found.agreement is None:
        raise UserError("there was nothing to compare")
    if is_kept:
        with open_desk(data_dir, config) as desk:
            result = Calibration(found.version, time.time(), found.agreement)
            if not desk.calibrated(scorer, result):
                say(f"This was not kept: the sidecar has other settings for {scorer}.", err=True)
