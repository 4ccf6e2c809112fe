"""A stored text as a person reads it, without the escapes of the JSON that it may be in."""

import json
import re
from bisect import bisect_left

from workbench.readers.conversations import conversation_text

_BYTES_OF_100_CHARACTERS = 400
# A bracket, or the first byte of anything that Python takes for a space.
_MAY_OPEN_JSON = re.compile(rb"[\[{\x00-\x20\xc2\xe1-\xe3]")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


def readable_text(raw: str) -> str:
    """A conversation as its turns, other JSON with its strings decoded in place, and anything else as it is."""
    if not _may_be_json(raw):
        return raw
    try:
        as_turns = conversation_text(json.loads(raw))
    except (ValueError, RecursionError):
        return raw
    if as_turns is not None:
        return as_turns
    if "\\" not in raw:
        return raw
    return _STRING.sub(lambda string: f'"{json.loads(string[0])}"', raw)


def may_read_differently(utf8: bytes, bounds: list[int]) -> list[int]:
    """The numbers of all the texts that `readable_text` may change, among those that lie between these offsets."""
    # Empty texts at the end have no first byte.
    first_bytes = bytes(map(utf8.__getitem__, bounds[: bisect_left(bounds, len(utf8))]))
    numbers = []
    for unusual in _MAY_OPEN_JSON.finditer(first_bytes):
        number = unusual.start()
        start = bounds[number]
        if _may_be_json(utf8[start : start + _BYTES_OF_100_CHARACTERS].decode(errors="replace")):
            numbers.append(number)
    return numbers


def _may_be_json(raw: str) -> bool:
    return raw[:100].lstrip().startswith(("[", "{"))
