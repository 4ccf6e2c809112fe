"""Rows that have only texts and plain values, encoded as JSON straight from one query's columns."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import repeat
from json.encoder import encode_basestring_ascii
from typing import Any, NamedTuple

import msgspec

from workbench.model import JsonObject
from workbench.readers.tools.secrets import may_hold_a_key
from workbench.review.export.files import encode_json
from workbench.store.bulk_texts import BulkReader, Places, in_pieces, places_sql
from workbench.store.frames.joined_frame import Frame, first_of
from workbench.store.frames.rows import as_repeat, values_and_reasons
from workbench.store.manifest import Arm
from workbench.store.texts import digest_sql

_REMEMBERED_RESULTS = 256

Column = list[Any]
EncodedRow = tuple[bytes, bytes, bytes, bool]
"""As JSON, a row's members from `id` to `arms`, its id and its context's digest. Then whether it may hold a key."""


class _Texts(NamedTuple):
    """One text of each row, such as an arm's output."""

    places: Places
    structured: Column


class RowEncoder:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._reader = BulkReader(frame.store)
        self._fields = [(field.name, f"r.{field.column}") for field in frame.corpus.fields]
        if frame.corpus.grouped:
            self._fields.append(("group", 'r."group"'))
        self._result_encoders = [_result_encoder(arm) for arm in frame.arms]
        # A row's text, its reference and each arm's output. Each is the first of these that the row has.
        self._texts = [frame.shown_texts(), ["r.reference"] if "reference" in frame.corpus.texts else []]
        for side, arm in enumerate(frame.arms):
            self._texts.append([f"a{side}.output"] if "output" in arm.texts else [])

    def query(self, units: str) -> str:
        """Its columns are the rank, whether the row is plain enough for `encode`, and then those that it takes."""
        frame = self._frame
        columns = ["u.rank", self._is_plain_sql(), "r.id"]
        columns.append(digest_sql("r.context") if "context" in frame.corpus.texts else "NULL")
        for choices in filter(None, self._texts):
            columns += [places_sql(*choices), first_of(choices, "json")]
        columns += [column for _, column in self._fields]
        for side, arm in enumerate(frame.arms):
            columns += [f"a{side}.repeat", f"a{side}.status"]
            for field in arm.fields:
                columns.append(f"a{side}.{field.column}")
                columns.append(f"a{side}.{field.column}_hole" if field.has_reasons else "NULL")
        return f"SELECT {', '.join(columns)} FROM {frame.source} JOIN {units} u ON u.position = r.position ORDER BY 1"

    def _is_plain_sql(self) -> str:
        """Whether every arm has the row, with no spans, extras or text of its own."""
        frame = self._frame
        shown = first_of(frame.shown_texts(), "digest")
        conditions = ["r.extras_volume IS NULL" if "extras" in frame.corpus.texts else "true"]
        for side, arm in enumerate(frame.arms):
            conditions.append(frame.present(side))
            conditions.append(f"coalesce({first_of(frame.given_texts(side), 'digest')} = {shown}, true)")
            if arm.has_spans:
                conditions.append(f"a{side}.spans IS NULL")
            if "extras" in arm.texts:
                conditions.append(f"a{side}.extras_volume IS NULL")
        return " AND ".join(conditions)

    def encode(self, page: list[Column]) -> Iterator[EncodedRow]:
        columns = iter(page)
        plain_ids, contexts = _take(columns, 2)
        ids = list(map(encode_basestring_ascii, plain_ids))
        texts = [_Texts(Places(*_take(columns, 4)), next(columns)) if choices else None for choices in self._texts]
        between = self._between_texts(ids, columns)
        context_digests = [b"null" if digest is None else b'"%b"' % digest.encode() for digest in contexts]

        for piece in in_pieces(_sizes(texts, len(ids))):
            rows = piece.stop - piece.start
            may_hold_key = [may_hold_a_key("".join(["".join(column[piece]) for column in between]))] * rows
            parts: list[Any] = [map(str.encode, between[0][piece])]
            for text, after in zip(texts, between[1:], strict=True):
                parts.append(self._encode_texts(text, piece, may_hold_key) if text else repeat(b"null", rows))
                parts.append(map(str.encode, after[piece]))
            members = map(b"".join, zip(*parts, strict=True))
            yield from zip(members, map(str.encode, ids[piece]), context_digests[piece], may_hold_key, strict=True)

    def _between_texts(self, ids: list[str], columns: Iterator[Column]) -> list[list[str]]:
        """For each row, the JSON that comes before each of its texts, and after the last."""
        fields = ["{}"] * len(ids)
        if self._fields:
            fields = list(map(self._encode_fields, *_take(columns, len(self._fields))))
        between = [
            [f'"id": {row_id}, "text": ' for row_id in ids],
            [', "reference": '] * len(ids),
            [f', "fields": {row_fields}, "arms": {{' for row_fields in fields],
        ]
        for side, arm in enumerate(self._frame.arms):
            results = list(map(self._result_encoders[side], *_take(columns, 2 + 2 * len(arm.fields))))
            comma = ", " if side else ""
            between[-1] = [f"{start}{comma}{before}" for start, (before, _) in zip(between[-1], results, strict=True)]
            between.append([after for _, after in results])
        between[-1] = [f"{end}}}" for end in between[-1]]
        return between

    def _encode_fields(self, *values: Any) -> str:
        named = zip(self._fields, values, strict=True)
        return encode_json({name: value for (name, _), value in named if value is not None})

    def _encode_texts(self, texts: _Texts, piece: slice, may_hold_key: list[bool]) -> list[bytes]:
        """It sets `may_hold_key` for the rows whose text may."""
        stored = self._reader.texts(texts.places.part(piece))
        encoded = [b"null"] * len(stored)
        for index, (utf8, structured) in enumerate(zip(stored, texts.structured[piece], strict=True)):
            if utf8 is None:
                continue
            text = utf8.decode("utf-8", "surrogatepass")
            if may_hold_a_key(text):
                may_hold_key[index] = True
            if structured:
                encoded[index] = encode_json(json.loads(text)).encode()
            elif text.isascii() and "\x7f" not in text:
                # msgspec is several times as fast, and escapes these characters alike.
                encoded[index] = msgspec.json.encode(text)
            else:
                encoded[index] = encode_basestring_ascii(text).encode()
        return encoded


def members_of(json_object: JsonObject) -> str:
    """As JSON, without the braces."""
    return encode_json(json_object)[1:-1]


def _sizes(texts: list[_Texts | None], rows: int) -> list[int]:
    """The bytes of all the texts of each row."""
    sizes = [0] * rows
    for column in filter(None, texts):
        sizes = [total + (size or 0) for total, size in zip(sizes, column.places.sizes, strict=True)]
    return sizes


def _result_encoder(arm: Arm) -> Callable[..., tuple[str, str]]:
    encode = partial(_around_output, arm)
    if any(field.sql_type == "DOUBLE" for field in arm.fields):
        # They seldom come again, and a cache would take -0.0 for 0.0.
        return encode
    return lru_cache(_REMEMBERED_RESULTS)(encode)


def _around_output(arm: Arm, stored_repeat: str, status: str, *cells: Any) -> tuple[str, str]:
    """An arm's member of `arms`: what comes before its output, and what comes after."""
    values, reasons = values_and_reasons(arm.fields, status, cells)
    result = members_of({"repeat": as_repeat(stored_repeat), "status": status, "values": values})
    unmeasured = f', "unmeasured": {encode_json(reasons)}' if reasons else ""
    return f'{encode_basestring_ascii(arm.name)}: [{{{result}, "output": ', f', "spans": []{unmeasured}}}]'


def _take(columns: Iterator[Column], number: int) -> list[Column]:
    return [next(columns) for _ in range(number)]
