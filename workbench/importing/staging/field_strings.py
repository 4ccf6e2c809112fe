"""A field's values as the strings that are staged, with a note of the types that they had."""

import math

import msgspec
from arro3.core import Array

from workbench.importing.roles.columns import Column
from workbench.importing.staging.staged import LONGEST_VALUE, StagedField
from workbench.importing.staging.staged_columns import array_of, as_strings
from workbench.model import Json, JsonObject
from workbench.store.texts import as_text, text_digest

Extras = dict[int, JsonObject]
"""For a record's index in its batch, the values that a string can't stand for, such as lists and long texts."""

_INTEGER_LIMIT = 2**63


def field_strings(column: Column, field: StagedField, extras: Extras, *, typed: bool) -> Array:
    """The strings. What they are like is noted in `field`, and what they lose is added to `extras`."""
    string_type = "str" if typed else "untyped"
    strings = _all_at_once(column, field, string_type)
    if strings is None:
        strings = _one_by_one(column, field, extras, string_type)
    return strings


def is_valid_unicode(text: str) -> bool:
    """JSON may hold half of a surrogate pair, which Arrow and DuckDB refuse."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _all_at_once(column: Column, field: StagedField, string_type: str) -> Array | None:
    """The fast way, for a column of one type with nothing unusual in it. None for any other."""
    if len(column.types) != 1:
        return None
    (value_type,) = column.types
    if value_type is str:
        if not field.has_prose:
            field.has_prose = column.has_prose()
        present = list(filter(None, column.values))
        longest = max(map(len, present), default=0)
        if longest > LONGEST_VALUE or not is_valid_unicode("".join(present)):
            return None
        field.types.add(string_type)
        return array_of(column.values, "VARCHAR")

    strings = _number_strings(column.values, value_type)
    if strings is not None:
        field.types.add(value_type.__name__)
    return strings


def _number_strings(values: list[Json], value_type: type) -> Array | None:
    """None unless they are booleans, integers of 64 bits or finite floats."""
    if value_type is bool:
        return as_strings(array_of(values, "BOOLEAN"))
    if value_type is int:
        try:
            return as_strings(array_of(values, "BIGINT"))
        except OverflowError:
            return None
    if value_type is not float:
        return None
    listed = msgspec.json.encode(values).decode()
    # NaN and the infinities have become null.
    if listed.count("null") != values.count(None):
        return None
    # Stored digests have 1e+16 and 1e-7, where a float stands among words.
    listed = listed.replace("e", "e+").replace("e+-", "e-")
    strings = [None if string == "null" else string for string in listed[1:-1].split(",")]
    return array_of(strings, "VARCHAR")


def _one_by_one(column: Column, field: StagedField, extras: Extras, string_type: str) -> Array:
    strings: list[str | None] = []
    for index, value in enumerate(column.values):
        if value is None:
            strings.append(None)
            continue
        string, is_complete = _stage_value(value, field, string_type)
        strings.append(string)
        if not is_complete:
            extras.setdefault(index, {})[field.name] = value
    return array_of(strings, "VARCHAR")


def _stage_value(value: Json, field: StagedField, string_type: str) -> tuple[str, bool]:
    """A value's string, and whether the value can be had back from it."""
    if isinstance(value, float) and not math.isfinite(value):
        field.types.add("nan")
        string = "NaN" if math.isnan(value) else "Infinity"
        return string, True

    is_small_integer = isinstance(value, int) and abs(value) < _INTEGER_LIMIT
    if is_small_integer or isinstance(value, float):
        field.types.add(type(value).__name__)
        return repr(value).lower(), True

    text = as_text(value)
    field.types.add("other" if text.structured else string_type)
    if not field.has_prose:
        field.has_prose = isinstance(value, list | dict) or Column.of([value]).has_prose()
    if len(text.raw) <= LONGEST_VALUE and is_valid_unicode(text.raw):
        return text.raw, not text.structured
    field.has_long = True
    return f"sha256:{text_digest(text.raw)}", False
