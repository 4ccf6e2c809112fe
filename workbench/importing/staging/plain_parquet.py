"""Parquet that holds only ids and short values is not staged record by record. DuckDB reads a copy of it as it stands.

The general way defines the result. Where this one might differ from it, or a record is bad, it declines.
"""

import glob
import shutil
from contextlib import closing
from pathlib import Path

import duckdb

from workbench.errors import WorkbenchError
from workbench.importing.roles.columns import LONGEST_CATEGORY
from workbench.importing.roles.field_roles import Roles
from workbench.importing.roles.survey import Survey
from workbench.importing.staging.batch import Batch
from workbench.importing.staging.scratch_database import scratch_database
from workbench.importing.staging.split_by_roles import batches_of_chunk
from workbench.importing.staging.staged import PART_SHIFT, Owner, StagedFile, StagedPart, StagedRecords, StagingOptions
from workbench.readers.sources import ColumnChunk, Table
from workbench.readers.tables.columnar import ColumnarTable
from workbench.store.database import Database, literal, quoted
from workbench.store.files import new_uid

SMALLEST_FILE = 100_000
"""Bytes. For less, starting DuckDB costs more than it saves."""
_MOST_COLUMNS = 500
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
_TYPE_OF_VALUES: dict[str, type] = {
    "BOOLEAN": bool,
    "FLOAT": float,
    "DOUBLE": float,
    "VARCHAR": str,
    **dict.fromkeys(_INTEGERS, int),
}


def stage_as_it_stands(table: Table, roles: Roles, sample: Survey, options: StagingOptions) -> StagedPart | None:
    """`sample` is of the file's first rows, and is found to hold for all of them."""
    is_parquet = type(table) is ColumnarTable and table.format == "parquet"
    if not is_parquet or table.size < SMALLEST_FILE or len(sample.fields) > _MOST_COLUMNS:
        return None
    batches = _batches_of_names(roles, sample)
    if not batches:
        return None
    # The file is read several times, and must be the same each time.
    copy = options.folder / f"{new_uid()}.parquet"
    try:
        shutil.copyfile(table.file, copy)
        with closing(scratch_database(options.folder)) as db:
            sql_types = {name: sql_type for name, sql_type, *_ in db.rows(f"DESCRIBE FROM {_read_sql(copy)}")}
            rows = _count_if_plain(db, copy, sql_types, roles, sample)
    # The general way meets the same fault, and gives its place and remedy.
    except (OSError, duckdb.Error, WorkbenchError):
        rows = None
    if not rows:
        copy.unlink(missing_ok=True)
        return None
    arms = {batch.arm: _records(batch, copy, rows, sql_types, roles, options) for batch in batches}
    return StagedPart(arms, last_line=rows, notices=table.notices)


def _batches_of_names(roles: Roles, sample: Survey) -> list[Batch] | None:
    """What becomes of a record in which each column holds its own name. None if that is more than ids and fields."""
    is_plain = all(field.could_be_measure and len(field.types) == 1 for field in sample.fields.values())
    if not is_plain or roles.arm_field or roles.secrets:
        return None
    chunk = ColumnChunk({name: [name] for name in sample.fields}, lines=[1], last_line=1, size=0)
    batches = list(batches_of_chunk(chunk, roles, Survey(), file=""))
    for batch in batches:
        if batch.texts or batch.configs or not batch.strings.keys() <= {"id", "repeat", "group"}:
            return None
    return batches


def _count_if_plain(db: Database, path: Path, sql_types: dict[str, str], roles: Roles, sample: Survey) -> int | None:
    """The number of rows. The query reads every value, so damage shows here."""
    if list(sql_types) != list(sample.fields):
        return None
    conditions = []
    for name, sql_type in sql_types.items():
        value_type = _TYPE_OF_VALUES.get(sql_type)
        is_key = name in (*roles.ids, roles.repeat, roles.group)
        if sample.fields[name].types != {value_type} or (is_key and value_type not in (str, int)):
            return None
        conditions.append(_is_plain_sql(quoted(name), value_type))
    conditions += [f"count({quoted(name)}) = count(*)" for name in roles.ids]
    # With file_row_number, a column of that name is an error here and not later.
    source = _read_sql(path, ", file_row_number = true")
    rows, *results = db.row(f"SELECT count(*), {', '.join(conditions)} FROM {source}")
    return int(rows) if all(results) else None


def _is_plain_sql(column: str, value_type: type | None) -> str:
    if value_type is str:
        return f"bool_and(strlen({column}) <= {LONGEST_CATEGORY} AND NOT contains({column}, chr(10)))"
    if value_type is float:
        return f"bool_and(isfinite({column}))"
    # Not max or count, which DuckDB may take from the file's own statistics.
    return f"sum({column}::BIGINT) IS NOT NULL"


def _records(
    batch: Batch, path: Path, rows: int, sql_types: dict[str, str], roles: Roles, options: StagingOptions
) -> StagedRecords:
    records = StagedRecords(count=rows, columns=set(batch.strings))
    columns = [f"file_row_number + {options.part_number << PART_SHIFT} AS ordinal", "file_row_number + 1 AS line"]
    names_by_role = {"id": roles.ids, "repeat": [roles.repeat], "group": [roles.group]}
    for role in batch.strings:
        strings = [f"{quoted(str(name))}::VARCHAR" for name in names_by_role[role]]
        columns.append(" || '/' || ".join(strings) + f" AS {quoted(role)}")

    owners: tuple[Owner, Owner] = ("row", "arm")
    for owner, fields in zip(owners, (batch.row_fields, batch.arm_fields), strict=True):
        for name, column in fields.items():
            (name_in_file,) = column.values
            field = records.field_named(owner, name)
            field.types.add(_TYPE_OF_VALUES[sql_types[name_in_file]].__name__)
            value = quoted(name_in_file)
            if sql_types[name_in_file] == "FLOAT":
                # By way of its shortest spelling, so that 0.1 does not become 0.10000000149.
                value += "::VARCHAR::DOUBLE"
            columns.append(f"{value} AS {field.column}")
    source = _read_sql(path, ", file_row_number = true")
    records.files.append(StagedFile(path, select=f"SELECT {', '.join(columns)} FROM {source}"))
    return records


def _read_sql(path: Path, more_options: str = "") -> str:
    pattern = literal(glob.escape(str(path)))  # DuckDB takes a path for a pattern.
    return f"read_parquet({pattern}, hive_partitioning = false{more_options})"
