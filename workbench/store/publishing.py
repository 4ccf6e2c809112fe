"""Scratch folders, the importers' lock, and the one rename that publishes an import."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.store.files import UID, names_in, new_uid, sync, writing_to
from workbench.store.layout import IMPORTS, folder_name, replaced_name, write_manifest
from workbench.store.manifest import Manifest
from workbench.store.store import Store

SCRATCH = "tmp"
LOCK = "import.lock"
SCRATCH_LOCK = "tmp.lock"
"""Held while a scratch folder is made and claimed, so that no sweep takes it for a dead one."""
_IN_USE = "in-use.lock"


@contextmanager
def scratch_folder(store: Store) -> Iterator[Path]:
    """A folder on the store's own disk. If the work comes to nothing, no trace of a new store is left either."""
    parent = store.root / SCRATCH
    made = [folder for folder in (store.root, *store.root.parents) if not folder.exists()]
    folder = parent / new_uid()
    try:
        with writing_to(store.root), ExitStack() as claim:
            store.root.mkdir(parents=True, exist_ok=True)
            sweep(store)
            with FileLock(store.root / SCRATCH_LOCK):
                folder.mkdir(parents=True)
                claim.enter_context(FileLock(folder / _IN_USE))
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if not store.exists and not names_in(parent):
            with suppress(OSError):
                for lock in (LOCK, SCRATCH_LOCK):
                    (store.root / lock).unlink(missing_ok=True)
                for empty in (*[parent] * parent.exists(), *made):
                    empty.rmdir()


def sweep(store: Store) -> list[Path]:
    """Remove the scratch folders of processes that died. `--store .` may name a folder with a `tmp` of its own."""
    parent, swept = store.root / SCRATCH, list[Path]()
    if not names_in(parent):
        return swept
    with FileLock(store.root / SCRATCH_LOCK):
        for folder in (parent / name for name in names_in(parent) if UID.fullmatch(name)):
            with suppress(Timeout, OSError), FileLock(folder / _IN_USE, timeout=0):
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
    catalogue = store.catalogue()
    with writing_to(store.root):
        write_manifest(draft, manifest)
        move_in(store, draft, store.root / IMPORTS / folder_name(manifest))
    # These marks keep an old version from passing for the current one, should this import ever be lost.
    lineages = {version.lineage for version in (manifest.corpus, *manifest.arms) if version}
    for old in (*catalogue.corpora, *catalogue.arms):
        if old.lineage in lineages:
            with suppress(OSError):
                (catalogue.folders[old.import_uid] / replaced_name(old, manifest)).touch()


def move_in(store: Store, draft: Path, place: Path) -> None:
    """Put a finished file or folder in its place in the store, in one step."""
    for path in (*(draft.iterdir() if draft.is_dir() else ()), draft):
        sync(path)
    store.create()
    place.parent.mkdir(exist_ok=True)
    draft.rename(place)
    sync(place.parent)
    sync(store.root)
