"""An in-memory DuckDB, with indexes attached read-only as they are needed."""

import json
import os
import resource
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import duckdb

from workbench.errors import WorkbenchError
from workbench.store.files import new_uid

STORAGE_VERSION = "v1.4.0"
"""Fixed, so that an index stays readable where an older DuckDB is installed."""

# A block with a wrong checksum, a commit that doesn't fit and a full disk have no exception type of their own.
_FILE_ERROR_OPENINGS = ("Corrupt database file", "TransactionContext Error: Failed to commit: Could not")
_WRITE_ERROR_WORDS = ("No space left", "Could not write", "quota", "Read-only")

Values = tuple[Any, ...]


def literal(value: str | Path) -> str:
    """A string as SQL. Bound parameters would make DuckDB import pandas wherever it is installed."""
    text = _without_surrogates(str(value)).replace("'", "''")
    if "\0" not in text:
        return f"'{text}'"
    # A NUL would end the statement.
    text = text.replace("\0", "' || chr(0) || '")
    return f"('{text}')"


def quoted(name: str) -> str:
    """A name as SQL."""
    text = _without_surrogates(name).replace("\0", "?")
    text = text.replace('"', '""')
    return f'"{text}"'


def listed(values: list[str] | list[int], sql_type: str) -> str:
    """A subquery with the column `value`. One long literal parses far faster than many short ones."""
    array = literal(json.dumps(values, ensure_ascii=False))
    structure = literal(json.dumps([sql_type]))
    return f"(SELECT unnest(from_json({array}, {structure})) AS value)"


def _without_surrogates(text: str) -> str:
    """DuckDB takes only valid UTF-8."""
    return text.encode(errors="replace").decode()


class Cancelled(Exception):
    """The work was stopped from another thread."""


class Cancellation:
    """Stops the queries and searches made inside `Database.cancellable`."""

    def __init__(self) -> None:
        self.cancelled = False
        self.cursor: duckdb.DuckDBPyConnection | None = None

    def cancel(self) -> None:
        self.cancelled = True
        # Read once, since the working thread clears it when it has finished.
        cursor = self.cursor
        if cursor is not None:
            cursor.interrupt()


class Database:
    """Safe to share between threads: each gets a cursor of its own."""

    def __init__(self, *, within: Path | None = None, spill: Path | None = None, megabytes: int = 1000) -> None:
        """SQL can reach no file outside `within`, if that is given."""
        if spill is None:
            spill = Path(tempfile.gettempdir()) / f"workbench-{new_uid()}"
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                # Indexes are only read, so one that is damaged need not take the others down with it.
                "disable_database_invalidation": True,
                "python_enable_replacements": False,
                "memory_limit": f"{megabytes}MB",
                "temp_directory": str(spill),
            }
        )
        if within is not None:
            self._connection.execute(f"SET allowed_directories = [{literal(within)}]")
            self._connection.execute("SET enable_external_access = false")
        self._megabytes = megabytes
        self._local = threading.local()
        self._attached: dict[Path, str] = {}
        self._attach_lock = threading.Lock()

    @property
    def cursor(self) -> duckdb.DuckDBPyConnection:
        if not hasattr(self._local, "cursor"):
            self._local.cursor = self._new_cursor()
        cursor: duckdb.DuckDBPyConnection = self._local.cursor
        return cursor

    def rows(self, sql: str) -> list[Values]:
        with self.translating_errors():
            while True:
                try:
                    return self.cursor.execute(sql).fetchall()
                except duckdb.OutOfMemoryException:
                    # Not everything can spill to disk. A statement that fails has changed nothing.
                    if not self._allow_more_memory():
                        raise

    def row(self, sql: str) -> Values:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        return self.row(sql)[0]

    def column(self, sql: str) -> list[Any]:
        return [row[0] for row in self.rows(sql)]

    def run(self, sql: str) -> None:
        self.rows(sql)

    def batches(self, sql: str, size: int = 4096) -> Iterator[list[Values]]:
        """A long result, a part at a time. Other queries may run in between."""
        cursor = self._new_cursor()
        try:
            with self.translating_errors():
                cursor.execute(sql)
            while True:
                with self.translating_errors():
                    batch = cursor.fetchmany(size)
                if not batch:
                    return
                yield batch
        finally:
            cursor.close()

    def column_batches(self, sql: str, size: int) -> Iterator[list[list[Any]]]:
        """As `batches`, but each is a list of columns, in half the time. For numbers, strings, bytes and booleans."""
        from arro3.core import RecordBatchReader

        cursor = self._new_cursor()
        try:
            # An error that came by way of Arrow would have lost its type.
            with self.translating_errors():
                cursor.execute(f"CREATE TEMPORARY TABLE result AS {sql}")
            for batch in RecordBatchReader.from_arrow(cursor.sql("FROM result")):
                for start in range(0, batch.num_rows, size):
                    part = batch.slice(start, min(size, batch.num_rows - start))
                    yield [cast(list[Any], column.to_pylist()) for column in part.columns]
        finally:
            cursor.close()

    def hold(self, select: str) -> str:
        """Keep a result in memory, for every thread, until it is dropped. Returns the table's name."""
        name = f"memory.held_{new_uid()}"
        self.run(f"CREATE TABLE {name} AS {select}")
        return name

    def drop(self, table: str) -> None:
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")

    def attach(self, path: Path) -> str:
        """The name under which an index can be read."""
        with self._attach_lock:
            if path in self._attached:
                return self._attached[path]
            name = f"index_{len(self._attached)}"
            try:
                if _may_open_more(len(self._attached)):
                    self.cursor.execute(f"ATTACH {literal(path)} AS {name} (READ_ONLY, TYPE duckdb)")
                else:
                    self._attach_copy(path, name)
            except duckdb.InterruptException as error:
                raise Cancelled from error
            except (duckdb.Error, UnicodeDecodeError) as error:
                raise _damaged_index(error, [path]) from error
            self._attached[path] = name
            return name

    @contextmanager
    def creating(self, path: Path) -> Iterator[str]:
        """The name of a new index, which is complete and closed when the block ends."""
        name = f"new_{new_uid()}"
        self.run(f"ATTACH {literal(path)} AS {name} (STORAGE_VERSION '{STORAGE_VERSION}', BLOCK_SIZE 65536)")
        yield name
        self.run(f"CHECKPOINT {name}; DETACH {name}")

    @contextmanager
    def cancellable(self, cancellation: Cancellation) -> Iterator[None]:
        """Within the block, this thread's work raises `Cancelled` soon after `cancellation.cancel()`."""
        cancellation.cursor = self.cursor
        self._local.cancellation = cancellation
        try:
            yield
        finally:
            self._local.cancellation = None
            cancellation.cursor = None

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turn DuckDB's errors about memory, files and interruption into ours. Those about the SQL pass through."""
        cancellation = getattr(self._local, "cancellation", None)
        if cancellation and cancellation.cancelled:
            raise Cancelled
        try:
            yield
        except duckdb.InterruptException as error:
            raise Cancelled from error
        except duckdb.OutOfMemoryException as error:
            raise WorkbenchError(first_line(error), remedy="Try fewer rows or fields.", code="limit") from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C.
                raise KeyboardInterrupt from error
            raise
        except duckdb.Error as error:
            if _concerns_files(error):
                raise _file_error(error, list(self._attached)) from error
            raise

    def close(self) -> None:
        self._connection.close()

    def _attach_copy(self, path: Path, name: str) -> None:
        """A copy in memory keeps no file open. Like any table there, it spills to disk when memory is short."""
        self.cursor.execute(f"ATTACH {literal(path)} AS original (READ_ONLY, TYPE duckdb)")
        try:
            self.cursor.execute(f"ATTACH OR REPLACE ':memory:' AS {name}")
            self.cursor.execute(f"COPY FROM DATABASE original TO {name}")
        finally:
            self.cursor.execute("DETACH original")

    def _allow_more_memory(self) -> bool:
        """Double the limit, unless that would pass half of the machine's memory."""
        machine_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        doubled = 2 * self._megabytes
        if doubled * 10**6 > machine_bytes / 2:
            return False
        self._megabytes = doubled
        self.cursor.execute(f"SET memory_limit = '{self._megabytes}MB'")
        return True

    def _new_cursor(self) -> duckdb.DuckDBPyConnection:
        cursor = self._connection.cursor()
        cursor.execute("SET enable_progress_bar = false")
        return cursor


def _may_open_more(attached: int) -> bool:
    """An attached index keeps its file open, and one database may have a quarter of what the process may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or attached < soft // 4:
        return True
    # macOS starts at 256, and lets a process ask for more.
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (2 * soft, hard))
    except (ValueError, OSError):
        return False
    return True


def first_line(error: Exception) -> str:
    """DuckDB's message, without the generated SQL that it goes on to quote."""
    return str(error).partition("\n")[0]


def _concerns_files(error: duckdb.Error) -> bool:
    if isinstance(error, duckdb.IOException | duckdb.SerializationException | duckdb.FatalException):
        return True
    return str(error).startswith(_FILE_ERROR_OPENINGS)


def _file_error(error: duckdb.Error, indexes: list[Path]) -> WorkbenchError:
    if any(words in str(error) for words in _WRITE_ERROR_WORDS):
        remedy = "Free some space or mend the permissions, then try again."
        return WorkbenchError(first_line(error), remedy=remedy, code="cannot-write")
    # DuckDB doesn't always say which file it was, so all that are open are named.
    return _damaged_index(error, indexes)


def _damaged_index(error: Exception, indexes: list[Path]) -> WorkbenchError:
    return WorkbenchError(
        f"an index is damaged or missing ({first_line(error)})",
        place=", ".join(str(path) for path in indexes),
        remedy="Run `workbench doctor`.",
        code="damaged-index",
    )
