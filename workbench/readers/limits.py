"""The most that a reader accepts. Each limit is far above real use, and stops a hostile file early."""

import gc
from typing import IO, AnyStr

from workbench.errors import WorkbenchError
from workbench.model import Json

MIB = 1 << 20
CHUNK_BYTES = 2 * MIB
MAX_RECORD_BYTES = 256 * MIB
MAX_DOCUMENT_BYTES = 1024 * MIB
"""For a JSON document or a workbook that has to be held in memory whole."""
MAX_NESTING = 200
FREE_DECOMPRESSED_BYTES = 64 * MIB
MAX_COMPRESSION_RATIO = 1000
"""Applies only past `FREE_DECOMPRESSED_BYTES`, since small repetitive files compress very well."""
FREE_DECOMPRESSED_BYTES_IN_LINES = 1024 * MIB
"""The same for a file of ordinary lines, which is read a few at a time."""
SHORTEST_MEAN_LINE = 8
"""Lines that are shorter on average, such as blank ones, are no records."""

TOO_DEEP = f"values are nested more than {MAX_NESTING} levels deep"


class LineTooLong(Exception):
    """The caller knows the place."""


def read_line(stream: IO[AnyStr], already_read: int = 0) -> AnyStr:
    """The next line. One past the limit is given up before it is put together, which would double its memory."""
    piece = stream.readline(MIB)
    if len(piece) < MIB and already_read + len(piece) <= MAX_RECORD_BYTES:
        return piece
    pieces = [piece]
    size = already_read + len(piece)
    while size <= MAX_RECORD_BYTES:
        if len(piece) < MIB or piece[-1:] in ("\n", b"\n"):
            return piece[:0].join(pieces)
        piece = stream.readline(MIB)
        pieces.append(piece)
        size += len(piece)
    raise LineTooLong


def record_too_large(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"a record is larger than the limit of {MAX_RECORD_BYTES // MIB:,} MiB",
        place=place,
        remedy="Check for a missing line break or closing quote, or shorten the record.",
        code="limit",
    )


def document_too_large(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"the document is larger than the limit of {MAX_DOCUMENT_BYTES // MIB:,} MiB",
        place=place,
        remedy="Save the records as JSON Lines, CSV or Parquet, which may be of any size.",
        code="limit",
    )


def expands_too_far(compressed: int, decompressed: int, free_bytes: int) -> bool:
    return decompressed > max(free_bytes, compressed * MAX_COMPRESSION_RATIO)


def check_decompressed(place: str, compressed: int, decompressed: int, *, in_lines: bool = False) -> None:
    """Refuse a decompression bomb."""
    free_bytes = FREE_DECOMPRESSED_BYTES_IN_LINES if in_lines else FREE_DECOMPRESSED_BYTES
    if expands_too_far(compressed, decompressed, free_bytes):
        raise WorkbenchError(
            f"it decompresses to over {free_bytes // MIB:,} MiB "
            f"and over {MAX_COMPRESSION_RATIO:,} times its size, which is the limit",
            place=place,
            remedy="If you trust the file, decompress it first.",
            code="limit",
        )


def too_deep(values: list[Json]) -> bool:
    """Whether any of these parsed JSON values is nested past the limit."""
    # Before Python 3.14, the collector doesn't track an object that holds only strings and numbers.
    if not any(map(gc.is_tracked, values)):
        return False
    for _ in range(MAX_NESTING + 1):
        # The collector lists the members of every list and dict in one C call, so no Python runs per value.
        values = gc.get_referents(*values)
        if not values:
            return False
    return True
