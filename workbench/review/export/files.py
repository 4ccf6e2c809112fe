"""Writing an export's lines as JSON Lines, CSV or Parquet, and reading them back."""

import csv
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.model import Json, JsonObject
from workbench.review.spreadsheet_cells import guarded, unguarded
from workbench.store.files import append_to_large_file, sha256_of

FORMATS = (".jsonl", ".csv", ".parquet")
PROVENANCE_SUFFIX = ".provenance.json"
Columns = dict[str, type]
COLUMNS: Columns = {
    "id": str,
    "label": str,
    "note": str,
    "text": str,
    "reference": str,
    "arms": dict,
    "fields": dict,
    "reviewer": str,
    "labelled_at": str,
    "how": str,
    "rank": int,
    "seconds": float,
    "seen": float,
    "ruling": str,
    "queue": str,
    "population": int,
    "order": str,
    "seed": str,
    "evidence": str,
    "subset": str,
    "key": str,
    "context_digest": str,
}
"""CSV and Parquet hold objects, lists, and texts that are not strings, as JSON."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_PARQUET_BATCH = 5000
_BLOCK_BYTES = 2**18

encode_json = json.JSONEncoder(allow_nan=False).encode


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        remedy = f"End its name with {', '.join(FORMATS[:-1])} or {FORMATS[-1]}."
        raise WorkbenchError("an export's format comes from its suffix", place=str(path), remedy=remedy)
    return suffix


def provenance_path(path: Path) -> Path:
    return path.with_name(path.name + PROVENANCE_SUFFIX)


def without_surrogates(value: Json) -> Json:
    """CSV and Parquet are UTF-8, which can't hold half of a surrogate pair."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    return value


def label_columns(list_columns: Sequence[str]) -> Columns:
    """`list_columns` follow the label."""
    return {"id": str, "label": str, **dict.fromkeys(list_columns, list)} | COLUMNS


def stored_cell(value: Json, kind: type) -> Json:
    """What is left of a value in every format. CSV can't tell an empty text from none."""
    if kind is float and type(value) is int:
        return float(value)
    cell = without_surrogates(_to_cell(value, kind))
    return None if cell == "" else cell


class LineWriter:
    def __init__(self, columns: Columns, *, for_a_spreadsheet: bool = False) -> None:
        self._columns = columns
        # Without the mark at its start, Excel reads a CSV file in the machine's legacy encoding.
        self._csv_encoding = "utf-8-sig" if for_a_spreadsheet else "utf-8"
        self.lines = 0
        self.sha256 = ""
        """Of the file, once it is written."""
        self.altered_ids: list[str] = []
        """The rows in which half of a surrogate pair became U+FFFD."""

    def write(self, path: Path, suffix: str, lines: Iterable[JsonObject]) -> None:
        if suffix == ".jsonl":
            self.write_encoded(path, (encode_json(line).encode() + b"\n" for line in lines))
            return
        if suffix == ".csv":
            _write_csv(path, self._columns, self._table_rows(lines), self._csv_encoding)
        else:
            _write_parquet(path, self._columns, self._table_rows(lines))
        self.sha256 = sha256_of(path)

    def write_encoded(self, path: Path, lines: Iterable[bytes]) -> None:
        """JSON Lines, each with its line ending."""
        running_hash = sha256()
        with path.open("wb") as file:
            for block in _in_blocks(lines):
                data = b"".join(block)
                running_hash.update(data)
                append_to_large_file(file, data)
                self.lines += len(block)
        self.sha256 = running_hash.hexdigest()

    def _table_rows(self, lines: Iterable[JsonObject]) -> Iterator[list[Json]]:
        for line in lines:
            cells = [_to_cell(line[name], kind) for name, kind in self._columns.items()]
            storable = [without_surrogates(cell) for cell in cells]
            if storable != cells:
                self.altered_ids.append(line["id"])
            self.lines += 1
            yield storable


def read_lines(path: Path, columns: Columns = COLUMNS) -> Iterator[JsonObject]:
    """Raises ValueError or OSError for a file that is no export. An empty cell of CSV is None."""
    suffix = format_of(path)
    if suffix == ".jsonl":
        return _read_json_lines(path)
    if suffix == ".csv":
        return _read_csv(path, columns)
    return _read_parquet(path)


def _in_blocks(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    block = []
    size = 0
    for line in lines:
        block.append(line)
        size += len(line)
        if size >= _BLOCK_BYTES:
            yield block
            block = []
            size = 0
    yield block


def _to_cell(value: Json, kind: type) -> Json:
    if value is None or isinstance(value, str) or kind in (int, float, bool):
        return value
    return json.dumps(value, ensure_ascii=False)


def _write_csv(path: Path, columns: Columns, rows: Iterator[list[Json]], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(map(guarded, columns))
        for cells in rows:
            table.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in cells)


def _write_parquet(path: Path, columns: Columns, rows: Iterator[list[Json]]) -> None:
    """Batches go to files of their own and are then joined, so that memory does not grow with the export."""
    import polars as pl

    plain_types = {int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
    schema = {name: plain_types.get(kind, pl.String) for name, kind in columns.items()}
    parts: list[Path] = []
    try:
        with tempfile.TemporaryDirectory() as folder:
            while True:
                # The last batch may be empty, which gives even an export of no lines its columns.
                batch = list(islice(rows, _PARQUET_BATCH))
                part = Path(folder) / f"{len(parts)}.parquet"
                pl.DataFrame(batch, schema, orient="row").write_parquet(part, compression="lz4")
                parts.append(part)
                if len(batch) < _PARQUET_BATCH:
                    break
            with path.open("wb") as file:
                pl.scan_parquet(parts, glob=False).sink_parquet(file)
    except pl.exceptions.PolarsError as error:
        raise OSError(str(error)) from error


def _read_json_lines(path: Path) -> Iterator[JsonObject]:
    with path.open("rb") as file:
        for line in file:
            if line.strip():
                yield json.loads(line)


def _read_csv(path: Path, columns: Columns) -> Iterator[JsonObject]:
    csv.field_size_limit(sys.maxsize)
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for row in csv.DictReader(file):
                cells = {unguarded(name): cell for name, cell in row.items()}
                yield {name: _from_csv(cell, columns.get(name, str)) for name, cell in cells.items()}
        except csv.Error as error:
            raise ValueError(str(error)) from error


def _from_csv(cell: str | None, kind: type) -> Json:
    if not cell:
        return None
    if kind in (int, float):
        return kind(cell)
    if kind is bool:
        return {"True": True, "False": False}[cell]
    return unguarded(cell)


def _read_parquet(path: Path) -> Iterator[JsonObject]:
    import polars as pl

    try:
        with path.open("rb") as file:
            yield from pl.read_parquet(file).iter_rows(named=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(str(error)) from error
