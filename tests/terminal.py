"""Drive the installed program on a real pseudo-terminal, and read its screen as a terminal would show it."""

import os
import signal
import sys
import time
from pathlib import Path

import pexpect
import pyte

PROGRAM = str(Path(sys.executable).with_name("workbench"))
PATIENCE = 60


class Terminal:
    """`with Terminal("review", "q1", cwd=folder) as terminal:`. A variable set to None in `env` is removed."""

    def __init__(self, *arguments, cwd=None, size=(80, 24), env=None, program=PROGRAM):
        merged = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "COLUMNS": None, "LINES": None}
        merged |= {"NO_COLOR": None, **(env or {})}
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            program,
            [str(each) for each in arguments],
            cwd=cwd,
            env={name: str(value) for name, value in merged.items() if value is not None},
            dimensions=size[::-1],
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.child.isalive():
            self.kill()
        self.child.close(force=True)

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows)

    def send(self, keys):
        self.child.send(keys)

    def paste(self, text):
        self.send(f"\x1b[200~{text}\x1b[201~")

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.child.setwinsize(lines, columns)

    def read(self, timeout=0.05):
        """What the program writes next: nothing if it is silent for that long, None if it has ended."""
        try:
            data = self.child.read_nonblocking(65536, timeout)
        except pexpect.TIMEOUT:
            return b""
        except pexpect.EOF:
            return None
        self.output += data
        self._stream.feed(data)
        return data

    def wait_for(self, expected):
        """Read until the screen shows a text, or a function of the screen's text holds."""
        holds = expected if callable(expected) else lambda text: expected in text
        deadline = time.monotonic() + PATIENCE
        while not holds(self.text):
            if self.read() is None or time.monotonic() > deadline:
                raise AssertionError(f"never saw {expected!r}; the screen is:\n{self.text}")
        return self.text

    def settle(self, quiet=0.3):
        """Read until the program has been silent for a while, and give what it wrote."""
        start = len(self.output)
        while self.read(quiet):
            pass
        return self.output[start:]

    def wait_for_exit(self):
        """The exit status, or minus the signal that ended the program."""
        deadline = time.monotonic() + PATIENCE
        while self.child.isalive():
            assert time.monotonic() < deadline, f"still running; the screen is:\n{self.text}"
            if self.child.closed or self.read() is None:
                time.sleep(0.02)
        while not self.child.closed and self.read():
            pass
        return -self.child.signalstatus if self.child.signalstatus else self.child.exitstatus

    def kill(self):
        os.kill(self.child.pid, signal.SIGKILL)
        return self.wait_for_exit()

    def hang_up(self):
        """Close our end of the terminal, as a dropped connection does, and send no signal of our own."""
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), self.child.child_fd)
        return self.wait_for_exit()
