"""A queue's population: an index of its own, with one row for each unit in the order of reading."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from workbench.errors import WorkbenchError
from workbench.store.catalogue import Thing
from workbench.store.database import listed, literal
from workbench.store.deferred_order import DeferredOrder, is_deferred
from workbench.store.files import sha256_of, writing_to
from workbench.store.journal.events import Queue, QueueMade
from workbench.store.layout import INDEX, QUEUES, population_name
from workbench.store.manifest import import_uid_of
from workbench.store.privacy import restrict
from workbench.store.required_files import files_required_by
from workbench.store.store import Store

_COLUMNS = "rank, key, position, side, repeat, stratum, copy_of"
_FEW_UNITS = 1000
_VALUES_AT_ONCE = 100_000


class Unit(NamedTuple):
    """What takes one label: a row or, in a queue of single outputs, one arm's one repeat for a row."""

    rank: int
    """Its place in the order of reading, from 0."""
    key: str
    """The row's id, or `ID/ARM/REPEAT`."""
    position: int
    """The row's place in the corpus."""
    side: int | None
    """For a single output, its arm's place among the queue's arms."""
    repeat: str | None
    stratum: int
    copy_of: int
    """The rank of its first copy, which is the one that is shown. Without copies, its own."""


def population_path(store: Store, uuid: str) -> Path:
    return store.root / QUEUES / population_name(uuid)


def publish_queue(store: Store, queue: Queue, select: str, members: str | None = None) -> None:
    """Store a queue, given a query with the columns of `Unit`. Hold the import lock, so that its versions stay.

    Where the query gives only the head of the order, `members` is a table with the `position` of every unit.
    """
    # Loaded here, since reading a queue needs no lock.
    from workbench.store.publishing import move_in, scratch_folder

    _check_versions_exist(store, queue)
    path = population_path(store, queue.uuid)
    definition = json.dumps(msgspec.to_builtins(queue))
    with scratch_folder(store) as scratch, writing_to(path):
        temporary = scratch / path.name
        with store.db.creating(temporary) as index:
            store.db.run(f"CREATE TABLE {index}.units AS SELECT {_COLUMNS} FROM ({select}) ORDER BY rank")
            if members:
                store.db.run(f"CREATE TABLE {index}.members AS SELECT position FROM {members}")
            store.db.run(f"CREATE TABLE {index}.queue AS SELECT {literal(definition)} AS definition")
        folders = store.catalogue().folders
        indexes = [folders[import_uid_of(uid)] / INDEX for uid in (queue.corpus, *queue.arms)]
        restrict([temporary], indexes)
        move_in(store, temporary, path)
        queue = msgspec.structs.replace(queue, population_sha256=sha256_of(path))
    # The event comes last: a queue exists only once its population does.
    store.decisions.append([QueueMade(queue=queue)])


def _check_versions_exist(store: Store, queue: Queue) -> None:
    """Another process may have swept them while the queue's rows were being chosen."""
    catalogue = store.catalogue()
    versions: list[Thing] = [catalogue.corpus_version(queue.corpus)]
    versions += [catalogue.arm_version(uid) for uid in queue.arms]
    required = files_required_by(catalogue, versions)
    if not all(file.exists() for file in required.files):
        cause = f"files that queue {queue.name} needs were just removed, or are missing"
        raise WorkbenchError(cause, remedy="Try again, then run `workbench doctor`.", code="damaged-import")


def queue_in_population(store: Store, uuid: str) -> Queue:
    """The queue as it was made. This second record lets its labels outlast the loss of its line in the journal."""
    path = population_path(store, uuid)
    index = store.db.attach(path)
    definition = json.loads(store.db.value(f"SELECT definition FROM {index}.queue"))
    # A file can't hold its own digest.
    definition["population_sha256"] = sha256_of(path)
    return msgspec.convert(definition, Queue)


class Population:
    """A queue's units. Whatever returns several gives them in the order of reading."""

    def __init__(self, store: Store, queue: Queue) -> None:
        self.db = store.db
        self.queue = queue
        path = population_path(store, queue.uuid)
        if not path.is_file():
            raise WorkbenchError(
                f"the rows of queue {queue.name} are not in this store",
                place=str(path),
                remedy="If the queue came from another copy, `workbench merge` that copy. "
                "Otherwise run `workbench doctor`.",
                code="damaged-queue",
            )
        index = store.db.attach(path)
        self._stored = f"{index}.units"
        self._deferred = DeferredOrder(store, queue, index) if is_deferred(queue) else None

    @property
    def table(self) -> str:
        """SQL for every unit, with the columns of `Unit`."""
        return self._deferred.table if self._deferred else self._stored

    @property
    def members(self) -> str:
        """SQL for the `key` and `position` of every unit. Unlike `table`, it never waits for the order."""
        return self._deferred.members if self._deferred else self._stored

    def units(self, start: int, stop: int) -> list[Unit]:
        return self._select(self._table_with(stop - 1), f"rank >= {start} AND rank < {stop}")

    def at_ranks(self, ranks: Sequence[int]) -> list[Unit]:
        """`ranks` must be sorted, and have none twice."""
        if not ranks:
            return []
        start = ranks[0]
        stop = ranks[-1] + 1
        if stop - start == len(ranks):
            return self.units(start, stop)  # A range is the faster query.
        return self._select(self._table_with(stop - 1), f"rank IN {listed(list(ranks), 'INTEGER')}")

    def find(self, keys: Iterable[str]) -> dict[str, Unit]:
        """The units that have these keys, by key."""
        if not isinstance(keys, Set | Mapping):
            keys = set(keys)
        if not keys:
            return {}
        if self.queue.population <= max(2 * len(keys), _FEW_UNITS):
            # Fetching every unit is then faster than sending the keys.
            return {key: unit for key, unit in self._all_units.items() if key in keys}
        is_wanted = f"key IN {listed(list(keys), 'VARCHAR')}"
        units = self._select(self._stored, is_wanted)
        if self._deferred and len(units) < len(keys) and len(units) < len(self.among(keys)):
            units = self._select(self.table, is_wanted)
        return {unit.key: unit for unit in units}

    def among(self, keys: Set[str] | Mapping[str, object]) -> Collection[str]:
        """Those of the keys that it has, in no order."""
        if self._deferred is None:
            return self.find(keys)
        return self.db.column(f"SELECT key FROM {self.members} WHERE key IN {listed(list(keys), 'VARCHAR')}")

    def copy_groups(self, keys: list[str]) -> dict[str, int]:
        """The `copy_of` of each unit that `find` would give, at less cost for many."""
        if len(keys) <= _FEW_UNITS or self._deferred:
            return {key: unit.copy_of for key, unit in self.find(keys).items()}
        return dict(self.db.rows(f"SELECT key, copy_of FROM {self.table} WHERE key IN {listed(keys, 'VARCHAR')}"))

    @cached_property
    def _all_units(self) -> dict[str, Unit]:
        return {unit.key: unit for unit in self._select(self.table, "true")}

    def copies_of(self, shown_ranks: Iterable[int]) -> list[Unit]:
        """The units at these ranks, with their later copies."""
        ranks = list(shown_ranks)
        return self._select(self._table_with(max(ranks, default=0)), f"copy_of IN {listed(ranks, 'INTEGER')}")

    def column(self, name: str) -> list[Any]:
        if name == "copy_of" and self.queue.distinct is None:
            return list(range(self.queue.population))
        if name == "stratum" and self.queue.by is None:
            return [0] * self.queue.population
        values = []
        for (batch,) in self.db.column_batches(f"SELECT {name} FROM {self.table} ORDER BY rank", _VALUES_AT_ONCE):
            values += batch
        return values

    @cached_property
    def shown_ranks(self) -> Sequence[int]:
        """The ranks of the units that are shown: all but later copies."""
        if self.queue.distinct is None:
            return range(self.queue.population)
        ranks = self.db.value(f"SELECT list(rank ORDER BY rank) FROM {self.table} WHERE rank = copy_of")
        return ranks or []

    def orders(self, side: int | None = None) -> list[Sequence[int]]:
        """For each stratum, its units' `copy_of` in the order of reading. With `side`, only that arm's units."""
        if side is None and self.queue.by is None and self.queue.distinct is None:
            return [range(self.queue.population)]
        condition = "true" if side is None else f"side = {side}"
        return self.db.column(
            f"SELECT list(copy_of ORDER BY rank) FROM {self.table} WHERE {condition} GROUP BY stratum ORDER BY stratum"
        )

    def _table_with(self, last_rank: int) -> str:
        return self.table if self._deferred and last_rank >= self._deferred.head_size else self._stored

    def _select(self, table: str, condition: str) -> list[Unit]:
        rows = self.db.rows(f"SELECT {_COLUMNS} FROM {table} WHERE {condition} ORDER BY rank")
        return list(map(Unit._make, rows))
