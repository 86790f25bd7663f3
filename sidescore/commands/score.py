from pathlib import Path

import click

from sidescore.commands._options import config_option, files_argument


@click.command()
@config_option
@files_argument
def score(config_file: Path | None, files: tuple[Path, ...]) -> None:
    """Score every interaction in FILES, and print a JSON line for each. Stores nothing.

    FILES hold OTLP traces or logs (*.pb, *.json, *.jsonl), or rows with an `output` column
    (*.jsonl, *.csv, *.parquet), gzipped or not.
    """
    from contextlib import closing

    from sampler.sampling import SamplingSettings
    from sidescore.config import load_config
    from sidescore.data_folder import passing_secret
    from sidescore.judging.batch import with_verdicts
    from sidescore.lines import print_line, scored_line
    from sidescore.pipeline import Pipeline
    from sidescore.progress import closed_traces

    config = load_config(config_file).model_copy(update={"sampling": SamplingSettings()})
    with closing(Pipeline(config, passing_secret(config))) as pipeline:
        batch = (closed.scored for closed in closed_traces(pipeline, files) if closed.scored)
        for scored in with_verdicts(config, pipeline.redactor, batch):
            print_line(scored_line(scored))
