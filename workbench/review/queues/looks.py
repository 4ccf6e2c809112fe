"""Which rows have been on screen in which queue. A later sample or blind reading has to own up to them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from math import inf

from workbench.errors import WorkbenchError
from workbench.review.reading_log import ReadingLog
from workbench.store.journal.events import Queue, Shown
from workbench.store.population import Population, Unit


class Looks:
    """Get it with `log.derived(Looks)`."""

    def __init__(self, log: ReadingLog) -> None:
        self._log = log
        self._queues = {queue.uuid: queue for queue in log.catalogue.all_queues if queue.uuid in log.first_shown}
        self._identities: dict[tuple[str, int], set[str]] = {}

    @cached_property
    def _by_row(self) -> dict[str, list[Shown]]:
        by_row: dict[str, list[Shown]] = {}
        for event in self._log.shown_events:
            if event.queue in self._queues:
                by_row.setdefault(row_id_of(self._queues[event.queue], event.row), []).append(event)
        return by_row

    def shown_before(self, queue: Queue, population: Population) -> int:
        """How many of a queue's units anyone had been shown in another order, by the time that it was begun."""
        begun = self._log.first_shown[queue.uuid][0] if queue.uuid in self._log.first_shown else inf
        earlier = set()
        for other in self._queues.values():
            if other.shares_corpus(queue) and not _has_same_order(other, queue):
                earlier.add(other.uuid)
        if not earlier:
            return 0
        keys = population.column("key") if queue.each_output else population.among(self._by_row)
        total = 0
        for key in keys:
            total += any(look.queue in earlier and look.counter < begun for look in self._looks_at(queue, key))
        return total

    def has_open_looks(self, queue: Queue) -> bool:
        """Whether any row of the corpus was shown to anyone with its arms known."""
        return any(_names_arms(other) and other.shares_corpus(queue) for other in self._queues.values())

    def was_seen_openly(self, queue: Queue, unit: Unit, reviewer: str, before: int) -> bool:
        """Whether the reviewer had been shown it under the name of one of its arms. `before` is an event's counter."""
        sides = range(len(queue.arms)) if unit.side is None else [unit.side]
        for look in self._looks_at(queue, unit.key):
            other = self._queues[look.queue]
            is_open = _names_arms(other) and other.shares_corpus(queue)
            if not is_open or look.reviewer != reviewer or look.counter > before:
                continue
            if self._arms(queue, sides) & self._arms(other, range(len(other.arms))):
                return True
        return False

    def _looks_at(self, queue: Queue, key: str) -> Iterator[Shown]:
        for look in self._by_row.get(row_id_of(queue, key), ()):
            # A whole row shows all its outputs, and one output none of the others.
            if look.row == key or not (queue.each_output and self._queues[look.queue].each_output):
                yield look

    def _arms(self, queue: Queue, sides: Iterable[int]) -> set[str]:
        """All that these arms can be known by, after a rename, a new version or another import of the same file."""
        known_by: set[str] = set()
        for side in sides:
            if (queue.uuid, side) not in self._identities:
                identities = {queue.arms[side], queue.arm_names[side]}
                with suppress(WorkbenchError):  # A removed queue's versions may be gone.
                    arm = self._log.catalogue.arm_version(queue.arms[side])
                    identities |= {arm.name, arm.lineage, arm.digest}
                self._identities[queue.uuid, side] = identities
            known_by |= self._identities[queue.uuid, side]
        return known_by


def row_id_of(queue: Queue, key: str) -> str:
    """A single output's key is `ID/ARM/REPEAT`, and each of these may hold a slash."""
    if not queue.each_output:
        return key
    return max((key.rpartition(f"/{arm}/")[0] for arm in queue.arm_names), key=len)


def hides_arms(queue: Queue) -> bool:
    """With one arm there is nothing to hide."""
    return queue.blind and len(queue.arms) > 1


def _names_arms(queue: Queue) -> bool:
    return bool(queue.arms) and not hides_arms(queue)


def _has_same_order(other: Queue, queue: Queue) -> bool:
    same_rows = other.population_digest == queue.population_digest
    return same_rows and (other.order, other.seed, other.by) == (queue.order, queue.seed, queue.by)
