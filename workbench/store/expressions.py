"""Users' SQL expressions, with their field names turned into the index's columns."""

import re
from collections.abc import Callable, Iterable

import duckdb

from workbench.errors import WorkbenchError, unknown_name
from workbench.store.database import Database, first_line

_NAME = r'(?:"(?:[^"]|"")*"|[^\W\d]\w*)'
_TOKEN = re.compile(
    rf"""(?P<string>[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\d[\w.]*|::\s*\w+)
       | (?P<comment>--[^\n]*|/\*.*?\*/)
       | (?P<path>{_NAME}(?:\.{_NAME})*)(?P<call>\s*\()?
       | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = re.compile("and|or|not|is|in|null|true|false|case|when|then|else|end|i?like|between|as|distinct|from")

Resolver = Callable[[list[str]], str | None]
"""Gives the SQL for a dotted name, or None if it is no field."""


def compile_expression(
    db: Database, source: str, sql: str, resolve: Resolver, *, known: Iterable[str], option: str
) -> tuple[str, str]:
    """One checked expression over the tables in `source`, and its SQL type."""
    place = f"{option} {sql!r}"
    try:
        expression = f"({_rewrite(sql, resolve)})"
        # As a filter, it can hold no aggregate or window function.
        db.run(f"DESCRIBE SELECT 1 FROM {source} WHERE {expression} IS NULL")
        return expression, db.row(f"DESCRIBE SELECT {expression} FROM {source}")[1]
    except WorkbenchError as error:
        error.place = error.place or place
        raise
    except duckdb.Error as error:
        if missing := re.search(r'Referenced (?:column|table) "(.*?)" (?:was )?not found', str(error)):
            refusal = unknown_name("field", missing[1], known, place=place)
            refusal.remedy += " Strings go in 'single quotes'."
            raise refusal from error
        raise bad_expression(place, error) from error


def compile_filter(db: Database, source: str, sql: str, resolve: Resolver, *, known: Iterable[str], option: str) -> str:
    """A condition. It is tried on every row here, so that no later query can fail on it."""
    expression, _ = compile_expression(db, source, sql, resolve, known=known, option=option)
    condition = f"coalesce({expression}::BOOLEAN, false)"
    try:
        db.run(f"SELECT count(*) FROM {source} WHERE {condition}")
    except duckdb.Error as error:
        raise bad_expression(f"{option} {sql!r}", error) from error
    return condition


def bad_expression(place: str, error: Exception) -> WorkbenchError:
    remedy = "Write one SQL expression, such as: a.score > 0.5 AND topic = 'billing'."
    return WorkbenchError(first_line(error), place=place, remedy=remedy, code="bad-sql")


def _rewrite(sql: str, resolve: Resolver) -> str:
    pieces, depth = [], 0
    for token in _TOKEN.finditer(sql):
        piece = " " if token["comment"] else token[0]
        if token["path"] and not token["call"] and not _KEYWORDS.fullmatch(piece.lower()):
            parts = [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in re.findall(_NAME, piece)]
            piece = resolve(parts) or piece
        depth += bool(token["call"] or token["other"] == "(") - (token["other"] == ")")
        if depth < 0 or token["other"] in (";", "$", "\0"):
            raise bad_expression("", ValueError(f"unexpected {token[0]!r}"))
        pieces.append(piece)
    return "".join(pieces).encode(errors="replace").decode()
