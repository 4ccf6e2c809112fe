"""A process that stages parts: how it is started, and what it runs.

It takes pickled `TablePart`s from standard input. It answers each, on standard output, with counts of the bytes that it
has read, and then the `StagedPart` or an error.
"""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError

_THREADS = Path("/proc/self/task")
_OPEN_FILES = Path("/proc/self/fd")
_LARGEST_ALLOCATION = 16 << 20


class Worker:
    def __init__(self) -> None:
        their_input, requests = os.pipe()
        answers, their_output = os.pipe()
        # A copy of this process has every module loaded, but would also have the locks that other threads hold.
        if _is_the_only_thread():
            self._pid = _fork(their_input, their_output)
        else:
            self._pid = _spawn(their_input, their_output)
        os.close(their_input)
        os.close(their_output)
        self.requests = os.fdopen(requests, "wb")
        self.answers = os.fdopen(answers, "rb")

    def kill(self) -> None:
        # A program that ignores SIGCHLD has no dead children to signal, or to wait for.
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        self.answers.close()


def _is_the_only_thread() -> bool:
    """Python does not know of DuckDB's and Polars' threads. Only Linux lists them."""
    return _THREADS.is_dir() and len(list(_THREADS.iterdir())) == 1


def _fork(standard_input: int, standard_output: int) -> int:
    pid = os.fork()
    if pid:
        return pid
    try:
        gc.freeze()  # The importer's objects are not this process's to finalise.
        os.dup2(standard_input, 0)
        os.dup2(standard_output, 1)
        os.closerange(3, max(int(file.name) for file in _OPEN_FILES.iterdir()) + 1)
        _serve()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _spawn(standard_input: int, standard_output: int) -> int:
    # multiprocessing would import the caller's script again.
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    streams = [(os.POSIX_SPAWN_DUP2, standard_input, 0), (os.POSIX_SPAWN_DUP2, standard_output, 1)]
    return os.posix_spawn(sys.executable, command, environment, file_actions=streams)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The importer handles Ctrl-C, and ends its workers.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # So that it ends at once if the importer is killed.
    gc.set_threshold(1_000_000)  # Parsed JSON has no cycles to look for.
    os.environ["POLARS_MAX_THREADS"] = "1"
    # glibc gives each chunk's memory back to the kernel, unless it has seen a larger block freed. Faulting it in again
    # would take a fifth of the time.
    bytes(_LARGEST_ALLOCATION)
    requests = os.fdopen(0, "rb")
    answers = os.fdopen(1, "wb")

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    while True:
        try:
            part = pickle.load(requests)
        except EOFError:
            return
        try:
            send(part.stage(advance=send))
        except (WorkbenchError, OSError) as error:
            send(error)


if __name__ == "__main__":
    _serve()
