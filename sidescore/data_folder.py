"""The data folder: its files, and the lock that gives it one owner at a time."""

import fcntl
import hmac
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sampler.errors import UserError
from sidescore.config import Config

BOOKS = "judges.sqlite"


class Address(msgspec.Struct):
    """How commands reach the sidecar that owns the folder."""

    url: str
    token: str


class FolderInUseError(UserError):
    pass


def passing_secret(config: Config) -> bytes:
    """For a command that stores nothing."""
    given = config.redaction.secret
    return given.get_secret_value().encode() if given else secrets.token_bytes(32)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = path / "sidescore.duckdb"
        self.spool = path / "spool.sqlite"
        self.books = path / BOOKS
        self._address = path / "sidecar.json"
        self._secret = path / "secret"
        self._fingerprint = path / "fingerprint"

    def exists(self) -> bool:
        return self.store.exists() or (self.path / "lock").exists()

    def secret(self, config: Config) -> bytes:
        """The configured secret, or else the folder's own, which is made on first use."""
        with self._usable():
            if config.redaction.secret:
                secret = passing_secret(config)
            else:
                if not self._secret.exists() and not self._fingerprint.exists():
                    self._write(self._secret, secrets.token_hex(32).encode())
                secret = self._secret.read_bytes().strip() if self._secret.exists() else b""
            fingerprint = hmac.digest(secret, b"fingerprint", "sha256").hex()[:16].encode()
            if secret and not self._fingerprint.exists():
                self._write(self._fingerprint, fingerprint)
            if not secret or self._fingerprint.read_bytes() != fingerprint:
                raise UserError(
                    f"{self.path} was used with another redaction.secret: set that one, or delete "
                    f"{self._fingerprint} and no longer find its users by their raw ids"
                )
            return secret

    @contextmanager
    def owned(self) -> Iterator[None]:
        """DuckDB allows one process. The lock goes with the process, so a crash leaves none."""
        with self._usable():
            lock = (self.path / "lock").open("a")
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FolderInUseError(f"another sidescore is using {self.path}") from None
            self._address.unlink(missing_ok=True)
            try:
                yield
            finally:
                self._address.unlink(missing_ok=True)

    def announce(self, address: Address) -> None:
        with self._usable():
            self._write(self._address, msgspec.json.encode(address))

    def address(self) -> Address | None:
        try:
            return msgspec.json.decode(self._address.read_bytes(), type=Address)
        except FileNotFoundError:
            return None

    @contextmanager
    def _usable(self) -> Iterator[None]:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise UserError(
                f"cannot use {self.path} as the data folder: {error.strerror}"
            ) from None

    def _write(self, path: Path, data: bytes) -> None:
        """Whole or not at all, and for the owner's eyes only."""
        draft = path.with_suffix(".new")
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
