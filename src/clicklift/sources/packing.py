"""A file's bytes, unpacked. Reading to the end checks a packed file's length and checksum."""

import gzip
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clicklift.errors import InputError
from clicklift.parse.layout import MAX_LINE

GZIP, ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
PIECE_BYTES = 1 << 16
# A small file must not fill the disk. Real tables unpack to 3 to 30 times their size.
MAX_UNPACKED_MB = 500
_MOST_GROWTH = 100


def starts_with(path: Path, *magic: bytes) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(8).startswith(magic)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def is_packed(path: Path) -> bool:
    return starts_with(path, GZIP, ZSTD)


def _opened(path: Path) -> tuple[Any, type[Exception]]:
    """Return a stream, and what it raises for damaged data."""
    if not starts_with(path, ZSTD):
        return gzip.open(path) if starts_with(path, GZIP) else path.open("rb"), zlib.error
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.open(path), zstd.ZstdError


def pieces(name: str, path: Path) -> Iterator[bytes]:
    """Yield the bytes in pieces that split no character."""
    stream, damaged = _opened(path)
    room = max(MAX_UNPACKED_MB * 10**6, _MOST_GROWTH * path.stat().st_size)
    try:
        with stream:
            while piece := stream.read(PIECE_BYTES) + stream.readline(4 * MAX_LINE):
                if len(piece) % 2 and b"\0" in piece[-100:]:  # half a unit of UTF-16
                    piece += stream.read(1)
                if (room := room - len(piece)) < 0:
                    raise InputError(
                        f"{name} unpacks to over {MAX_UNPACKED_MB} MB, and {_MOST_GROWTH} times "
                        "its size. If it really is a table, unpack it first."
                    )
                yield piece
    except (EOFError, gzip.BadGzipFile, damaged) as error:
        raise InputError(f"{name} is cut off or damaged ({error}). Fetch it again.") from error


def first_piece(name: str, path: Path) -> bytes:
    """A file that starts as if it would unpack without end is measured before any slow work."""
    rest = pieces(name, path)
    first = next(rest, b"")
    if is_packed(path) and len(first) > _MOST_GROWTH / 2 * len(zlib.compress(first, 1)):
        deque(rest, maxlen=0)
    return first
