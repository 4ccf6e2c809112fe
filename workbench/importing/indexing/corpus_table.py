"""A corpus on its way to a new version, as records add rows to it and fill in what its rows lack."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from workbench.document.messages import Message, Option
from workbench.errors import Notice, WorkbenchError
from workbench.importing.indexing.typed_records import TypedRecords
from workbench.importing.roles.names import match_name
from workbench.store.database import Database
from workbench.store.manifest import Corpus, Field
from workbench.store.texts import PARTS, TRANSCRIPT
from workbench.words import count, some

_ROW_TEXTS = {
    "text": "text",
    "reference": "reference",
    "context": "context",
    "row_extras": "extras",
    TRANSCRIPT: TRANSCRIPT,
}
"""The records' name for each text of a row, and the corpus's."""
_MOST_IDS_SHOWN = 5
_FIRST_FEW = 2000


class _Column(NamedTuple):
    """A column of the corpus, with the SQL for its value in the corpus `r` and in the records `f`."""

    name: str
    old: str
    new: str


@dataclass(frozen=True)
class _Property:
    """Something that the records say of a row: its group, one of its texts or one of its fields."""

    name: str
    columns: list[_Column]
    compared: _Column
    """The column that shows whether two values are the same. For a text, that is its digest."""

    @property
    def differs(self) -> str:
        return f"{self.compared.old} <> {self.compared.new}"


class CorpusTable:
    """Positions never move. Each change makes a new working table.

    Its column `fresh` marks the rows that this import has set. Those are not replaced, so that two files of one import
    can't overwrite each other.
    """

    def __init__(self, db: Database, base: Corpus | None, base_table: str | None, *, allow_replacing: bool) -> None:
        """`base` is the version in the store, if there is one."""
        self.db = db
        self.table = base_table
        self.allow_replacing = allow_replacing
        self.rows = base.rows if base else 0
        self.epoch = base.epoch if base else 0
        self.texts = list(base.texts) if base else []
        self.fields = list(base.fields) if base else []
        self.grouped = base.grouped if base else False
        self.changed = False
        self.made_from: TypedRecords | None = None
        """The records that the table was made from, as long as no others have changed it."""
        self.notices: list[Notice] = []

    def is_aligned_with(self, records: TypedRecords) -> bool:
        """Whether the records are just its rows, in its order."""
        if not self.rows or not records.in_order or records.staged.count != self.rows:
            return False
        if self.made_from and self.made_from.aligned and _are_side_by_side(self.made_from, records):
            return True
        # The join reads every record before it gives any, and the first few are usually enough to tell.
        first_few = [f"(SELECT id FROM {table} LIMIT {_FIRST_FEW})" for table in (self.table, records.sql)]
        if self.rows > _FIRST_FEW and self._ids_differ(*first_few):
            return False
        return not self._ids_differ(str(self.table), records.sql)

    def has_one_row_for_each_of(self, records: TypedRecords) -> bool:
        """The usual case, in one join. Finding out how records depart from it takes three."""
        if not 0 < records.staged.count <= self.rows or not records.has("id"):
            return False
        different_rows = f"bit_count(bitstring_agg(r.position, 0, {self.rows}))"
        paired = self.db.value(f"SELECT {different_rows} FROM {records.sql} f JOIN {self.table} r ON f.id = r.id")
        return bool(paired == records.staged.count)

    def _ids_differ(self, rows: str, records: str) -> bool:
        return bool(self.db.rows(f"SELECT 1 FROM {rows} r POSITIONAL JOIN {records} f WHERE r.id <> f.id LIMIT 1"))

    def add(self, records: TypedRecords) -> None:
        """Take in what the records say of their rows."""
        if not records.staged.count:
            return
        properties = self._add_properties(records)
        if self.table is None:
            self._start_from(records, properties)
        elif self._compare(records, properties):
            self._update_from(records, properties)

    def write(self, index: str) -> None:
        if self.table is None:
            self._set_table("SELECT 0::INTEGER AS position, '' AS id WHERE false")
        # Compressing ids would double the time that this takes, to save ten bytes a row.
        self.db.run("SET disabled_compression_methods = 'dict_fsst,fsst'")
        self.db.run(f"CREATE TABLE {index}.corpus AS SELECT {', '.join(self._column_names())} FROM {self.table}")
        self.db.run("RESET disabled_compression_methods")
        self._drop_working_table()
        self.table = f"{index}.corpus"

    def _column_names(self) -> list[str]:
        names = ["position", "id"]
        if self.grouped:
            names.append('"group"')
        for text in self.texts:
            names += [f"{text}_{part}" for part in PARTS]
        names += [field.column for field in self.fields]
        return names

    def _set_table(self, select: str) -> None:
        table = self.db.hold(select)
        self._drop_working_table()
        self.table = table
        self.rows = self.db.value(f"SELECT count(*) FROM {table}")
        self.changed = True
        self.made_from = None

    def _drop_working_table(self) -> None:
        # Until something has changed, the table is the store's own.
        if self.table and self.changed:
            self.db.drop(self.table)

    @property
    def _is_fresh(self) -> str:
        return "r.fresh" if self.changed else "false"

    @property
    def _is_replaceable(self) -> str:
        return f"NOT {self._is_fresh}" if self.allow_replacing else "false"

    def _add_properties(self, records: TypedRecords) -> list[_Property]:
        """What the records say of a row. The corpus's list of columns gains those that it lacks."""
        properties = []
        if records.has("group"):
            properties.append(self._add_group())
        for name_in_records, name in _ROW_TEXTS.items():
            if records.has(name_in_records):
                properties.append(self._add_text(name, name_in_records))
        unmatched = [field.name for field in self.fields]
        for field in records.row_fields:
            index = None
            name_in_corpus = match_name(field.name, unmatched)
            if name_in_corpus is not None:
                index = unmatched.index(name_in_corpus)
                # The records' `Topic` and `topic` must not both go to the corpus's `topic`.
                unmatched[index] = ""
            properties.append(self._add_field(field, index))
        return properties

    def _add_group(self) -> _Property:
        old = 'r."group"' if self.grouped else "NULL"
        self.grouped = True
        column = _Column('"group"', old, 'f."group"')
        return _Property("group", [column], column)

    def _add_text(self, name: str, name_in_records: str) -> _Property:
        columns = {}
        for part in PARTS:
            old = f"r.{name}_{part}" if name in self.texts else "NULL"
            columns[part] = _Column(f"{name}_{part}", old, f"f.{name_in_records}_{part}")
        if name not in self.texts:
            self.texts.append(name)
        return _Property(name, list(columns.values()), columns["digest"])

    def _add_field(self, new_field: Field, index: int | None) -> _Property:
        """`index` is that of the corpus's field of the same name, if it has one."""
        if index is None:
            field = replace(new_field, column=f"g{len(self.fields)}")
            self.fields.append(field)
            old = "NULL"
        else:
            field = _widened(self.fields[index], new_field)
            self.fields[index] = field
            old = f"r.{field.column}::{field.sql_type}"
        column = _Column(field.column, old, f"f.{new_field.column}::{field.sql_type}")
        return _Property(field.name, [column], column)

    def _start_from(self, records: TypedRecords, properties: list[_Property]) -> None:
        aligned = records.in_order and records.repeats == 1
        if aligned:
            # Sorting is not needed, and would hold every row in memory at once.
            select = _select_new_rows(records, properties, position="row_number() OVER () - 1")
        else:
            select = _select_new_rows(records, properties, position="row_number() OVER (ORDER BY ordinal) - 1")
            select += " ORDER BY position"
        self._set_table(select)
        self.made_from = records
        records.aligned = aligned

    def _update_from(self, records: TypedRecords, properties: list[_Property]) -> None:
        updated = {}
        for prop in properties:
            takes_new = f"{prop.compared.new} IS NOT NULL AND ({prop.compared.old} IS NULL OR {self._is_replaceable})"
            for column in prop.columns:
                updated[column.name] = f"CASE WHEN {takes_new} THEN {column.new} ELSE {column.old} END"
        columns = [f"{updated.get(name, f'r.{name}')} AS {name}" for name in self._column_names()]
        fresh = self._is_fresh
        if records.has("text"):
            fresh += " OR f.id IS NOT NULL"
        old_rows = (
            f"SELECT {', '.join(columns)}, {fresh} AS fresh "
            f"FROM {self.table} r LEFT JOIN {_one_record_a_row(records)} f ON f.id = r.id"
        )
        position = f"{self.rows - 1} + row_number() OVER (ORDER BY ordinal)"
        new_rows = f"{_select_new_rows(records, properties, position)} ANTI JOIN {self.table} r USING (id)"
        self._set_table(f"FROM ({old_rows} UNION ALL BY NAME {new_rows}) ORDER BY position")

    def _compare(self, records: TypedRecords, properties: list[_Property]) -> bool:
        """Report where the records differ from the corpus, and return whether they change it."""
        if records.paired and not properties:
            return False
        joined = f"{_one_record_a_row(records)} f LEFT JOIN {self.table} r ON f.id = r.id"
        counts = [self._count_differences(prop) for prop in properties]
        new_rows, *differences = self.db.row(
            f"SELECT {', '.join(['count(*) FILTER (r.id IS NULL)', *counts])} FROM {joined}"
        )
        changes_corpus = bool(new_rows)
        for prop, (filled_in, replaced, clashing) in zip(properties, differences, strict=True):
            if filled_in or replaced:
                changes_corpus = True
            if prop.compared.name == f"{TRANSCRIPT}_digest":
                continue  # Files that give the same rows may differ in lines that no row shows.
            if replaced:
                self._report_replaced(records, prop, replaced)
            arm_keeps_its_own = prop.name == "text" and records.arm is not None
            if clashing and not arm_keeps_its_own:
                self._report_clash(records, prop, clashing, joined)
        return changes_corpus

    def _count_differences(self, prop: _Property) -> str:
        """SQL for three counts: the rows that the records fill in, replace, and differ on but may not replace."""
        fills_in = f"{prop.compared.old} IS NULL AND {prop.compared.new} IS NOT NULL"
        if prop.compared.old == "NULL":
            # A column that is new to the corpus has to be added even if these records leave it empty.
            fills_in = "true"
        replaces = f"{prop.differs} AND {self._is_replaceable}"
        clashes = f"{prop.differs} AND NOT ({self._is_replaceable})"
        # Not with FILTER, whose cost in DuckDB grows with the square of the number of columns.
        counts = [f"count(CASE WHEN {condition} THEN 1 END)" for condition in (fills_in, replaces, clashes)]
        return f"[{', '.join(counts)}]"

    def _report_replaced(self, records: TypedRecords, prop: _Property, rows: int) -> None:
        if prop.name == "text":
            self.epoch += 1
        message = f"{records.place} changed the {prop.name} of {count(rows, 'row')}."
        self.notices.append(Notice("corpus-changed", message))

    def _report_clash(self, records: TypedRecords, prop: _Property, rows: int, joined: str) -> None:
        """A corpus file is refused. An arm is imported, with a warning."""
        ids = self.db.column(f"SELECT f.id FROM {joined} WHERE {prop.differs} ORDER BY ordinal LIMIT {_MOST_IDS_SHOWN}")
        examples = some(ids, _MOST_IDS_SHOWN, rows)
        cause = f"it gives another {prop.name} than the corpus has for {count(rows, 'row')} ({examples})"
        remedy = Message(
            "Give {replace} to change the corpus, or {corpus} to start another.",
            replace=Option("replace"),
            corpus=Option("corpus", "NAME"),
        )
        if records.arm is None:
            raise WorkbenchError(cause, place=records.place, remedy=remedy, code="different-inputs")
        message = Message(
            "{place}: {cause}. The corpus keeps its own. {remedy}", place=records.place, cause=cause, remedy=remedy
        )
        self.notices.append(Notice("row-differs", message))


def _are_side_by_side(first: TypedRecords, second: TypedRecords) -> bool:
    """Whether they are columns of the same copy of a Parquet file."""
    return [file.path for file in first.staged.files] == [file.path for file in second.staged.files]


def _one_record_a_row(records: TypedRecords) -> str:
    """Of a row's repeats, the first that has a text speaks for the row."""
    if records.repeats == 1:
        return records.sql
    order = "text_digest IS NULL, ordinal" if records.has("text") else "ordinal"
    return f"(FROM {records.sql} QUALIFY row_number() OVER (PARTITION BY id ORDER BY {order}) = 1)"


def _select_new_rows(records: TypedRecords, properties: list[_Property], position: str) -> str:
    columns = [f"({position})::INTEGER AS position", "id", "true AS fresh"]
    for prop in properties:
        columns += [f"{column.new} AS {column.name}" for column in prop.columns]
    return f"SELECT {', '.join(columns)} FROM {_one_record_a_row(records)} f"


def _widened(old: Field, new: Field) -> Field:
    """The old field, with a type that holds the values of both."""
    field = replace(old, has_long=old.has_long or new.has_long)
    if old.numeric and new.numeric:
        if old.sql_type == new.sql_type:
            return field
        return replace(field, kind="number", sql_type="DOUBLE")
    if "text" in (old.kind, new.kind):
        return replace(field, kind="text", sql_type="VARCHAR")
    return replace(field, kind="category", sql_type="VARCHAR")
