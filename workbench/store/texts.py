"""The flat text files, called volumes. An index holds each text's volume, offset, size, length and digest."""

import json
import os
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from zlib_ng.zlib_ng import crc32

from workbench.errors import WorkbenchError
from workbench.model import Context, Json, JsonObject, Text
from workbench.store.files import append_to_large_file

PARTS = {
    "volume": "BIGINT",
    "offset": "BIGINT",
    "size": "INTEGER",
    "length": "INTEGER",
    "digest": "UUID",
    "json": "BOOLEAN",
}
"""The columns `NAME_PART` that locate a text. The digest is the first half of its SHA-256."""

TextColumns = dict[str, list[Any]]

TRANSCRIPT = "transcript"
"""The text of a row that holds its file's own lines. It is in no digest, since earlier versions did not keep it."""

_MOST_OPEN_VOLUMES = 48
"""A process may be allowed as few as 256 open files."""


class TextRef(NamedTuple):
    """Where a text is stored. `offset` and `size` are in bytes, and `digest` is in hex."""

    volume: int
    offset: int
    size: int
    digest: str
    structured: bool


def ref_sql(prefix: str) -> str:
    """SQL for the struct that `as_ref` takes, given `TABLE.NAME`."""
    return f"row({prefix}_volume, {prefix}_offset, {prefix}_size, {digest_sql(prefix)}, {prefix}_json)"


def digest_sql(prefix: str) -> str:
    return f"replace({prefix}_digest::VARCHAR, '-', '')"


def as_ref(parts: Sequence[Any] | None) -> TextRef | None:
    """A row with no such text has NULL for the struct, or for its volume."""
    if parts is None or parts[0] is None:
        return None
    return TextRef(*parts)


def volume_name(volume: int) -> str:
    return f"{volume:016x}.texts"


def as_text(value: Json) -> Text:
    """A value as it is stored: a string as it is, anything else as JSON."""
    if isinstance(value, str):
        return Text(value)
    return Text(json.dumps(value, ensure_ascii=False), structured=True)


def text_digest(raw: str) -> str:
    return sha256(raw.encode("utf-8", "surrogatepass")).hexdigest()[:32]


class _DocumentStart(NamedTuple):
    """The first few entries of a stored document."""

    size: int
    length: int
    digest: bytes


class VolumeWriter:
    """Appends texts to one new file, which is made on first use."""

    def __init__(self, folder: Path) -> None:
        self.volume = int.from_bytes(os.urandom(8)) >> 11  # 53 bits, which any JSON reader keeps exactly.
        self.checksum = 0
        """The file's CRC-32 so far."""
        self._path = folder / volume_name(self.volume)
        self._size = 0

        # The document that was stored last, and its starts by their number of entries.
        self._document: list[JsonObject] | list[str] | None = None
        self._document_offset = 0
        self._document_starts: list[_DocumentStart] = []

    def add(self, values: list[Json]) -> TextColumns:
        """Store a column of texts, some of which may be None."""
        if set(map(type, values)) == {str}:  # The usual case, which needs no work for each value.
            return self._add_raw(values, structured=[False] * len(values))
        texts = [as_text(value) for value in values if value is not None]
        columns = self._add_raw([text.raw for text in texts], structured=[text.structured for text in texts])
        return {part: with_gaps(column, values) for part, column in columns.items()}

    def add_context(self, context: Context) -> dict[str, Any]:
        """A context is the start of its document, which is stored once, as JSON Lines."""
        has_grown = context.length >= len(self._document_starts)
        if context.document is not self._document or has_grown:
            self._store_document(context.document)
        start = self._document_starts[context.length]
        return {
            "volume": self.volume,
            "offset": self._document_offset,
            "size": start.size,
            "length": start.length,
            "digest": start.digest,
            "json": True,
        }

    def _store_document(self, document: list[JsonObject] | list[str]) -> None:
        size = 0
        length = 0
        running_hash = sha256()
        starts = [_DocumentStart(size, length, running_hash.digest()[:16])]
        encoded_lines = []
        for entry in document:
            line = as_text(entry).raw + "\n"
            encoded = line.encode("utf-8", "surrogatepass")
            encoded_lines.append(encoded)
            size += len(encoded)
            length += len(line)
            running_hash.update(encoded)
            starts.append(_DocumentStart(size, length, running_hash.digest()[:16]))

        self._document = document
        self._document_offset = self._size
        self._document_starts = starts
        self._write(encoded_lines)

    def _add_raw(self, texts: list[str], structured: list[bool]) -> TextColumns:
        try:
            encoded = list(map(str.encode, texts))
        except UnicodeEncodeError:
            # Lone surrogates are rare, and allowing for them is slower.
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        sizes = list(map(len, encoded))
        boundaries = list(accumulate(sizes, initial=self._size))
        self._write(encoded)
        return {
            "volume": [self.volume] * len(texts),
            "offset": boundaries[:-1],
            "size": sizes,
            "length": list(map(len, texts)),
            "digest": [sha256(data).digest()[:16] for data in encoded],
            "json": structured,
        }

    def _write(self, pieces: list[bytes]) -> None:
        data = b"".join(pieces)
        self.checksum = crc32(data, self.checksum)
        with self._path.open("ab") as file:
            append_to_large_file(file, data)
        self._size += len(data)


def with_gaps(column: list[Any], values: Sequence[Json]) -> list[Any]:
    """A column that has a cell for each value that is not None, spread out to have a cell for every value."""
    cells = iter(column)
    return [None if value is None else next(cells) for value in values]


class TextReader:
    """Reads texts back, and checks each against its digest."""

    def __init__(self, path_of: Callable[[int], Path]) -> None:
        self._path_of = path_of
        self._descriptors: dict[int, int] = {}

    def read(self, ref: TextRef) -> Text:
        try:
            data = self.read_unchecked(ref.volume, ref.offset, ref.size)
        except OSError as error:
            raise self._damaged(ref, f"can't be read: {error.strerror}") from error
        if sha256(data).hexdigest()[:32] != ref.digest:
            raise self._damaged(ref, "does not match its digest")
        return Text(data.decode("utf-8", "surrogatepass"), ref.structured)

    def close(self) -> None:
        while self._descriptors:
            _volume, descriptor = self._descriptors.popitem()
            os.close(descriptor)

    def read_unchecked(self, volume: int, offset: int, size: int) -> bytes:
        descriptor = self._descriptors.get(volume)
        if descriptor is not None:
            return os.pread(descriptor, size, offset)
        descriptor = os.open(self._path_of(volume), os.O_RDONLY)
        try:
            return os.pread(descriptor, size, offset)
        finally:
            # Those that are kept open stay so, since another thread may be reading through them.
            if len(self._descriptors) < _MOST_OPEN_VOLUMES:
                self._descriptors[volume] = descriptor
            else:
                os.close(descriptor)

    def _damaged(self, ref: TextRef, fault: str) -> WorkbenchError:
        return WorkbenchError(
            f"the text at byte {ref.offset:,} {fault}",
            place=str(self._path_of(ref.volume)),
            remedy="Run `workbench doctor`.",
            code="damaged-text",
        )
