"""Refusals and warnings, as the user sees them."""

from collections.abc import Iterable
from dataclasses import dataclass


class WorkbenchError(Exception):
    """Bad input or a refusal: where it is, what caused it and what to do about it."""

    def __init__(self, cause: str, *, place: str = "", remedy: str = "", code: str = "refused") -> None:
        super().__init__(cause)
        self.cause, self.place, self.remedy, self.code = cause, place, remedy, code

    def __str__(self) -> str:
        told = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{told.rstrip('.')}. {self.remedy}" if self.remedy else told


@dataclass(frozen=True)
class Notice:
    """A warning. Scripts match on `code`; `message` is for people."""

    code: str
    message: str


def unknown_name(kind: str, name: str, known: Iterable[str], *, place: str = "") -> WorkbenchError:
    """The refusal for a misspelt name, offering the nearest ones."""
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in known}
    nearest = [by_lower[each] for each in get_close_matches(name.lower(), by_lower, n=3, cutoff=0.5)]
    if nearest:
        remedy = f"Did you mean {' or '.join(map(repr, nearest))}?"
    elif by_lower:
        remedy = f"Choose from {some(map(repr, by_lower.values()), 12)}."
    else:
        remedy = "There is none yet."
    return WorkbenchError(f"no {kind} is named {name!r}", place=place, remedy=remedy, code="unknown-name")


def some(names: Iterable[str], most: int = 5, total: int | None = None) -> str:
    """The first few names, and how many were left out."""
    listed = list(names)
    shown = listed[:most]
    more = (len(listed) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")


def count(number: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,042 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
