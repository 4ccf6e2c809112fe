"""Texts for `sql`, which live outside the index and are read only as a query turns out to need them.

Beside each table stands a stream with its texts, row for row. At first the stream is empty, and the view's column
raises an error that says which text it lacks. The query is then run again, with more in the stream.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema

from workbench.store.bulk_texts import BulkReader, Places, in_pieces, places_sql
from workbench.store.database import Database
from workbench.store.store import Store

_MISSING_TEXT = re.compile(r"workbench wants text (\d+) at (\d+)")
# A query with a LIMIT needs only the texts near a few rows. One that keeps asking gets them all.
_WINDOW = 2048
_WINDOWS_BEFORE_ALL = 2
_ROWS_AT_ONCE = 2048
_SCHEMA = Schema([Field("is_read", DataType.bool()), Field("whole", DataType.large_string())])


@dataclass
class _Column:
    """One of the texts, such as `output`, of all the tables that have it."""

    text: str
    long_field: str | None
    """The field to take out of the text, where that is a record's extras."""
    asked_at: list[int] = field(default_factory=list)
    """The positions at which the query has stopped for want of it."""

    @property
    def is_wanted_whole(self) -> bool:
        return len(self.asked_at) > _WINDOWS_BEFORE_ALL


class LazyTexts:
    def __init__(self, store: Store, db: Database) -> None:
        self._reader = BulkReader(store)
        self._db = db
        self._columns: dict[tuple[str, str | None], _Column] = {}
        self._streams = 0
        self._failure: Exception | None = None
        self.replaced_surrogates = False

    def column(self, table: str, text: str, long_field: str | None = None) -> tuple[str, str]:
        """SQL for a text of `table`, which the view calls `t`, and the join that must come straight after it."""
        column = self._columns.setdefault((text, long_field), _Column(text, long_field))
        number = list(self._columns).index((text, long_field))
        stream = f"texts_{self._streams}"
        self._streams += 1
        self._db.cursor.register(stream, _Stream(lambda: self._batches(table, column)))
        ask_for_it = f"error('workbench wants text {number} at ' || t.position)"
        is_lacking = f"t.{text}_digest IS NOT NULL AND {stream}.is_read IS NULL"
        return f"CASE WHEN {is_lacking} THEN {ask_for_it} ELSE {stream}.whole END", f"POSITIONAL JOIN {stream}"

    def provide_missing(self, error: Exception) -> bool:
        """Add what the error asks for to the streams: the texts near that row at first, then all.

        False for any other error. If reading a text failed, that failure is raised.
        """
        if self._failure:
            raise self._failure
        missing = _MISSING_TEXT.search(str(error).partition("\n")[0])
        columns = list(self._columns.values())
        # A user's own query can raise the same words.
        if not missing or int(missing[1]) >= len(columns):
            return False
        column = columns[int(missing[1])]
        if column.is_wanted_whole:
            return False
        column.asked_at.append(int(missing[2]))
        return True

    def storable(self, text: str) -> str:
        """DuckDB holds only valid Unicode."""
        if text.isascii():
            return text
        mended, replaced = re.subn("[\ud800-\udfff]", "\ufffd", text)
        if replaced:
            self.replaced_surrogates = True
        return mended

    def _batches(self, table: str, column: _Column) -> Iterator[RecordBatch]:
        """DuckDB calls this from any of its threads, and would keep nothing of an exception but its words."""
        try:
            if column.asked_at:
                yield from self._wanted_batches(table, column)
        except Exception as failure:
            self._failure = failure
            raise

    def _wanted_batches(self, table: str, column: _Column) -> Iterator[RecordBatch]:
        is_wanted = "true"
        if not column.is_wanted_whole:
            is_wanted = " OR ".join(f"abs(position - {position}) <= {_WINDOW}" for position in column.asked_at)
        next_row = 0
        query = f"SELECT rowid, {places_sql(column.text)} FROM {table} WHERE {is_wanted}"
        for numbers, *parts in self._db.column_batches(query, _ROWS_AT_ONCE):
            for run in _consecutive(numbers):
                yield from _unread_rows(numbers[run.start] - next_row)
                next_row = numbers[run.stop - 1] + 1
                places = Places(*parts).part(run)
                for piece in in_pieces([size or 0 for size in places.sizes]):
                    yield self._read(places.part(piece), column.long_field)

    def _read(self, places: Places, long_field: str | None) -> RecordBatch:
        texts = self._reader.texts(places)
        if long_field is not None:
            texts = [text and _long_value(text, long_field) for text in texts]
        # Only a text with this byte can hold half of a surrogate pair.
        texts = [self._mended(text) if text and 0xED in text else text for text in texts]
        whole = Array(texts, DataType.large_binary()).cast(DataType.large_string())
        return RecordBatch([Array([True] * len(texts), DataType.bool()), whole], schema=_SCHEMA)

    def _mended(self, utf8: bytes) -> bytes:
        return self.storable(utf8.decode("utf-8", "surrogatepass")).encode()


def _consecutive(numbers: list[int]) -> list[slice]:
    """The runs without a gap, among rising numbers."""
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return [slice(0, len(numbers))]
    starts = [index for index in range(1, len(numbers)) if numbers[index] > numbers[index - 1] + 1]
    return [slice(start, stop) for start, stop in pairwise([0, *starts, len(numbers)])]


def _unread_rows(count: int) -> Iterator[RecordBatch]:
    nulls = [None] * min(count, _ROWS_AT_ONCE)
    batch = RecordBatch([Array(nulls, arrow_type) for arrow_type in _SCHEMA.types], schema=_SCHEMA)
    for start in range(0, count, _ROWS_AT_ONCE):
        yield batch.slice(0, min(count - start, _ROWS_AT_ONCE))


def _long_value(extras: bytes, name: str) -> bytes | None:
    value = json.loads(extras.decode("utf-8", "surrogatepass")).get(name)
    if value is None:
        return None
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False)
    return str(value).encode("utf-8", "surrogatepass")


class _Stream:
    """What DuckDB takes for a table in Arrow's form. Each scan starts the batches again."""

    schema = _SCHEMA

    def __init__(self, batches: Callable[[], Iterator[RecordBatch]]) -> None:
        self._batches = batches

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return RecordBatchReader.from_batches(_SCHEMA, self._batches()).__arrow_c_stream__()
