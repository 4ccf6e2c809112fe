"""Staging large files on several cores."""

import os
import pickle
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from workbench.errors import WorkbenchError
from workbench.importing.staging.parts import Advance, TablePart
from workbench.importing.staging.staged import StagedPart
from workbench.importing.staging.worker_process import Worker

WORTH_A_PROCESS = 12_000_000
"""Bytes. Below this, starting a process costs more than it saves."""
_MOST_WORKERS = 3  # Each takes over 100 MB, and the whole import is to stay under 500.


def worker_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def stage_parts(parts: Sequence[TablePart], advance: Advance) -> list[StagedPart]:
    size = sum(part.table.size / part.part_count for part in parts)
    if size < WORTH_A_PROCESS:
        return [part.stage(advance) for part in parts]
    return _stage_in_workers(parts, advance)


def _stage_in_workers(parts: Sequence[TablePart], advance: Advance) -> list[StagedPart]:
    count = min(worker_count(), len(parts))
    workers = [Worker() for _ in range(count)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def stage(part: TablePart) -> StagedPart:
        worker = idle.get()
        try:
            return _stage_in_worker(worker, part, advance)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        return list(threads.map(stage, parts))
    finally:
        # The workers go first, since a thread that is waiting for an answer ends only when its worker does.
        for worker in workers:
            worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def _stage_in_worker(worker: Worker, part: TablePart, advance: Advance) -> StagedPart:
    try:
        pickle.dump(part, worker.requests)
        worker.requests.flush()
        answer = pickle.load(worker.answers)
        while isinstance(answer, int):
            advance(answer)
            answer = pickle.load(worker.answers)
    except (EOFError, OSError, pickle.UnpicklingError) as error:
        raise WorkbenchError(
            "the process that read it died",
            place=str(part.table.path),
            remedy="Check that the machine has memory to spare, then try again.",
        ) from error
    if isinstance(answer, Exception):
        raise answer
    assert isinstance(answer, StagedPart)
    return answer
