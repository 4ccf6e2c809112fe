"""JSON Lines: one object a line."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import msgspec

from workbench.errors import WorkbenchError
from workbench.model import JsonObject
from workbench.readers import limits
from workbench.readers.files import encodings
from workbench.readers.files.json_text import json_fault, parse_json
from workbench.readers.files.streams import find_encoding, has_bare_returns, open_bytes, open_utf8, with_line_feeds
from workbench.readers.json_values import not_an_object
from workbench.readers.sources import Batch, Chunk, Reject, Table
from workbench.readers.table_reader import Candidate, TableReader
from workbench.readers.tables import duplicate_keys
from workbench.readers.tables.nested import nested_table

_decode_object = msgspec.json.Decoder(dict).decode
# Little enough that a chunk's values stay in the processor's cache through each pass over them.
_BLOCK_BYTES = limits.MIB
_MOST_LINES_A_CHUNK = 4096
_REMEDY = "Each line must be one whole JSON object."


@dataclass
class JsonLinesTable(Table):
    bare_returns: bool = False
    """Whether lines end in a carriage return alone."""
    encoding_is_presumed: bool = False
    """Whether it is read as UTF-8 only because it starts as ASCII."""

    def detect_encoding_again(self) -> bool:
        if not self.encoding_is_presumed:
            return False
        self.encoding_is_presumed = False
        found = find_encoding(self.file, place=str(self.path))
        if found == self.encoding:
            return False
        self.encoding = found
        self.splittable = False
        self.notices += encodings.encoding_notices(found, None, str(self.path))
        return True

    def chunks(self, part: int = 0, parts: int = 1) -> Iterator[Chunk]:
        if part and not self.splittable:
            return
        with open_utf8(self.file, self.encoding, str(self.path)) as text:
            stream = text.stream
            start = 0
            end = None
            if self.splittable and parts > 1:
                end = self._seek_part(stream, part, parts)
                start = stream.tell()
                if part:
                    text.progress()  # The earlier parts account for the bytes that were skipped.
            elif self.bare_returns:
                stream = with_line_feeds(stream)
            last_line = 0
            # Looking for repeated keys doubles the cost of parsing, and a writer that repeats them does so early.
            check_keys = part == 0
            while block := _read_block(stream, end, limits.CHUNK_BYTES if check_keys else _BLOCK_BYTES):
                if block.isspace():
                    # Millions of blank lines are only counted.
                    last_line += block.count(b"\n")
                    block = block.rpartition(b"\n")[2]
                    yield Chunk([], (), last_line, text.progress())
                lines = io.BytesIO(block).readlines()
                if lines and not block.endswith(b"\n"):
                    try:
                        lines[-1] += limits.read_line(stream, len(lines[-1]))
                    except limits.LineTooLong:
                        raise self._too_large(start, last_line + len(lines)) from None
                for first in range(0, len(lines), _MOST_LINES_A_CHUNK):
                    yield self._parse(
                        lines[first : first + _MOST_LINES_A_CHUNK],
                        last_line + first,
                        text.progress(),
                        check_keys=check_keys,
                    )
                last_line += len(lines)
                check_keys = False
                del block, lines  # The next ones then take over their memory, which is still in the processor's cache.

    def _seek_part(self, stream: BinaryIO, part: int, parts: int) -> int:
        """Go to the part's first line, and give the offset of its end. A line belongs to the part it starts in."""
        first = stream.tell()
        length = self.size - first
        start = first + length * part // parts
        if start > first:
            stream.seek(start - 1)
            _skip_line(stream)
        return first + length * (part + 1) // parts

    def _too_large(self, part_start: int, line_in_part: int) -> WorkbenchError:
        line = line_in_part
        with self.file.open("rb") as file:
            while file.tell() < part_start:
                block = file.read(min(limits.MIB, part_start - file.tell()))
                line += block.count(b"\n")
        return limits.record_too_large(f"{self.path}:{line}")

    def _parse(self, lines: list[bytes], lines_before: int, size: int, *, check_keys: bool) -> Chunk:
        last_line = lines_before + len(lines)
        rows = _parse_sound_lines(lines, check_keys=check_keys)
        if rows is not None:
            return Chunk(rows, range(lines_before + 1, last_line + 1), last_line, size)
        batch = Batch()
        for number, line in enumerate(lines, lines_before + 1):
            if line.isspace():
                continue
            row = self._parse_line(line, number, check_keys=check_keys)
            if isinstance(row, Reject):
                batch.rejects.append(row)
            else:
                batch.add(row, number)
        return batch.chunk(last_line, size)

    def _parse_line(self, line: bytes, number: int, *, check_keys: bool) -> JsonObject | Reject:
        try:
            row = parse_json(line.rstrip(b"\r\n"))
        except ValueError as error:
            remedy = encodings.BAD_TEXT_REMEDY if isinstance(error, UnicodeDecodeError) else _REMEDY
            return Reject(str(self.path), number, json_fault(error).cause, remedy)
        if not isinstance(row, dict):
            return Reject(str(self.path), number, not_an_object(row), _REMEDY)
        if check_keys:
            fault = duplicate_keys.repeated_key(line, row)
            if fault:
                return Reject(str(self.path), number, fault, duplicate_keys.REMEDY)
        return row


def _parse_sound_lines(lines: list[bytes], *, check_keys: bool) -> list[JsonObject] | None:
    """The quick way. None if any line needs a closer look."""
    try:
        # Unlike `decode_lines`, this can't take two objects on one line, or one on two lines, for sound rows.
        rows: list[JsonObject] = list(map(_decode_object, lines))
    except (ValueError, RecursionError):
        return None
    if limits.too_deep(rows):
        return None
    if check_keys and duplicate_keys.may_repeat_keys(b"".join(lines), rows):
        return None
    return rows


def _skip_line(stream: BinaryIO) -> None:
    while piece := stream.readline(limits.MIB):
        if piece.endswith(b"\n"):
            return


def _read_block(stream: BinaryIO, end: int | None, size: int) -> bytes:
    """Up to `size` bytes from before `end`. It may stop inside a line."""
    if end is not None:
        size = min(size, end - stream.tell())
    return stream.read(max(size, 0))


def _is_json_lines(candidate: Candidate) -> bool:
    if not candidate.may_be_json:
        return False
    is_named_so = candidate.named_as == "jsonl"
    if is_named_so and not candidate.looks_like_json:
        return True  # So that each bad line is named.
    first_line = _first_line(candidate.start)
    if first_line in (b"{", b"["):
        return False  # An indented document.
    if candidate.is_mostly_objects:
        return True
    if first_line.startswith(b"{"):
        return is_named_so or _second_line_is_an_object_too(candidate)
    return is_named_so and not first_line.startswith(b"[")


def _first_line(start: bytes) -> bytes:
    lines = start.lstrip().splitlines()
    return lines[0].strip() if lines else b""


def _second_line_is_an_object_too(candidate: Candidate) -> bool:
    """The first line may be longer than the start that the candidate holds."""
    with open_utf8(candidate.file, candidate.options.encoding, candidate.place) as text:
        try:
            line = limits.read_line(text.stream)
            while line.isspace():
                line = limits.read_line(text.stream)
        except limits.LineTooLong:
            return False
        following = text.stream.read(4096)
    return following.lstrip().startswith(b"{") and line.rstrip().endswith(b"}")


def _open_json_lines(candidate: Candidate) -> Table:
    if candidate.is_empty:
        raise candidate.refusal()
    if candidate.options.encoding is None and _starts_as_ascii(candidate):
        # To be sure of the encoding, a large ASCII file would have to be read twice. A bad record will tell.
        table = candidate.table(JsonLinesTable, "jsonl")
        table.encoding_is_presumed = True
    else:
        table = candidate.text_table(JsonLinesTable, "jsonl")
    table.bare_returns = has_bare_returns(candidate.start)
    # Parts are found by their offsets and line feeds in the file itself.
    is_read_as_it_is = table.encoding == encodings.UTF8 and not table.bare_returns and not candidate.is_compressed()
    table.splittable = is_read_as_it_is
    if not candidate.options.records:
        return table
    return nested_table(table, table.first_chunk().rows, candidate.options) or table


def _starts_as_ascii(candidate: Candidate) -> bool:
    with open_bytes(candidate.file, candidate.place) as stream:
        start = stream.read(limits.CHUNK_BYTES)
    return start.isascii() and b"\0" not in start


JSONL = TableReader(_open_json_lines, _is_json_lines)
