"""Writing files so that a crash leaves the old state or the new one."""

import fcntl
import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError

UID = re.compile("[0-9a-f]{16}")
_SEND_AFTER_BYTES = 16 * 2**20


def new_uid() -> str:
    return os.urandom(8).hex()


def now() -> str:
    """The time, for display. Nothing is ordered by it."""
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
    return timestamp.replace("+00:00", "Z")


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


def append_to_large_file(file: BinaryIO, data: bytes) -> None:
    """Write to a file that will be synced at the end, without letting it fill the page cache."""
    size_before = file.tell()
    file.write(data)
    if file.tell() // _SEND_AFTER_BYTES > size_before // _SEND_AFTER_BYTES and hasattr(os, "posix_fadvise"):
        # The disk starts on the new pages, so the last fsync has less to do. Those that it has written are freed, and
        # using them again costs the kernel half of what fresh ones do.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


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
    with writing_to(path), _temporary_beside(path) as temporary:
        with _with_mode_of(path, temporary):
            yield temporary
        sync(temporary)
        temporary.replace(path)
        sync(path.parent)


@contextmanager
def replacing_pair(path: Path, companion: Path) -> Iterator[tuple[Path, Path]]:
    """As `replacing`, for a file and one beside it that describes it.

    Two files can't be replaced in one step. After a kill between the two, the companion that belongs to `path` is among
    `leftover_temporaries(companion)`.
    """
    with writing_to(path), _folder_lock(path.parent):
        # Under the lock, any temporary file is from a process that died.
        _remove_leftovers(path)
        with _temporary_beside(path) as temporary, _temporary_beside(companion) as temporary_companion:
            old_companion = companion if companion.exists() else path
            with _with_mode_of(path, temporary), _with_mode_of(old_companion, temporary_companion):
                yield temporary, temporary_companion
            sync(temporary)
            sync(temporary_companion)
            # Freeing the old files takes time, and holding them open puts that off until the new ones are in place.
            with _held_open(path, companion):
                if path.exists():
                    temporary.replace(path)
                    temporary_companion.replace(companion)
                else:
                    temporary_companion.replace(companion)
                    temporary.replace(path)
            sync(path.parent)
        _remove_leftovers(companion)


def _remove_leftovers(path: Path) -> None:
    for leftover in leftover_temporaries(path):
        leftover.unlink(missing_ok=True)


@contextmanager
def _with_mode_of(old: Path, temporary: Path) -> Iterator[None]:
    """The file that is to replace `old` is private while it is written, and then has the mode and group of `old`."""
    if not old.is_file():
        yield
        return
    status = old.stat()
    mode = stat.S_IMODE(status.st_mode)
    temporary.touch(mode=0o600)
    yield
    try:
        os.chown(temporary, -1, status.st_gid)
    except OSError:
        # The file has another group, then, whose members get only what everyone had.
        mode = mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(OSError):  # Some file systems have no modes.
        temporary.chmod(mode)


def leftover_temporaries(path: Path) -> list[Path]:
    """The temporary files that were meant to replace `path`."""
    example = _temporary_name(path)
    leftovers = []
    for name in names_in(path.parent):
        # The length tells those of `out.csv` from those of `out.csv.gz`.
        if len(name) == len(example) and name.startswith(f".{path.name}.") and name.endswith(".part"):
            leftovers.append(path.with_name(name))
    return leftovers


def _temporary_name(path: Path) -> str:
    return f".{path.name}.{new_uid()}.part"


@contextmanager
def _temporary_beside(path: Path) -> Iterator[Path]:
    temporary = path.with_name(_temporary_name(path))
    try:
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _held_open(*paths: Path) -> Iterator[None]:
    """Those that can't be opened are passed over."""
    with ExitStack() as open_files:
        for path in paths:
            if path.is_file():
                with suppress(OSError):
                    open_files.enter_context(path.open("rb"))
        yield


@contextmanager
def _folder_lock(folder: Path) -> Iterator[None]:
    """Locks the folder itself, which leaves no lock file among the user's. Some network file systems can't."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
