"""Noticing what looks like a key in the lines of an export, which is often about to be shared."""

import json
from collections.abc import Iterable, Iterator

from workbench.errors import Notice
from workbench.model import Json, JsonObject
from workbench.readers.tools.secrets import holds_a_key
from workbench.words import some


class SecretCheck:
    def __init__(self) -> None:
        self._places: dict[str, None] = {}

    def watching(self, lines: Iterable[JsonObject]) -> Iterator[JsonObject]:
        """The same lines, unchanged."""
        for number, line in enumerate(lines, 1):
            self._check(line, number)
            yield line

    def check_encoded(self, line: bytes) -> None:
        """One line of labels that is JSON already."""
        row = json.loads(line)
        if _holds_a_key(row):
            self._places[f"row {row['id']}"] = None

    def _check(self, line: JsonObject, number: int) -> None:
        if _holds_a_key(line):
            # A line for training has no id.
            place = f"row {line['id']}" if "id" in line else f"line {number}"
            self._places[place] = None

    def warnings(self) -> list[Notice]:
        if not self._places:
            return []
        message = (
            f"This export holds what looks like a key or a password, in {some(self._places)}. "
            "Look there before you share it."
        )
        return [Notice("secret-in-export", message)]


def _holds_a_key(value: Json) -> bool:
    if isinstance(value, str):
        return holds_a_key(value)
    if isinstance(value, dict):
        return any(map(_holds_a_key, value.values()))
    return isinstance(value, list) and any(map(_holds_a_key, value))
