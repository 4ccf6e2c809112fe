"""What stands out in a text: the arms' spans, and the hits of a search or of a queue's highlight."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from workbench.tui.text.document import Mark

MOST_HITS = 1000
MOST_SECONDS = 2.0


@dataclass(frozen=True)
class Match:
    """A span of the stored text. `by` has the letters of the arms that gave it, if there are arms to tell apart."""

    start: int
    end: int
    by: str = ""
    label: str | None = None
    roles: str = "match"


def search_pattern(query: str) -> re.Pattern[str]:
    """A regular expression, or the query itself where it is none. Case matters only if it has a capital."""
    flags = re.MULTILINE | (re.IGNORECASE if query == query.lower() else 0)
    try:
        return re.compile(query, flags)
    except (re.error, OverflowError):
        return re.compile(re.escape(query), flags)


@contextmanager
def _time_limit() -> Iterator[None]:
    """Only a signal can stop a regular expression, and an innocent one can take hours on a long line."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


class Hits:
    """The hits of a pattern. Where there are very many, `marks` holds only a batch, which follows the reader."""

    def __init__(self, pattern: re.Pattern[str], text: str, roles: str) -> None:
        self._pattern, self._text, self._roles = pattern, text, roles
        self.marks: list[Mark] = []
        self.too_slow = False
        self._collect(0)
        self.complete = self._until == len(text)

    def cover(self, start: int, end: int) -> None:
        """Have the hits between two offsets at hand."""
        if start < self._since or end > self._until:
            self._collect(max(0, start - MOST_HITS // 2), end + 1)

    def _collect(self, since: int, at_least_to: int = 0) -> None:
        found = (Mark(*hit.span(), self._roles) for hit in self._pattern.finditer(self._text, since) if hit[0])
        self.marks, self._since, self._until = [], since, len(self._text)
        try:
            with _time_limit():
                for mark in found:
                    self.marks.append(mark)
                    if len(self.marks) >= MOST_HITS and mark.end >= at_least_to:
                        self._until = mark.end
                        break
        except TimeoutError:
            self.too_slow, self._since = True, 0

    def cover_around(self, offset: int, direction: int) -> None:
        """Have the nearest hit after an offset at hand, or for a negative direction the nearest before it."""
        if direction > 0:
            if offset < self._since - 1 or not self.marks or self.marks[-1].start <= offset:
                self.cover(max(offset, 0), min(max(offset, self._until) + 1, len(self._text)))
            return
        reach = MOST_HITS
        while offset > self._until or (self._since > 0 and not (self.marks and self.marks[0].start < offset)):
            self._collect(max(0, offset - reach), offset)
            reach *= 4
            offset = min(offset, len(self._text))
