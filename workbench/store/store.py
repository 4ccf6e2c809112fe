"""Finding a store and opening its parts."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import Notice, WorkbenchError
from workbench.store.catalogue import IMPORTS, MERGED, Catalogue
from workbench.store.events import DecisionEvent, ReadingEvent
from workbench.store.files import replacing, sync, writing_to
from workbench.store.journal import Journal
from workbench.store.manifest import Layout
from workbench.store.texts import TextReader, volume_name

if TYPE_CHECKING:
    from workbench.store.database import Database

FORMAT = 1
FORMAT_FILE = "format.json"
DEFAULT_NAME = ".workbench"


def find_store(given: Path | str | None = None) -> "Store":
    """The store that was named, else the nearest one upwards, else one yet to be made in the working folder."""
    if named := given or os.environ.get("WORKBENCH_STORE"):
        return Store(Path(named).expanduser())
    here = Path.cwd()
    nearest = (folder / DEFAULT_NAME for folder in (here, *here.parents) if (folder / DEFAULT_NAME).is_dir())
    return Store(next(nearest, here / DEFAULT_NAME))


class Store:
    """Opening one writes nothing. A store that does not exist yet reads as empty."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._check_format()
        self.decisions: Journal[DecisionEvent] = Journal(self.root / "journal", "decisions", DecisionEvent, self.create)
        self.texts = TextReader(self._volume_path)
        self._snapshot: tuple[object, Catalogue] | None = None

    @property
    def exists(self) -> bool:
        return (self.root / FORMAT_FILE).is_file()

    @cached_property
    def readings(self) -> Journal[ReadingEvent]:
        return Journal(self.root / "journal", "readings", ReadingEvent, self.create)

    @cached_property
    def db(self) -> "Database":
        from workbench.store.database import Database

        return Database(within=self.root)

    def catalogue(self) -> Catalogue:
        """What the store holds at this moment, other processes' work included."""
        self.decisions.refresh()
        folders = [sorted((self.root / parent).glob("*")) for parent in (IMPORTS, MERGED)]
        state = (len(self.decisions.events), folders)
        if self._snapshot is None or self._snapshot[0] != state:
            self._snapshot = state, Catalogue(self.root, self.decisions.in_order())
        return self._snapshot[1]

    def damage(self) -> list[Notice]:
        """The damage met so far. Only `doctor` goes looking for it."""
        readings = self.readings.damage if "readings" in vars(self) else []
        return [*self.catalogue().damage, *self.decisions.damage, *readings]

    def table(self, version: Layout, db: "Database | None" = None) -> str:
        """The SQL name of a corpus's table, or of an arm's aligned table."""
        from workbench.store.database import INDEX

        return f"{(db or self.db).attach(self.catalogue().folders[version.import_uid] / INDEX)}.{version.table}"

    def create(self) -> None:
        if self.exists:
            return
        with writing_to(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            with replacing(self.root / FORMAT_FILE) as draft:
                draft.write_text(json.dumps({"format": FORMAT}) + "\n")
            sync(self.root.parent)

    def close(self) -> None:
        self.texts.close()
        if "db" in vars(self):
            vars(self).pop("db").close()

    def _volume_path(self, volume: int) -> Path:
        catalogue = self.catalogue()
        holders = (uid for uid, manifest in catalogue.manifests.items() if volume in manifest.volumes)
        return catalogue.folders.get(next(holders, ""), self.root / IMPORTS) / volume_name(volume)

    def _check_format(self) -> None:
        path = self.root / FORMAT_FILE
        try:
            version = int(json.loads(path.read_bytes())["format"])
        except FileNotFoundError:
            return
        except NotADirectoryError as error:
            remedy = "Give --store a folder."
            raise WorkbenchError("this is a file, not a store", place=str(self.root), remedy=remedy) from error
        except (OSError, ValueError, KeyError, TypeError) as error:
            remedy = f'Restore it from a copy. In a store made by this version it reads {{"format": {FORMAT}}}.'
            raise WorkbenchError(f"the format can't be read ({error})", place=str(path), remedy=remedy) from error
        if version > FORMAT:
            cause = f"this store has format {version}, and this version of workbench reads up to format {FORMAT}"
            raise WorkbenchError(cause, place=str(self.root), remedy="Upgrade workbench.", code="newer-store")
