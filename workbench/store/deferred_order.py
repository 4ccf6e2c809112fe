"""A random queue of millions of rows stores only the head of its order. The rest is worked out when it is first needed.

Its file has the head as `units`, and the positions of all its rows as `members`.
"""

from functools import cached_property
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.store.database import literal
from workbench.store.files import names_in, sha256_of, writing_to
from workbench.store.journal.events import Queue
from workbench.store.layout import QUEUES
from workbench.store.store import Store

QUICK_DIGEST = "quick:"
"""Opens the `population_digest` of a very large queue. The one that exports need takes far longer to work out."""
HEAD_UNITS = 50_000
"""About how many are put in order at first."""

_ORDER_SUFFIX = ".order"
_PLAIN_UNIT = "NULL::INTEGER AS side, NULL::VARCHAR AS repeat, 0 AS stratum, rank AS copy_of"


def ticket_sql(seed: str) -> str:
    """As `stats.order.ticket`, for the column `key`."""
    return f"sha256({literal(f'{seed}:')} || key)"


def has_quick_digest(queue: Queue) -> bool:
    return queue.population_digest.startswith(QUICK_DIGEST)


def is_deferred(queue: Queue) -> bool:
    is_plain = queue.by is None and queue.distinct is None and not queue.each_output
    return has_quick_digest(queue) and queue.order == "random" and is_plain


def head_query(queue: Queue, units: str) -> str:
    """The first of the `units`, with the columns of `Unit`. Tickets are spread evenly, so these lie below a bound."""
    bound = min(2**64 * HEAD_UNITS // queue.population, 2**64 - 1)
    tickets = f"SELECT key, position, {ticket_sql(queue.seed)} AS ticket FROM {units}"
    rank = "(row_number() OVER (ORDER BY ticket) - 1)::INTEGER"
    return f"SELECT {rank} AS rank, key, position, {_PLAIN_UNIT} FROM ({tickets}) WHERE ticket < '{bound:016x}'"


def order_files(store: Store) -> dict[Path, str]:
    """Each whole order that has been kept, with its queue's uuid. They can be deleted at any time."""
    names = [name for name in names_in(store.root / QUEUES) if name.endswith(_ORDER_SUFFIX)]
    return {store.root / QUEUES / name: name.partition("-")[0] for name in names}


class DeferredOrder:
    def __init__(self, store: Store, queue: Queue, index: str) -> None:
        """`index` is the name of the queue's attached file."""
        self._store = store
        self._queue = queue
        self._index = index
        self.head_size: int = store.db.value(f"SELECT count(*) FROM {index}.units")

    @cached_property
    def members(self) -> str:
        """SQL for the `key` and `position` of every unit, in no order."""
        rows = f"SELECT id AS key, position FROM {self._corpus}"
        if self._store.catalogue().corpus_version(self._queue.corpus).rows > self._queue.population:
            rows += f" SEMI JOIN {self._index}.members USING (position)"
        return f"({rows})"

    @cached_property
    def table(self) -> str:
        """SQL for every unit, with the columns of `Unit`. The first use in a store takes seconds."""
        ranks = self._kept_ranks() or self._work_out_ranks()
        return f"(SELECT rank, id AS key, position, {_PLAIN_UNIT} FROM {ranks} JOIN {self._corpus} USING (position))"

    @cached_property
    def _corpus(self) -> str:
        try:
            return self._store.table_even_if_diverged(self._store.catalogue().corpus_version(self._queue.corpus))
        except WorkbenchError as error:
            cause = f"the rows of queue {self._queue.name} are not in this store"
            raise WorkbenchError(cause, remedy="Run `workbench doctor`.", code="damaged-queue") from error

    def _kept_ranks(self) -> str | None:
        for path, uuid in order_files(self._store).items():
            # A file is named for its digest, so one that is damaged is only made again.
            if uuid == self._queue.uuid and path == self._path_for(path):
                return f"{self._store.db.attach(path)}.ranks"
        return None

    def _work_out_ranks(self) -> str:
        db = self._store.db
        in_order = db.hold(f"SELECT position FROM {self.members} ORDER BY {ticket_sql(self._queue.seed)}")
        ranks = f"(SELECT rowid::INTEGER AS rank, position FROM {in_order})"
        try:
            path = self._keep(ranks)
        except WorkbenchError as error:
            if error.code != "cannot-write":
                raise
            return ranks  # A store that can only be read.
        db.drop(in_order)
        return f"{db.attach(path)}.ranks"

    def _keep(self, ranks: str) -> Path:
        from workbench.store.publishing import move_in, scratch_folder

        with scratch_folder(self._store) as scratch, writing_to(self._store.root):
            temporary = scratch / "ranks"
            with self._store.db.creating(temporary) as index:
                self._store.db.run(f"CREATE TABLE {index}.ranks AS FROM {ranks}")
            path = self._path_for(temporary)
            move_in(self._store, temporary, path)
        return path

    def _path_for(self, file: Path) -> Path:
        return self._store.root / QUEUES / f"{self._queue.uuid}-{sha256_of(file)[:16]}{_ORDER_SUFFIX}"
