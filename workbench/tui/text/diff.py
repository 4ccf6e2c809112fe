"""Which words of two texts differ, as ranges of each, so that both can be shown unchanged."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

Range = tuple[int, int]

_LINES = re.compile(r"[^\n]+\n?|\n")
_WORDS = re.compile(r"\w+|\s+|[^\w\s]")
# Matching takes quadratic time at worst. A stretch with more tokens than this is marked whole.
_MOST_TOKENS = 2500
_BLOCK = 4096


def differences(old: str, new: str) -> tuple[list[Range], list[Range]]:
    """The ranges that only `old` has, and those that only `new` has."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    # Step back to whole words.
    for _ in range(40):
        head -= head > 0 and old[head - 1].isalnum()
        tail -= tail > 0 and old[-tail].isalnum()
    whole = (head, len(old) - tail), (head, len(new) - tail)
    small = max(end - start for start, end in whole) <= _MOST_TOKENS
    blocks = [whole] if small else _changed(old, new, *whole, _LINES)
    pairs = [pair for block in blocks for pair in _changed(old, new, *block, _WORDS)]
    return _tidied(old, [pair[0] for pair in pairs]), _tidied(new, [pair[1] for pair in pairs])


def _shared_start(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    length = 0
    for step in (_BLOCK, 1):
        while length + step <= shortest and one[length : length + step] == other[length : length + step]:
            length += step
    return length


def _tokens(text: str, within: Range, pattern: re.Pattern[str]) -> tuple[list[str], list[int]] | None:
    tokens, starts = [], []
    for token in pattern.finditer(text, *within):
        tokens.append(token[0])
        starts.append(token.start())
        if len(tokens) > _MOST_TOKENS:
            return None
    return tokens, [*starts, within[1]]


def _changed(old: str, new: str, in_old: Range, in_new: Range, by: re.Pattern[str]) -> Iterator[tuple[Range, Range]]:
    before, after = _tokens(old, in_old, by), _tokens(new, in_new, by)
    if before is None or after is None:
        yield in_old, in_new
        return
    matcher = SequenceMatcher(str.isspace, before[0], after[0], autojunk=len(after[0]) > 1000)
    for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if kind != "equal":
            yield (before[1][old_from], before[1][old_to]), (after[1][new_from], after[1][new_to])


def _tidied(text: str, ranges: list[Range]) -> list[Range]:
    """Neighbours joined across a space, and the blanks at their ends left out unless they are all that differs."""
    merged: list[Range] = []
    for start, end in ranges:
        if start >= end:
            continue
        if merged and text[merged[-1][1] : start] in ("", " "):
            start = merged.pop()[0]
        merged.append((start, end))
    tidied = []
    for start, end in merged:
        stretch = text[start:end]
        if not stretch.isspace():
            start, end = end - len(stretch.lstrip()), start + len(stretch.rstrip())
        tidied.append((start, end))
    return tidied
