"""The watch's memory as bytes, and the tables that most of it is kept in."""

import zlib
from typing import Any, TypeVar

import msgspec
import numpy as np

Array = np.ndarray
T = TypeVar("T")

FORMAT = b"sidescore drift 1\n"


def table(*layers: int, dtype: type = np.float32) -> Any:
    """A field holding an array whose last two axes are signals and slices."""
    return msgspec.field(default_factory=lambda: np.zeros((*layers, 0, 0), dtype))


def grown(array: Array, shape: tuple[int, ...], fill: float = 0) -> Array:
    """The array with its last axes padded to this shape."""
    kept = array.ndim - len(shape)
    if array.shape[kept:] == shape:
        return array
    larger = np.full(array.shape[:kept] + shape, fill, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def flat(array: Array) -> Array:
    """A view of a table that is indexed by cell: signal * number of slots + slot."""
    return array.reshape(*array.shape[:-2], array.shape[-2] * array.shape[-1])


def pack(state: object) -> bytes:
    def encode(array: Array) -> object:
        return array.dtype.str, array.shape, array.tobytes()

    return FORMAT + zlib.compress(msgspec.msgpack.encode(state, enc_hook=encode), 1)


def unpack(data: bytes, kind: type[T]) -> T:
    """Raises ValueError for anything but what `pack` wrote in this format."""

    def decode(_: type, parts: Any) -> Array:
        dtype, shape, content = parts
        return np.frombuffer(content, dtype).reshape(shape).copy()

    if not data.startswith(FORMAT):
        raise ValueError("it has another format")
    try:
        plain = zlib.decompress(data.removeprefix(FORMAT))
        return msgspec.msgpack.decode(plain, type=kind, dec_hook=decode)
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError("it is damaged") from error
