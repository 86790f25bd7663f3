"""`sidescore redact`"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

from sampler.errors import UserError
from sidescore.commands._options import config_option


@click.command()
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--text", "as_text", is_flag=True, help="Read FILE as plain text, whatever it holds.")
@config_option
def redact(file: str, as_text: bool, config_file: Path | None) -> None:
    """Show what would be masked in FILE, or in standard input if FILE is -.

    JSON Lines of {id, text} come back as {id, text, spans}, with offsets in the input's code
    points. Any other text comes back as redacted text.
    """
    from sampler.redaction import Redactor
    from sidescore.config import load_config
    from sidescore.data_folder import passing_secret

    config = load_config(config_file)
    redactor = Redactor(config.redaction, passing_secret(config))
    lines = _lines(file)
    head = next(lines, "")
    lines = chain([head], lines)
    if as_text or not (file.lower().endswith((".jsonl", ".ndjson")) or _row(head)):
        _print(redactor.redact("".join(lines)))
        return
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not (row := _row(line)):
            raise UserError(
                f'{file}, line {number}: not a JSON object with a "text" string '
                "(use --text for other files)"
            )
        text, spans = redactor.explain(row["text"])
        found = [{"start": span.start, "end": span.end, "type": span.kind} for span in spans]
        result = {"id": row.get("id", number), "text": text, "spans": found}
        _print(json.dumps(result, ensure_ascii=False) + "\n")


def _lines(file: str) -> Iterator[str]:
    number = 0
    try:
        with click.open_file(file, "rb") as lines:
            for line in lines:
                number += 1
                yield line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file}, line {number}: not UTF-8 text") from None
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}") from None


def _row(line: str) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) and isinstance(row.get("text"), str) else None


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))  # Half an emoji stays escaped.
