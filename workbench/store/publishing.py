"""Scratch folders, the importers' lock, and the one rename that publishes an import."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from workbench.store.catalogue import IMPORTS, MANIFEST
from workbench.store.files import new_uid, sync, writing_to
from workbench.store.manifest import Manifest
from workbench.store.store import Store

SCRATCH = "tmp"
LOCK = "import.lock"
_IN_USE = "in-use.lock"
_SECONDS_TO_CLAIM = 60


@contextmanager
def scratch_folder(store: Store) -> Iterator[Path]:
    """A folder on the store's own disk. If the work comes to nothing, no trace of a new store is left either."""
    parent = store.root / SCRATCH
    made = [folder for folder in (store.root, *store.root.parents) if not folder.exists()]
    folder = parent / new_uid()
    try:
        with writing_to(store.root):
            sweep(store)
            folder.mkdir(parents=True)
            with FileLock(folder / _IN_USE):
                yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if not store.exists:
            with suppress(OSError):
                parent.rmdir()  # Fails, and so stops here, while another process is at work.
                (store.root / LOCK).unlink(missing_ok=True)
                for empty in made:
                    empty.rmdir()


def sweep(store: Store) -> list[Path]:
    """Remove the scratch folders of processes that died."""
    swept = []
    for folder in (store.root / SCRATCH).glob("*"):
        with suppress(Timeout, OSError):
            claim = folder / _IN_USE
            if not claim.exists() and time.time() - folder.stat().st_mtime < _SECONDS_TO_CLAIM:
                continue
            with FileLock(claim, timeout=0):
                shutil.rmtree(folder)
                swept.append(folder)
    return swept


@contextmanager
def import_lock(store: Store) -> Iterator[None]:
    """Held while a process reads the catalogue in order to add to it or to delete from it. Readers need none."""
    with writing_to(store.root), FileLock(store.root / LOCK):
        yield


def publish(store: Store, draft: Path, manifest: Manifest) -> None:
    """Make a finished import, in the folder `draft`, part of the store."""
    with writing_to(store.root):
        text = json.dumps(msgspec.to_builtins(manifest, str_keys=True), indent=1, allow_nan=False)
        (draft / MANIFEST).write_text(text + "\n")
        for path in (*draft.iterdir(), draft):
            sync(path)
        store.create()
        parent = store.root / IMPORTS
        parent.mkdir(exist_ok=True)
        draft.rename(parent / f"{manifest.number:06}-{manifest.uid}")
        sync(parent)
        sync(store.root)
