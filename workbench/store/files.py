"""Writing files so that a crash leaves the old state or the new one."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from workbench.errors import WorkbenchError

UID = re.compile("[0-9a-f]{16}")


def new_uid() -> str:
    return os.urandom(8).hex()


def now() -> str:
    """The time, for display. Nothing is ordered by it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def names_in(folder: Path) -> list[str]:
    """Sorted. A folder that has not been made yet has none."""
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 (a Path for each name is slow)
    except (FileNotFoundError, NotADirectoryError):
        return []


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
    with writing_to(path), _drafting(path) as draft:
        yield draft
        sync(draft)
        draft.replace(path)
        sync(path.parent)


@contextmanager
def replacing_pair(path: Path, companion: Path) -> Iterator[tuple[Path, Path]]:
    """Drafts of a file and of one beside it that describes it. Whenever `path` exists, its own companion does."""
    with writing_to(path), _taking_turns(path.parent):
        for leftover in (*drafts_of(path), *drafts_of(companion)):
            leftover.unlink(missing_ok=True)
        with _drafting(path) as draft, _drafting(companion) as companion_draft:
            yield draft, companion_draft
            sync(draft)
            sync(companion_draft)
            # Freeing the old files takes time, and holding them open puts that off until the new ones are in place.
            with ExitStack() as old_files:
                for old in filter(Path.is_file, (path, companion)):
                    with suppress(OSError):
                        old_files.enter_context(old.open("rb"))
                path.unlink(missing_ok=True)
                companion_draft.replace(companion)
                draft.replace(path)
            sync(path.parent)


def drafts_of(path: Path) -> list[Path]:
    length, prefix = len(_draft_of(path).name), f".{path.name}."
    names = (name for name in names_in(path.parent) if name.startswith(prefix) and name.endswith(".part"))
    return [path.with_name(name) for name in names if len(name) == length]


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    draft = _draft_of(path)
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{new_uid()}.part")


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """Locks the folder itself, which leaves no lock file among the user's. Some network file systems can't."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
