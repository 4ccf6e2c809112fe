"""Records turned into columns, with dotted names for nested fields."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from types import NoneType

from workbench.model import Json, JsonObject

MOST_KEYS = 200
"""An object with more different keys than this is keyed by data, and is kept whole."""
LONGEST_CATEGORY = 100
_MOST_CELLS = 3_000_000
"""A column has a cell for every record, so records that each have keys of their own need far more than their size."""


class _TooManyCells(Exception):
    pass


@dataclass
class Column:
    values: list[Json]
    types: set[type]
    """The types of the values that are not None."""
    parent: str | None = None
    """The name of the object that holds it."""

    @classmethod
    def of(cls, values: list[Json], parent: str | None = None) -> "Column":
        types = set(map(type, values))
        types.discard(NoneType)
        return cls(values, types, parent)

    def has_prose(self) -> bool:
        """Whether any string is too long, or has too many lines, to be a category."""
        if str not in self.types:
            return False
        # This sees every string of a file, and `filter` and `map` keep the loops out of Python.
        is_string = None if len(self.types) == 1 else str.__instancecheck__
        strings = list(filter(is_string, self.values))
        longest = max(map(len, strings), default=0)
        return longest > LONGEST_CATEGORY or "\n" in "".join(strings)


def flatten(rows: list[JsonObject], kept_whole: frozenset[str] = frozenset()) -> dict[str, Column]:
    """A column for every key at every depth, objects included. The objects named in `kept_whole` are not opened."""
    columns: dict[str, Column] = {}
    _add_columns(columns, rows, None, kept_whole, math.inf)
    return columns


def flatten_in_slices(
    rows: list[JsonObject], kept_whole: frozenset[str] = frozenset()
) -> Iterator[tuple[slice, dict[str, Column]]]:
    """As `flatten`, for as many rows at a time as take little memory. That is usually all."""
    start = 0
    size = len(rows)
    while start < len(rows):
        part = slice(start, start + size)
        columns: dict[str, Column] = {}
        try:
            _add_columns(columns, rows[part], None, kept_whole, _MOST_CELLS if size > 1 else math.inf)
        except _TooManyCells:
            size //= 2
            continue
        yield part, columns
        start += size


# Not a closure: one that calls itself is a cycle, and would keep every chunk alive until the next collection.
def _add_columns(
    columns: dict[str, Column],
    objects: list[JsonObject],
    parent: str | None,
    kept_whole: frozenset[str],
    most_cells: float,
) -> None:
    keys = _all_keys(objects)
    if parent is not None and len(keys) > MOST_KEYS:
        return
    if (len(columns) + len(keys)) * len(objects) > most_cells:
        raise _TooManyCells
    for key in keys:
        name = key if parent is None else f"{parent}.{key}"
        # The key "a.b" and the key "b" inside "a" are different fields.
        while name in columns:
            name += "'"
        values = list(map(dict.get, objects, repeat(key)))
        column = Column.of(values, parent)
        columns[name] = column
        if dict in column.types and name not in kept_whole:
            inner_objects = [value if type(value) is dict else {} for value in values]
            _add_columns(columns, inner_objects, name, kept_whole, most_cells)


def _all_keys(objects: list[JsonObject]) -> Collection[str]:
    """In the order met. As a rule the first object has them all, and a set shows that in half the time."""
    if objects and len(set().union(*objects)) == len(objects[0]):
        return objects[0].keys()
    return dict.fromkeys(chain.from_iterable(objects))


def leaves(columns: dict[str, Column], with_role: set[str]) -> dict[str, Column]:
    """The columns that hold each value once, apart from the fields `with_role` and whatever is inside those."""
    opened = {column.parent for column in columns.values()}
    left_out = set(with_role)
    found = {}
    for name, column in columns.items():
        if name in with_role or column.parent in left_out:
            left_out.add(name)
        elif name not in opened:
            found[name] = column
        elif column.types != {dict}:
            # An object in some records and a plain value in others. The objects have columns of their own.
            plain_values = [None if type(value) is dict else value for value in column.values]
            found[name] = Column.of(plain_values)
    return found
