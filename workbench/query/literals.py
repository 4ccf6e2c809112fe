"""The plain words that a pattern can't match without. Looking for those is far quicker than trying the pattern."""

import re
import warnings
from bisect import bisect_right
from dataclasses import dataclass
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from workbench.store.bulk_texts import JoinedTexts


@dataclass(frozen=True)
class RequiredWords:
    """Every match holds at least one of `words`."""

    words: list[bytes]
    ignores_case: bool

    def may_match(self, texts: JoinedTexts) -> set[int]:
        """The numbers of all the texts that the pattern may match. One long search is far faster than many short."""
        data, bounds = texts
        found = set()
        if self.ignores_case:
            data = data.lower()
            # Outside ASCII, other letters stand for ours: the Kelvin sign is a k.
            if not data.isascii():
                found = {number for number in range(len(bounds) - 1) if not texts.text(number).isascii()}
        for word in self.words:
            start = data.find(word)
            while start >= 0:
                number = bisect_right(bounds, start) - 1
                found.add(number)
                start = data.find(word, bounds[number + 1])
        return found


def required_words(source: str) -> RequiredWords | None:
    """None if there are none, or if the pattern has syntax that Python's parser and the `regex` package read apart."""
    if "[:" in source:
        return None
    try:
        with warnings.catch_warnings(action="error"):
            parsed = _parser.parse(source)
    except (re.error, Warning, OverflowError, RecursionError):
        return None
    if parsed.state.flags & re.VERBOSE:
        return None
    words = _words_of(parsed)
    ignores_case = bool(parsed.state.flags & re.IGNORECASE)
    if not words or (ignores_case and not "".join(words).isascii()):
        return None
    encoded = [word.encode("utf-8", "surrogatepass") for word in words]
    if ignores_case:
        encoded = [word.lower() for word in encoded]
    return RequiredWords(encoded, ignores_case)


def _words_of(sequence: Any) -> list[str]:
    """Of the choices that a sequence's parts offer, the one whose shortest word is longest."""
    choices = []
    run = ""
    for operation, argument in sequence:
        if operation is _parser.LITERAL:
            run += chr(argument)
            continue
        choices.append([run])
        run = ""
        choices.append(_words_of_part(operation, argument))
    choices.append([run])
    usable = [words for words in choices if words and all(words)]
    return max(usable, key=lambda words: min(map(len, words)), default=[])


def _words_of_part(operation: Any, argument: Any) -> list[str]:
    if operation is _parser.SUBPATTERN:
        _group, flags_on, flags_off, inner = argument
        return [] if flags_on or flags_off else _words_of(inner)
    if operation is _parser.BRANCH:
        branches = [_words_of(branch) for branch in argument[1]]
        return [word for words in branches for word in words] if all(branches) else []
    return []
