"""One read-only SELECT over a store, in a database of its own that can reach no file."""

import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from math import isfinite
from typing import TYPE_CHECKING, TypeVar

import duckdb

from workbench.document.blocks import Block, Grid
from workbench.document.messages import Message, Option
from workbench.errors import Notice, WorkbenchError
from workbench.model import Json, JsonObject
from workbench.sql.views import COLUMNS, Views
from workbench.store.database import Database, quoted
from workbench.store.label_functions import LABEL_FUNCTIONS
from workbench.store.store import Store
from workbench.words import count, some

if TYPE_CHECKING:
    import polars as pl

Fetched = TypeVar("Fetched")
_ANSWER_TABLE = "texts.answer"
_ABOUT_THE_VIEWS = (
    "The views are rows, outputs, labels and arms; `workbench sql 'DESCRIBE outputs'` lists a view's columns."
)


@dataclass(frozen=True)
class QueryResult:
    """`rows` holds JSON values, with None for NULL and for a number that is not finite."""

    columns: list[str]
    rows: list[list[Json]]
    warnings: list[Notice]

    def to_json(self) -> JsonObject:
        return {"columns": self.columns, "rows": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}

    def blocks(self) -> list[Block]:
        lines = []
        for row in self.rows:
            lines.append([_cell_text(value) for value in row])
        return [Grid(self.columns, lines), count(len(self.rows), "row")]


def run_sql(store: Store, query: str, corpus: str | None = None, reviewer: str | None = None) -> QueryResult:
    (columns, rows), warnings = _run(store, query, corpus, reviewer, _as_values)
    return QueryResult(columns, rows, warnings)


def sql_frame(
    store: Store, query: str, corpus: str | None = None, reviewer: str | None = None
) -> tuple["pl.DataFrame", list[Notice]]:
    import polars as pl

    return _run(store, query, corpus, reviewer, lambda db, table: pl.DataFrame(db.cursor.sql(f"FROM {table}")))


def _run(
    store: Store, query: str, corpus: str | None, reviewer: str | None, fetch: Callable[[Database, str], Fetched]
) -> tuple[Fetched, list[Notice]]:
    catalogue = store.catalogue()
    corpora = catalogue.corpora if corpus is None else [catalogue.corpus(corpus)]
    with closing(Database()) as db, _errors_as_refusals(), db.translating_errors():
        select = _only_select(db, query)
        views = Views(store, db, corpora, query)
        if any(function in query.lower() for function in LABEL_FUNCTIONS):
            from workbench.sql.label_calls import with_label_calls

            select = with_label_calls(store, db, select, reviewer, several_corpora=len(corpora) > 1)
        # Making a view takes time, so only those that the query mentions are made.
        mentioned = [view for view in COLUMNS if view in query.lower()]
        for view in mentioned or COLUMNS:
            views.create(view)
        db.run("SET enable_external_access = false")
        _write_answer(db, select, views)
        return fetch(db, _ANSWER_TABLE), _warnings(views, query)


def _write_answer(db: Database, select: str, views: Views) -> None:
    """Run the query again each time that it stops for a text that has not been read."""
    while True:
        try:
            _run_until_interrupted(db.cursor, select)
            return
        except duckdb.Error as error:
            if not views.texts.provide_missing(error):
                raise


def _run_until_interrupted(cursor: duckdb.DuckDBPyConnection, select: str) -> None:
    """Left to itself, DuckDB answers Ctrl-C only once a stream of texts has been read to its end."""
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(lambda: cursor.sql(select).create(_ANSWER_TABLE)).result()
        except KeyboardInterrupt:
            cursor.interrupt()
            raise


def _only_select(db: Database, query: str) -> str:
    if "\0" in query or re.search("[\ud800-\udfff]", query):
        raise WorkbenchError("the query holds a NUL or is not valid Unicode", remedy="Use chr() for such characters.")
    statements = db.cursor.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        remedy = "Give exactly one SELECT; a PIVOT must list its values with IN. Nothing in a store changes by SQL."
        raise WorkbenchError("this is not a single read-only query", place="sql", remedy=remedy, code="bad-sql")
    return statements[0].query


@contextmanager
def _errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except duckdb.PermissionException as error:
        remedy = "Bring a file in with `workbench import`, and query the views."
        raise WorkbenchError("a query can't reach files", place="sql", remedy=remedy, code="bad-sql") from error
    except duckdb.Error as error:
        # DuckDB's later paragraphs point into the query with carets, which need its own line breaks.
        first_paragraph = str(error).split("\n\n")[0]
        cause = " ".join(first_paragraph.split()).rstrip("?!")
        raise WorkbenchError(cause, place="sql", remedy=_ABOUT_THE_VIEWS, code="bad-sql") from error


def _warnings(views: Views, query: str) -> list[Notice]:
    notices = []
    selects_every_column = "*" in query.replace("(*)", "")
    mixed = sorted(name for name in views.mixed if selects_every_column or name.lower() in query.lower())
    if mixed:
        message = Message(
            "Given as text, being a number in some arms or corpora and text in others: {names}. "
            "Narrow the views with {option}, or use try_cast.",
            names=some(mixed),
            option=Option("corpus"),
        )
        notices.append(Notice("mixed-types", message))
    if views.texts.replaced_surrogates:
        text = "Some texts hold half of a surrogate pair, which SQL sees as U+FFFD. `workbench show` has them whole."
        notices.append(Notice("lone-surrogate", text))
    return notices


def _as_values(db: Database, table: str) -> tuple[list[str], list[list[Json]]]:
    names = []
    types = []
    columns = []
    for name, sql_type, *_ in db.rows(f"DESCRIBE {table}"):
        names.append(name)
        types.append(sql_type)
        # Fetching a time with a zone would need pytz.
        columns.append(f"{quoted(name)}::VARCHAR" if "TIME ZONE" in sql_type else quoted(name))
    rows = []
    for fetched in db.rows(f"SELECT {', '.join(columns)} FROM {table}"):
        row = []
        for value, sql_type in zip(fetched, types, strict=True):
            if sql_type == "JSON" and value is not None:
                value = json.loads(value)
            row.append(_as_json(value))
        rows.append(row)
    return names, rows


def _cell_text(value: Json) -> str:
    if value is None:
        return "—"
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _as_json(value: object) -> Json:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)
