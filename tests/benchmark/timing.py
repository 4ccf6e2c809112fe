"""Timing whole processes, and programs on a pseudo-terminal."""

import json
import os
import re
import resource
import subprocess
import time
from contextlib import closing, suppress
from statistics import median, quantiles

import pexpect
import psutil

_ESCAPE = re.compile(rb"\x1b\[[0-9;?<>=$]*[a-zA-Z]")


def run(folder, *commands, watch_memory=False):
    """Seconds for the commands in turn, the peak megabytes of all their processes together, and the last one's JSON."""
    peak, started = 0, time.perf_counter()
    for command in commands:
        with (folder / "printed").open("wb") as printed:
            process = psutil.Popen(command, cwd=folder, stdout=printed, stderr=subprocess.DEVNULL)
            while watch_memory and process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
                time.sleep(0.02)
            assert process.wait() == 0, command
    return time.perf_counter() - started, peak / 1e6, json.loads((folder / "printed").read_bytes())


def cpu_seconds(folder, *commands):
    """Of the commands and all their workers, and the last one's JSON."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, _, printed = run(folder, *commands)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def in_turns(times, *measures):
    """The median of each. Taking turns keeps a busy spell of the machine from falling on one side."""
    rounds = [[measure() for measure in measures] for _ in range(times)]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def typical(times, measure):
    return median(measure() for _ in range(times))


class OnTerminal(closing):
    """A program at 120×40. Waiting looks for text in its output, which costs far less than emulating a screen."""

    def __init__(self, folder, command):
        environment = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        self.started = time.perf_counter()
        self.child = pexpect.spawn(command[0], list(command[1:]), cwd=folder, env=environment, dimensions=(40, 120))
        self.child.delaybeforesend = None
        super().__init__(self)

    def close(self):
        self.child.close(force=True)

    def until(self, pattern):
        """Seconds from the start, or the last key, until the pattern has been written."""
        written = b""
        while not re.search(pattern.encode(), _ESCAPE.sub(b"", written)):
            written += self.child.read_nonblocking(1 << 16, 120)
        return time.perf_counter() - self.started

    def press(self, key, pattern, pause=0.1):
        self.rest(pause)
        self.started = time.perf_counter()
        self.child.send(key)
        return self.until(pattern)

    def rest(self, seconds):
        """Wait as a quick reader would, and give the bytes that were written meanwhile."""
        written = 0
        with suppress(pexpect.TIMEOUT):
            while True:
                written += len(self.child.read_nonblocking(1 << 16, seconds))
        return written


def start_seconds(folder, command, pattern):
    with OnTerminal(folder, command) as terminal:
        return terminal.until(pattern)


def key_milliseconds(folder, command, presses, pause):
    """The 95th percentile of the time from a key to the painting of the next row."""
    with OnTerminal(folder, command) as terminal:
        terminal.until(r"row [\d,]+ of")
        terminal.rest(3)  # A long journal is still being read.
        times = [terminal.press("1", r"row [\d,]+ of", pause) for _ in range(presses)]
    return 1000 * quantiles(times, n=20, method="inclusive")[-1]
