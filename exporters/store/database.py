"""The connection to the file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from exporters.store.schema import migrate
from sampler.errors import UserError

_CONFIG: dict[str, Any] = {
    "threads": 1,
    "memory_limit": "256MB",
    "autoinstall_known_extensions": False,
    "checkpoint_threshold": "8MB",
}
# Small row groups bound the memory of a checkpoint, and let expired rows go a few at a time.
_OPTIONS = "(ROW_GROUP_SIZE 2048, STORAGE_VERSION 'v1.4.0')"


class StoreError(UserError):
    pass


def bulk(*names: str) -> str:
    """SQL for a table of text columns, each bound as one `joined` parameter.

    Binding Python values one by one costs several times more than splitting a string.
    """
    columns = (f"unnest(string_split(${name}, chr(10))) AS {name}" for name in names)
    return f"(SELECT {', '.join(columns)})"


def joined(**columns: Sequence[str]) -> dict[str, str]:
    """No value may hold a line break, as neither labels nor JSON do."""
    return {name: "\n".join(values) for name, values in columns.items()}


class Database:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._draft = path.with_suffix(".draft")
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._discard_draft()
        with self.transaction():
            migrate(self._connected(), path)

    def query(self, sql: str, parameters: object = None) -> list[Any]:
        with self._explained():
            return self._connected().execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained():
            connection = self._connected()
            connection.begin()
            try:
                yield
            except BaseException:
                with suppress(duckdb.Error):
                    connection.rollback()
                raise
            connection.commit()

    def used_bytes(self) -> int:
        """The file less its free blocks, which are filled before it grows."""
        sizes = "SELECT used_blocks * block_size FROM pragma_database_size()"
        ((used,),) = self.query(f"{sizes} WHERE database_name = 'store'")
        return int(used)

    def rewrite(self) -> None:
        """Copy what is left into a new file, since deleted text stays in the old one."""
        try:
            self.query("CHECKPOINT")
            self.query(f"ATTACH {_quoted(self._draft)} AS draft {_OPTIONS}")
            self.query("COPY FROM DATABASE store TO draft; DETACH draft")
            self.close()
            self._draft.replace(self.path)
        finally:
            self._discard_draft()

    def close(self) -> None:
        if self._connection:
            with suppress(duckdb.Error):
                self._connection.close()
            self._connection = None

    def _connected(self) -> duckdb.DuckDBPyConnection:
        if self._connection is None:
            spill = {"temp_directory": str(self.path.with_suffix(".tmp"))}
            self._connection = duckdb.connect(config=_CONFIG | spill)
            self._connection.execute(f"ATTACH {_quoted(self.path)} AS store {_OPTIONS}; USE store")
        return self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """After a full disk, say, DuckDB works again only once it is reopened."""
        try:
            yield
        except duckdb.Error as error:
            self.close()
            raise StoreError(f"cannot use {self.path}: {str(error).splitlines()[0]}") from None

    def _discard_draft(self) -> None:
        for path in self.path.parent.glob(f"{self._draft.name}*"):
            path.unlink()


def _quoted(path: Path) -> str:
    return "'" + str(path.absolute()).replace("'", "''") + "'"
