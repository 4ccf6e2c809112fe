"""Giving back the disk space of whatever nothing uses any more."""

from dataclasses import dataclass, field
from pathlib import Path

from workbench.store.catalogue import Catalogue
from workbench.store.deferred_order import order_files
from workbench.store.files import leftover_temporaries, names_in, writing_to
from workbench.store.layout import INDEX, MANIFEST
from workbench.store.population import population_path
from workbench.store.publishing import remove_dead_scratch_folders, scratch_folder
from workbench.store.required_files import RequiredFiles, files_required_by
from workbench.store.store import FORMAT_FILE, Store
from workbench.store.texts import volume_name


@dataclass
class Reclaimed:
    paths: list[Path] = field(default_factory=list)
    size: int = 0
    """In bytes, scratch folders aside."""
    held_back: bool = False
    """Whether damage made it unsafe to say what is unused."""


def reclaim(store: Store) -> Reclaimed:
    """Hold the import lock, so that nothing new comes to need a file while it is being deleted."""
    with writing_to(store.root):
        reclaimed = Reclaimed(paths=remove_dead_scratch_folders(store))
        unused = leftover_temporaries(store.root / FORMAT_FILE)

        catalogue = store.catalogue()
        required = files_required_by(catalogue, [*catalogue.things, *catalogue.previous_versions()])
        if _is_all_accounted_for(store, catalogue, required):
            paths = _stored_paths(store, catalogue, required)
            unused += [path for path in paths if path not in required.files]
            for path, uuid in order_files(store).items():
                if population_path(store, uuid) not in required.files:
                    unused.append(path)
        else:
            reclaimed.held_back = True

        for path in unused:
            reclaimed.paths.append(path)
            reclaimed.size += size_of(path)
            _delete(store, path)
    return reclaimed


def unknown_queues(store: Store) -> set[str]:
    """The uuids of queues that have readings here, though the journal doesn't say that they were made."""
    store.readings.refresh()
    with_readings = {event.queue for event in store.readings.events}
    catalogue = store.catalogue()
    known = {queue.uuid for queue in catalogue.all_queues}
    return with_readings - known - catalogue.written_off


def _is_all_accounted_for(store: Store, catalogue: Catalogue, required: RequiredFiles) -> bool:
    """What is damaged, or too new to read, may need files that look unused."""
    if required.absent or catalogue.is_damaged or store.decisions.too_new:
        return False
    # `doctor --repair` can still restore such a queue from its population.
    restorable = unknown_queues(store) & catalogue.listing.population_uuids()
    return not restorable


def _stored_paths(store: Store, catalogue: Catalogue, required: RequiredFiles) -> list[Path]:
    """What may be deleted unless it is required. Files that the user has put among ours are not listed."""
    paths = [population_path(store, uuid) for uuid in sorted(catalogue.listing.population_uuids())]
    for uid, folder in catalogue.folders.items():
        if folder / MANIFEST in required.files:
            data_files = {volume_name(volume) for volume in catalogue.manifests[uid].volumes}
            data_files.add(INDEX)
            paths += [folder / name for name in names_in(folder) if name in data_files]
        else:
            paths.append(folder)
    # These have all been written off, or the store would count as damaged.
    paths.extend(catalogue.unreadable)
    return paths


def size_of(path: Path) -> int:
    if path.is_dir():
        return sum(file.stat().st_size for file in path.iterdir())
    return path.stat().st_size


def _delete(store: Store, path: Path) -> None:
    if path.is_dir():
        # A folder that was only half deleted would look damaged, so it first leaves in one step.
        with scratch_folder(store) as scratch:
            path.rename(scratch / path.name)
    else:
        path.unlink()
