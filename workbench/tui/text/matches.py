"""What stands out in a text: the arms' spans, and the hits of a search or of a queue's highlight."""

import re
from dataclasses import dataclass
from itertools import islice

from workbench.tui.text.document import Mark

MOST_HITS = 1000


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


class Hits:
    """The hits of a pattern. Where there are very many, `marks` holds only a batch, which follows the reader."""

    def __init__(self, pattern: re.Pattern[str], text: str, roles: str) -> None:
        self._pattern, self._text, self._roles = pattern, text, roles
        self._collect(0)
        self.complete = self._until == len(text)

    def cover(self, start: int, end: int) -> None:
        """Have the hits between two offsets at hand."""
        if start < self._since or end > self._until:
            self._collect(max(0, start - MOST_HITS // 2), end + 1)

    def _collect(self, since: int, at_least_to: int = 0) -> None:
        found = (Mark(*hit.span(), self._roles) for hit in self._pattern.finditer(self._text, since) if hit[0])
        self.marks = batch = list(islice(found, MOST_HITS))
        while len(batch) == MOST_HITS and batch[-1].end < at_least_to:
            batch = list(islice(found, MOST_HITS))
            self.marks = self.marks + batch
        self._since, self._until = since, batch[-1].end if len(batch) == MOST_HITS else len(self._text)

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
