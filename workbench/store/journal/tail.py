"""A reviewer's last few readings in a queue, found without reading the whole journal."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.store.checksums import has_valid_checksum
from workbench.store.journal.events import ReadingEvent

_BLOCK_BYTES = 100_000
_LONGEST_USUAL_LINE = 5000
_ENOUGH_LINES = 100


def readings_files(folder: Path) -> list[Path]:
    return list(folder.glob("readings-*.jsonl"))


class JournalTail:
    """It stands in for a `Journal`, and is only a guess: events may be missing, or may not count."""

    def __init__(self, folder: Path, queue: str, reviewer: str) -> None:
        self.events: list[ReadingEvent] = []
        whose = json.dumps({"queue": queue, "reviewer": reviewer}, separators=(",", ":"))[1:-1].encode()
        newest_first = sorted(readings_files(folder), key=lambda path: path.stat().st_mtime, reverse=True)
        decoder: msgspec.json.Decoder[ReadingEvent] = msgspec.json.Decoder(ReadingEvent)
        for path in newest_first:
            for line in _last_lines_with(whose, path):
                with suppress(ValueError):
                    self.events.append(decoder.decode(line))
            if len(self.events) >= _ENOUGH_LINES:
                return

    def refresh(self) -> None:
        pass


def _last_lines_with(whose: bytes, path: Path) -> set[bytes]:
    """In no order. Blocks overlap, so that a line is whole in the one that it starts in."""
    lines: set[bytes] = set()
    with path.open("rb") as file:
        end = path.stat().st_size
        while end > 0 and len(lines) < _ENOUGH_LINES:
            start = max(end - _BLOCK_BYTES, 0)
            file.seek(start)
            block = file.read(end - start + _LONGEST_USUAL_LINE)
            if whose in block:
                lines.update(line for line in block.split(b"\n") if whose in line and has_valid_checksum(line))
            end = start
    return lines
