"""Whether two queues have nearly the same rows."""

from workbench.errors import WorkbenchError
from workbench.review.reading_log import ReadingLog
from workbench.store.database import listed
from workbench.store.journal.events import Queue
from workbench.store.population import Population

NEARLY_ALL = 0.9
# Up to this size a population is held as the bits of a number, so that hundreds can be held against each other.
_MOST_ROWS_AS_BITS = 5_000


class Overlaps:
    """Get it with `log.derived(Overlaps)`. What it works out is kept by the populations' digests."""

    def __init__(self, log: ReadingLog) -> None:
        self._log = log
        self._db = log.store.db
        self._bit_of_key: dict[str, int] = {}
        self._bits: dict[str, int] = {}
        self._shared: dict[frozenset[str], int] = {}

    def are_nearly_the_same(self, queue: Queue, table: str, other: Queue) -> bool:
        """Whether each shares over 90% of its rows with the other. `table` has the first one's keys."""
        if queue.population_digest == other.population_digest:
            return True
        too_few = NEARLY_ALL * max(queue.population, other.population)
        if min(queue.population, other.population) <= too_few:
            return False
        try:
            return self._count_shared(queue, table, other) > too_few
        except WorkbenchError as error:
            if error.code != "damaged-queue":
                raise
        # It was removed with its list of rows. Those that it showed are a random sample of them.
        shown = self._log.shown_to_anyone(other.uuid)
        here = self._db.value(f"SELECT count(*) FROM {table} WHERE key IN {listed(list(shown), 'VARCHAR')}")
        return bool(here > len(shown) / 2)

    def _count_shared(self, queue: Queue, table: str, other: Queue) -> int:
        if queue.population <= _MOST_ROWS_AS_BITS:
            return (self._as_bits(queue, table) & self._as_bits(other)).bit_count()
        pair = frozenset((queue.population_digest, other.population_digest))
        if pair not in self._shared:
            self._shared[pair] = self._db.value(f"SELECT count(*) FROM {table} JOIN {self._table(other)} b USING (key)")
        return self._shared[pair]

    def _as_bits(self, queue: Queue, table: str | None = None) -> int:
        if queue.population_digest not in self._bits:
            keys = self._db.column(f"SELECT key FROM {table or self._table(queue)}")
            numbers = [self._bit_of_key.setdefault(key, len(self._bit_of_key)) for key in keys]
            flags = bytearray(max(numbers, default=0) // 8 + 1)
            for number in numbers:
                flags[number // 8] |= 1 << number % 8
            self._bits[queue.population_digest] = int.from_bytes(flags, "little")
        return self._bits[queue.population_digest]

    def _table(self, queue: Queue) -> str:
        return Population(self._log.store, queue).members
