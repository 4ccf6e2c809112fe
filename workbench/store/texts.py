"""The flat text files. An index holds each text's volume, offset, size, length and digest."""

import json
import os
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.model import Context, Json, JsonObject, Text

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

_SEND_AFTER = 16 << 20


class TextRef(NamedTuple):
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
    return None if parts is None or parts[0] is None else TextRef(*parts)


def volume_name(volume: int) -> str:
    return f"{volume:016x}.texts"


def as_text(value: Json) -> Text:
    """A value as it is stored: a string as it is, anything else as JSON."""
    return Text(value) if isinstance(value, str) else Text(json.dumps(value, ensure_ascii=False), structured=True)


def text_digest(raw: str) -> str:
    return sha256(raw.encode("utf-8", "surrogatepass")).hexdigest()[:32]


class VolumeWriter:
    """Appends texts to one new file, which is made on first use."""

    def __init__(self, folder: Path) -> None:
        self.volume = int.from_bytes(os.urandom(8)) >> 11  # 53 bits, which any JSON reader keeps exactly.
        self._path = folder / volume_name(self.volume)
        self._size = self._sent = 0
        self._document: list[JsonObject] | None = None
        self._prefixes: list[tuple[int, int, bytes]] = []

    def add(self, values: list[Json]) -> TextColumns:
        """Store a column of texts, some of which may be None."""
        if set(map(type, values)) == {str}:
            return self._add_raw(values, [False] * len(values))
        texts = [as_text(value) for value in values if value is not None]
        stored = self._add_raw([text.raw for text in texts], [text.structured for text in texts])
        return {part: _spread(column, values) for part, column in stored.items()}

    def add_context(self, context: Context) -> dict[str, Any]:
        """A context is the start of its document, which is stored once, as JSON Lines."""
        if context.document is not self._document or context.length >= len(self._prefixes):
            self._store_document(context.document)
        end, length, digest = self._prefixes[context.length]
        start = self._prefixes[0][0]
        return dict(zip(PARTS, (self.volume, start, end - start, length, digest, True), strict=True))

    def _store_document(self, document: list[JsonObject]) -> None:
        running, length, lines = sha256(), 0, []
        self._document, self._prefixes = document, [(self._size, 0, running.digest()[:16])]
        for entry in document:
            line = json.dumps(entry, ensure_ascii=False) + "\n"
            lines.append(line.encode("utf-8", "surrogatepass"))
            running.update(lines[-1])
            length += len(line)
            self._prefixes.append((self._prefixes[-1][0] + len(lines[-1]), length, running.digest()[:16]))
        self._write(lines)

    def _add_raw(self, texts: list[str], structured: list[bool]) -> TextColumns:
        try:
            encoded = list(map(str.encode, texts))
        except UnicodeEncodeError:
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        sizes = list(map(len, encoded))
        offsets = list(accumulate(sizes, initial=self._size))[:-1]
        self._write(encoded)
        return {
            "volume": [self.volume] * len(texts),
            "offset": offsets,
            "size": sizes,
            "length": list(map(len, texts)),
            "digest": [sha256(data).digest()[:16] for data in encoded],
            "json": structured,
        }

    def _write(self, pieces: list[bytes]) -> None:
        with self._path.open("ab") as file:
            self._size += file.write(b"".join(pieces))
            if self._size > self._sent + _SEND_AFTER and hasattr(os, "posix_fadvise"):
                # Pages not yet written stay cached, but the disk starts on them, so the last fsync has less to do.
                os.posix_fadvise(file.fileno(), self._sent, 0, os.POSIX_FADV_DONTNEED)
                self._sent = self._size


def _spread(column: list[Any], values: list[Json]) -> list[Any]:
    present = iter(column)
    return [None if value is None else next(present) for value in values]


class TextReader:
    """Reads texts back, and checks each against its digest."""

    def __init__(self, locate: Callable[[int], Path]) -> None:
        self._locate = locate
        self._open: dict[int, int] = {}

    def read(self, ref: TextRef) -> Text:
        try:
            if ref.volume not in self._open:
                self._open[ref.volume] = os.open(self._locate(ref.volume), os.O_RDONLY)
            data = os.pread(self._open[ref.volume], ref.size, ref.offset)
        except OSError as error:
            raise self._damaged(ref, f"can't be read: {error.strerror}") from error
        if sha256(data).hexdigest()[:32] != ref.digest:
            raise self._damaged(ref, "does not match its digest")
        return Text(data.decode("utf-8", "surrogatepass"), ref.structured)

    def close(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])

    def _damaged(self, ref: TextRef, fault: str) -> WorkbenchError:
        return WorkbenchError(
            f"the text at byte {ref.offset:,} {fault}",
            place=str(self._locate(ref.volume)),
            remedy="Run `workbench doctor`.",
            code="damaged-text",
        )
