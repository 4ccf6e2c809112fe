"""The digest that names a queue's rows, whatever their order. Queues with the same one share their seed."""

from hashlib import sha256

from workbench.store.database import Database
from workbench.store.deferred_order import QUICK_DIGEST, has_quick_digest
from workbench.store.store import Store

FEWEST_FOR_QUICK_DIGEST = 2_000_000
# Few enough that a batch is gone again before Python looks through it for garbage.
_HASHES_AT_ONCE = 500


def digest_for_new_queue(store: Store, units: str, size: int) -> str:
    """`units` has the column `key`."""
    if size < FEWEST_FOR_QUICK_DIGEST:
        return full_digest(store.db, units)
    # A queue of version 0.1 may have the same rows, and could not be told so by a digest of another kind.
    if any(queue.population == size and not has_quick_digest(queue) for queue in store.catalogue().all_queues):
        return full_digest(store.db, units)
    # Should DuckDB change its hash, asking for the same rows again counts as a second sample, which errs safely.
    total = store.db.value(f"SELECT sum(hash(key)::HUGEINT) FROM {units}")
    return f"{QUICK_DIGEST}{size}:{total:x}"


def full_digest(db: Database, units: str) -> str:
    """As `stats.order.population_digest`, without taking every id into Python."""
    running = sha256()
    for batch in db.batches(f"SELECT sha256(key) FROM {units} ORDER BY 1", _HASHES_AT_ONCE):
        running.update("".join([hashed for (hashed,) in batch]).encode())
    return running.hexdigest()
