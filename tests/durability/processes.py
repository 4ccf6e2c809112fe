"""Real processes to kill. They are forked with the libraries loaded, so that a kill lands in the work itself."""

import ctypes
import multiprocessing
import os
import signal
import sys
from contextlib import suppress

from tests.terminal import PATIENCE

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        f"workbench.{name}"
        for name in ("cli.main", "importing.steps", "replay.run", "review.export.write", "review.labels.session")
    ]
)
_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate"}


class Child:
    """Runs `work(tell, *arguments)` in this folder and environment. It has begun by the time this returns."""

    def __init__(self, work, *arguments):
        self._hears, tells = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(target=_begin, args=(tells, dict(os.environ), work, arguments))
        self._process.start()
        tells.close()
        assert self.hear() == "begun"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.send(signal.SIGKILL)
        self._process.join()
        self._hears.close()

    def hear(self):
        assert self._hears.poll(PATIENCE), "the child said nothing"
        return self._hears.recv()

    def last_words(self):
        """All that it went on to say before it ended."""
        said = []
        with suppress(EOFError, OSError):
            while True:
                said.append(self.hear())
        return said

    def stop(self, number=signal.SIGKILL):
        """End it, and give its last words."""
        self.send(number)
        return self.last_words()

    def send(self, number):
        if self._process.is_alive():
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def wait(self, seconds=PATIENCE):
        """The exit status, minus the signal that ended it, or None if it is still running."""
        self._process.join(seconds)
        return self._process.exitcode


def _begin(tells, environment, work, arguments):
    os.setsid()
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    tells.send("begun")
    work(tells.send, *arguments)


def command(_tell, *arguments):
    from workbench.cli.main import main

    main([str(argument) for argument in arguments])


def command_cut_short(tell, steps, folder, *arguments):
    """Dies just before its change number `steps` to the names under `folder`, or its opening a file there to write."""
    left = steps

    def count(event, details):
        nonlocal left
        writes = event == "open" and isinstance(details[2], int) and details[2] & os.O_WRONLY
        if (writes or event in _CHANGES) and os.path.abspath(str(details[0])).startswith(str(folder)):  # noqa: PTH100
            left -= 1
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    command(tell, *arguments)


def obey_file_modes():
    """Root gives up its capabilities, and is then held to the modes of its own files like anyone else."""
    if os.geteuid() == 0:
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0
