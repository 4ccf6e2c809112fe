"""Reading many stored texts at once, with no Python run for each.

A text is checked against its digest, as one alone is. Once much of a file has been asked for, it is far quicker to
check the whole file against its CRC-32, and then none of its texts.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import accumulate, compress
from operator import methodcaller
from typing import Any, NamedTuple

from zlib_ng.zlib_ng import crc32

from workbench.store.frames.joined_frame import first_of
from workbench.store.store import Store
from workbench.store.texts import TextRef, with_gaps

_BYTES_AT_ONCE = 2**19
"""Little enough to stay in the processor's cache between reading, checking and using."""
_SHARE_BEFORE_WHOLE_CHECK = 1 / 50
"""Checking all of a file at once takes as long as checking about a sixth of it text by text."""


class Places(NamedTuple):
    """The parts of some `TextRef`s, column by column. A row with no text has None in each."""

    volumes: list[Any]
    offsets: list[Any]
    sizes: list[Any]
    digests: list[Any]
    """As bytes."""

    def part(self, rows: slice) -> "Places":
        return Places(self.volumes[rows], self.offsets[rows], self.sizes[rows], self.digests[rows])


class JoinedTexts(NamedTuple):
    """Texts in UTF-8, end to end. Number `n` lies between `bounds[n]` and `bounds[n + 1]`."""

    data: bytes
    bounds: list[int]

    def text(self, number: int) -> bytes:
        return self.data[self.bounds[number] : self.bounds[number + 1]]


def places_sql(*texts: str) -> str:
    """SQL for the columns of `Places`. Each of `texts` is `TABLE.NAME`, and a row gets the first that it has."""
    return ", ".join(first_of(texts, part) for part in ("volume", "offset", "size", "digest::BLOB"))


def in_pieces(sizes: Sequence[int]) -> Iterator[slice]:
    """Runs of rows that are worth one read, given the bytes of each row's texts."""
    totals = list(accumulate(sizes, initial=0))
    start = 0
    while start < len(sizes):
        end = max(bisect_right(totals, totals[start] + _BYTES_AT_ONCE) - 1, start + 1)
        yield slice(start, end)
        start = end


class BulkReader:
    """For one search, query or export. A file that it has found sound is not checked again."""

    def __init__(self, store: Store) -> None:
        self._reader = store.texts
        self._unchecked: dict[int, tuple[int, int]] = {}
        """The size and CRC-32 of each file that has one, until the two have been compared."""
        for manifest in store.catalogue().manifests.values():
            for volume in manifest.volumes.keys() & manifest.volume_checksums.keys():
                self._unchecked[volume] = manifest.volumes[volume], manifest.volume_checksums[volume]
        self._sound: set[int] = set()
        self._bytes_asked_for: Counter[int] = Counter()

    def texts(self, places: Places) -> list[Any]:
        """Each text as UTF-8, or None."""
        if None not in places.volumes:
            return self._read(places)
        is_present = [volume is not None for volume in places.volumes]
        present = Places(*(list(compress(column, is_present)) for column in places))
        return with_gaps(self._read(present), places.volumes)

    def joined(self, places: Places) -> JoinedTexts:
        """Every row must have a text."""
        bounds = list(accumulate(places.sizes, initial=0))
        volume = places.volumes[0]
        if volume in self._sound and _lie_end_to_end(places):
            with suppress(OSError):
                data = self._reader.read_unchecked(volume, places.offsets[0], bounds[-1])
                if len(data) == bounds[-1]:
                    return JoinedTexts(data, bounds)
        return JoinedTexts(b"".join(self._read(places)), bounds)

    def _read(self, places: Places) -> list[bytes]:
        with suppress(OSError):
            texts = self._read_unchecked(places)
            if self._are_sound(texts, places):
                return texts
        # One of them is damaged, and `read` says which.
        texts = []
        for volume, offset, size, digest in zip(*places, strict=True):
            text = self._reader.read(TextRef(volume, offset, size, digest.hex(), structured=False))
            texts.append(text.raw.encode("utf-8", "surrogatepass"))
        return texts

    def _read_unchecked(self, places: Places) -> list[bytes]:
        if len(places.volumes) < 2 or not _lie_end_to_end(places):
            return list(map(self._reader.read_unchecked, places.volumes, places.offsets, places.sizes))
        bounds = list(accumulate(places.sizes, initial=0))
        data = self._reader.read_unchecked(places.volumes[0], places.offsets[0], bounds[-1])
        return list(map(data.__getitem__, map(slice, bounds, bounds[1:])))

    def _are_sound(self, texts: list[bytes], places: Places) -> bool:
        if self._sound.issuperset(places.volumes):
            return sum(map(len, texts)) == sum(places.sizes)
        for volume, size in zip(places.volumes, places.sizes, strict=True):
            if volume in self._unchecked:
                self._count_towards_whole_check(volume, size)
        digests = map(methodcaller("digest"), map(sha256, texts))
        return all(map(bytes.startswith, digests, places.digests))

    def _count_towards_whole_check(self, volume: int, text_size: int) -> None:
        self._bytes_asked_for[volume] += text_size
        file_size, recorded = self._unchecked[volume]
        if self._bytes_asked_for[volume] < _SHARE_BEFORE_WHOLE_CHECK * file_size:
            return
        # If it fails, its texts go on being checked one by one. Those that are asked for may all be sound.
        del self._unchecked[volume]
        checksum = 0
        for offset in range(0, file_size, _BYTES_AT_ONCE):
            checksum = crc32(self._reader.read_unchecked(volume, offset, _BYTES_AT_ONCE), checksum)
        if checksum == recorded:
            self._sound.add(volume)


def _lie_end_to_end(places: Places) -> bool:
    volumes, offsets, sizes, _digests = places
    if volumes.count(volumes[0]) < len(volumes):
        return False
    return offsets == list(accumulate(sizes[:-1], initial=offsets[0]))
