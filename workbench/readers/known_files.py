"""File handling that the readers of known formats share."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.model import JsonObject
from workbench.readers import limits
from workbench.readers.sources import Reject
from workbench.readers.streams import open_utf8, parse_json

_LINES_SNIFFED = 20


def size_of(path: Path) -> int:
    """For the progress bar. A file that is gone is reported when it is read."""
    try:
        return path.stat().st_size
    except OSError:
        return 0


def bare_name(path: Path) -> str:
    """The name without its extension, nor that of its compression."""
    return Path(re.sub(r"(?<=.)\.(gz|zst|zstd)$", "", path.name)).stem


def folder_name(folder: Path) -> str:
    return folder.name if folder.name not in ("", "..") else folder.resolve().name


def natural_order(name: str) -> list[tuple[str, int, str]]:
    """A sort key that puts cp9 before cp10."""
    return [(text, len(digits), digits) for text, digits in re.findall(r"([^0-9]*)0*([0-9]*)", name)] + [(name, 0, "")]


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, as UTF-8."""
    with open_utf8(path, encoding) as text:
        for number, line in enumerate(iter(lambda: text.stream.readline(limits.MAX_RECORD_BYTES + 1), b""), 1):
            if len(line) > limits.MAX_RECORD_BYTES:
                raise limits.record_too_large(f"{path}:{number}")
            if not line.isspace():
                yield number, line


def first_objects(head: bytes) -> Iterator[JsonObject]:
    """The objects among the first lines of what may be JSON Lines."""
    for line in head.split(b"\n", _LINES_SNIFFED)[:_LINES_SNIFFED]:
        if line.startswith(b"{"):
            with suppress(ValueError):
                yield parse_json(line)


def rejected(path: Path, error: WorkbenchError) -> Reject:
    """An unreadable file as one reject, so that the rest of its source can still be taken."""
    line = error.place.removeprefix(f"{path}:")
    return Reject(str(path), int(line) if line.isdecimal() else None, error.cause, error.remedy)
