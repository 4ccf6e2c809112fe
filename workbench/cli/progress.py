"""A progress bar on standard error, which is a terminal."""

import sys
import threading
from typing import TYPE_CHECKING

from workbench.document.visible import one_line

if TYPE_CHECKING:
    from rich.progress import Progress

_ERASE_LINE = "\x1b[K"


class ProgressBar:
    """Until the first count it is only a title. Rich is slow to load, and its thread keeps an import from forking."""

    def __init__(self, doing: str) -> None:
        self._bar: Progress | None = None
        self._lock = threading.Lock()
        _write(f"{one_line(doing)}\r")

    def show(self, doing: str, done: int, total: int) -> None:
        """A total of 0 is one that is not known."""
        with self._lock:
            if self._bar is None:
                _write(_ERASE_LINE)
                self._bar = _start_bar(one_line(doing))
        # One more than the total, so that the clock runs on through the work after the last count.
        steps = total + 1 if total else None
        self._bar.update(self._bar.task_ids[0], description=one_line(doing), completed=done, total=steps)

    def close(self) -> None:
        if self._bar is None:
            _write(_ERASE_LINE)
        else:
            self._bar.stop()


def _start_bar(doing: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
    bar.add_task(doing, total=None)
    bar.start()
    return bar


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()
