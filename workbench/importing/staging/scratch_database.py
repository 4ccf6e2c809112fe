"""The DuckDB that an import works in."""

from pathlib import Path

from workbench.store.database import Database

_MEGABYTES = 280  # The whole import is to stay under 500.


def scratch_database(scratch: Path) -> Database:
    return Database(spill=scratch / "spill", megabytes=_MEGABYTES)
