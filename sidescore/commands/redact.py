"""`sidescore redact`"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import click
import msgspec

from sampler.errors import UserError
from sidescore.commands._options import config_option


class _Row(msgspec.Struct):
    text: str
    id: Any = None


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--text", "as_text", is_flag=True, help="Read FILE as plain text, whatever it holds.")
@config_option
def redact(file: BinaryIO, as_text: bool, config_file: Path | None) -> None:
    """Show what would be masked in FILE, or in standard input if FILE is -.

    JSON Lines of {id, text} come back as {id, text, spans}, with offsets in the input's code
    points. Any other text comes back as redacted text.
    """
    from sampler.redaction import Redactor
    from sidescore.config import load_config
    from sidescore.data_folder import passing_secret

    config = load_config(config_file)
    redactor = Redactor(config.redaction, passing_secret(config))
    out = click.get_binary_stream("stdout")
    lines = _lines(file)
    head = next(lines, "")
    lines = chain([head], lines)
    if as_text or not (file.name.lower().endswith((".jsonl", ".ndjson")) or _is_row(head)):
        out.write(redactor.redact("".join(lines)).encode())
        return
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=_Row)
        except (msgspec.DecodeError, RecursionError) as error:
            raise UserError(
                f'{file.name}, line {number}: not a row like {{"id": 1, "text": "..."}} ({error})'
            ) from None
        text, spans = redactor.explain(row.text)
        found = [{"start": span.start, "end": span.end, "type": span.kind} for span in spans]
        row_id = number if row.id is None else row.id
        out.write(msgspec.json.encode({"id": row_id, "text": text, "spans": found}) + b"\n")


def _lines(file: BinaryIO) -> Iterator[str]:
    for number, line in enumerate(file, 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{file.name}, line {number}: not UTF-8 text") from None


def _is_row(line: str) -> bool:
    try:
        msgspec.json.decode(line, type=_Row)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
