"""The random order of a population, which anyone can redo from the seed and the ids."""

import re
from collections.abc import Iterable
from hashlib import sha256

SEED_PATTERN = re.compile(r"\A[A-Za-z0-9._-]+\Z")


def ticket(seed: str, id: str) -> str:
    """A row's place in the draw: rows are read in ascending order of their tickets."""
    return _digest(f"{seed}:{id}")


def population_digest(ids: Iterable[str]) -> str:
    """Names a set of rows, whatever their order."""
    whole = sha256()
    for digest in sorted(map(_digest, ids)):
        whole.update(digest.encode())
    return whole.hexdigest()


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
