"""A text in one form (raw or laid out), and the way from offsets in the stored text to offsets in that form."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class Mark(NamedTuple):
    """A styled range. `opening` and `closing` are painted around it, and are no part of the text."""

    start: int
    end: int
    roles: str
    opening: str = ""
    closing: str = ""


class Piece(NamedTuple):
    """A stretch of the stored text that the form shows at `shown_at`, with its JSON escapes undone if `escaped`."""

    start: int
    end: int
    shown_at: int
    escaped: bool


@dataclass(frozen=True)
class Document:
    """`styles` are in order and do not overlap. A raw document has no `pieces`: its offsets are the stored ones."""

    text: str
    form: str = "raw"
    styles: list[Mark] = field(default_factory=list)
    pieces: list[Piece] | None = None
    stored: str = ""

    def locate(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a range of the stored text is in this form, or None if the form leaves out one of its ends."""
        if self.pieces is None:
            return start, end
        first, last = self._shown_at(start), self._shown_at(max(start, end - 1))
        if first is None or last is None or last < first:
            return None
        return first, last + (end > start)

    def _shown_at(self, offset: int) -> int | None:
        assert self.pieces is not None
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1
        if index < 0 or offset >= (piece := self.pieces[index]).end:
            return None
        shown = piece.shown_at + offset - piece.start
        for escape in _ESCAPE.finditer(self.stored, piece.start, piece.end) if piece.escaped else ():
            if escape.start() >= offset:
                break
            shown -= min(offset, escape.end() - 1) - escape.start()
        return shown


class Builder:
    """Puts a document together from left to right."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._length = 0
        self._styles: list[Mark] = []
        self._pieces: list[Piece] = []

    def add(self, text: str, roles: str = "", *, source: tuple[int, int] | None = None) -> "Builder":
        """Append a text. `source` is the range of the stored text that it stands for."""
        if roles and text:
            self._styles.append(Mark(self._length, self._length + len(text), roles))
        if source and source[1] > source[0]:
            self._pieces.append(Piece(*source, self._length, escaped=source[1] - source[0] != len(text)))
        self._texts.append(text)
        self._length += len(text)
        return self

    def build(self, form: str = "", stored: str = "") -> Document:
        return Document("".join(self._texts).removesuffix("\n"), form, self._styles, sorted(self._pieces), stored)
