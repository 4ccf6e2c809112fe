"""Writing files so that a crash leaves the old state or the new one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from workbench.errors import WorkbenchError


def new_uid() -> str:
    return os.urandom(8).hex()


def now() -> str:
    """The time, for display. Nothing is ordered by it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turn a failure to write into a refusal."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(
            f"could not write: {error.strerror or error}",
            place=str(place),
            remedy="Check the folder, its permissions and the free space, then try again.",
            code="cannot-write",
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path`, in one step, if the block succeeds."""
    draft = path.with_name(f".{path.name}.{new_uid()}.part")
    with writing_to(path):
        try:
            yield draft
            sync(draft)
            draft.replace(path)
            sync(path.parent)
        finally:
            draft.unlink(missing_ok=True)
