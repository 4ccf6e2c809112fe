"""Batches written to a scratch folder: texts to their flat files, and the narrow columns to Parquet."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from workbench.document.messages import Message, Option
from workbench.errors import WorkbenchError
from workbench.importing.roles.columns import Column
from workbench.importing.staging.batch import Batch
from workbench.importing.staging.field_strings import Extras, field_strings
from workbench.importing.staging.staged import PART_SHIFT, Owner, StagedFile, StagedRecords, StagingOptions
from workbench.importing.staging.staged_columns import Frame, array_of, write_frames
from workbench.model import Context, Json
from workbench.store.files import new_uid
from workbench.store.texts import PARTS, TRANSCRIPT, TextColumns, VolumeWriter, as_text

MOST_FIELDS = 2000
_HELD_BYTES_AN_ARM = 2_000_000
_MOST_HELD_BYTES = 40_000_000
_BYTES_AN_ARRAY = 1000
"""What a column of a frame costs beyond its values."""
_TEXTS_OF_THE_ARM = ("output", "arm_extras")

Values = TypeVar("Values", bound=Sequence[object])


class _Converted(NamedTuple):
    values: Sequence[object]
    columns: Frame


class ScratchWriter:
    def __init__(self, options: StagingOptions, place: str, *, typed: bool, decimal_comma: bool) -> None:
        """`typed` and `decimal_comma` are those of the `Table`."""
        self.arms: dict[str | None, StagedRecords] = {}
        self._options = options
        self._place = place
        self._typed = typed
        self._decimal_comma = decimal_comma
        self._next_ordinal = options.part_number << PART_SHIFT
        # Rows' texts get a file of their own, so that it can be dropped if the corpus has them all.
        self._row_volume = VolumeWriter(options.folder)
        self._arm_volume = VolumeWriter(options.folder)
        # A writer remembers only its last document, so transcripts can't take turns with contexts.
        self._transcript_volume = VolumeWriter(options.folder)
        self._held_frames: dict[str | None, list[Frame]] = {}
        self._held_bytes = 0
        self._last_converted: dict[str, _Converted] = {}

    def add_all(self, batches: Iterable[Batch]) -> None:
        """The batches of one chunk, which may share columns."""
        for batch in batches:
            self.add(batch)
        self._last_converted.clear()

    def add(self, batch: Batch) -> None:
        staged = self.arms.setdefault(batch.arm, StagedRecords())
        frame = self._frame(batch, staged)
        staged.count += len(batch.lines)
        staged.add_configs(batch.configs)
        self._next_ordinal += len(batch.lines)

        self._held_frames.setdefault(batch.arm, []).append(frame)
        self._held_bytes += sum(array.nbytes + _BYTES_AN_ARRAY for array in frame.values())
        allowed_bytes = min(_HELD_BYTES_AN_ARM * len(self._held_frames), _MOST_HELD_BYTES)
        if self._held_bytes > allowed_bytes:
            self.flush()

    def flush(self) -> None:
        for arm, frames in self._held_frames.items():
            path = self._options.folder / f"{new_uid()}.parquet"
            staged = self.arms[arm]
            write_frames(path, frames, repetitive=[field.column for field in staged.all_fields()])
            staged.files.append(StagedFile(path))
        self._held_frames = {}
        self._held_bytes = 0

    def volume_checksums(self) -> dict[int, int]:
        writers = (self._row_volume, self._arm_volume, self._transcript_volume)
        return {writer.volume: writer.checksum for writer in writers}

    def _frame(self, batch: Batch, staged: StagedRecords) -> Frame:
        """Store a batch's texts, note its columns in `staged`, and return what is to go to Parquet."""
        row_names = staged.row_fields.keys() | batch.row_fields.keys()
        arm_names = staged.arm_fields.keys() | batch.arm_fields.keys()
        if len(row_names) + len(arm_names) > MOST_FIELDS:
            raise _too_many_fields(self._place)

        size = len(batch.lines)
        ordinals = range(self._next_ordinal, self._next_ordinal + size)
        frame = _integer_columns("ordinal", ordinals)
        frame |= self._convert_once("line", batch.lines, _integer_columns)
        for name, strings in batch.strings.items():
            frame |= self._add_role(staged, name, strings, _role_columns)
        for name, texts in batch.texts.items():
            frame |= self._add_role(staged, name, texts, self._store_texts)
        if batch.contexts and any(batch.contexts):
            staged.columns.add("context")
            frame |= _store_contexts("context", batch.contexts, self._row_volume)
        if batch.transcripts and any(batch.transcripts):
            staged.columns.add(TRANSCRIPT)
            frame |= _store_contexts(TRANSCRIPT, batch.transcripts, self._transcript_volume)
        frame |= self._add_fields(staged, "row", batch.row_fields, size)
        frame |= self._add_fields(staged, "arm", batch.arm_fields, size)
        return frame

    def _add_fields(self, staged: StagedRecords, owner: Owner, columns: dict[str, Column], size: int) -> Frame:
        frame = {}
        extras: Extras = {}
        for name, column in columns.items():
            field = staged.field_named(owner, name)
            field.decimal_comma = self._decimal_comma
            frame[field.column] = field_strings(column, field, extras, typed=self._typed)
        if extras:
            extras_by_record: list[Json] = [extras.get(index) for index in range(size)]
            frame |= self._add_role(staged, f"{owner}_extras", extras_by_record, self._store_texts)
        return frame

    def _add_role(
        self, staged: StagedRecords, name: str, values: Values, convert: Callable[[str, Values], Frame]
    ) -> Frame:
        columns = self._convert_once(name, values, convert)
        if columns:
            staged.columns.add(name)
        return columns

    def _convert_once(self, name: str, values: Values, convert: Callable[[str, Values], Frame]) -> Frame:
        """Arms side by side share one list of the rows' ids, and one of their texts, which is stored once."""
        last = self._last_converted.get(name)
        if last is None or last.values is not values:
            last = _Converted(values, convert(name, values))
            self._last_converted[name] = last
        return last.columns

    def _store_texts(self, name: str, texts: list[Json]) -> Frame:
        if float in map(type, texts):
            # pandas writes a missing text as NaN, the only value that differs from itself.
            texts = [None if text != text else text for text in texts]
        if _all_missing(texts):
            return {}
        volume = self._arm_volume if name in _TEXTS_OF_THE_ARM else self._row_volume
        columns = _text_columns(name, volume.add(texts))
        if name in self._options.whole_texts:
            whole_texts = [None if text is None else as_text(text).raw for text in texts]
            columns |= _string_columns(f"{name}_whole", whole_texts)
        return columns


def _store_contexts(name: str, contexts: list[Context | None], volume: VolumeWriter) -> Frame:
    stored = [volume.add_context(context) if context else {} for context in contexts]
    columns = {}
    for part in PARTS:
        columns[part] = [location.get(part) for location in stored]
    return _text_columns(name, columns)


def _text_columns(name: str, columns: TextColumns) -> Frame:
    """The columns that say where each text is in its flat file."""
    return {f"{name}_{part}": array_of(columns[part], sql_type) for part, sql_type in PARTS.items()}


def _integer_columns(name: str, integers: Sequence[int]) -> Frame:
    return {name: array_of(integers, "BIGINT")}


def _role_columns(name: str, strings: list[str | None]) -> Frame:
    return {} if _all_missing(strings) else _string_columns(name, strings)


def _string_columns(name: str, strings: list[str | None]) -> Frame:
    try:
        return {name: array_of(strings, "VARCHAR")}
    except UnicodeEncodeError:
        return {name: array_of(list(map(_escape_surrogates, strings)), "VARCHAR")}


def _all_missing(values: Sequence[object]) -> bool:
    return all(value is None for value in values)


def _escape_surrogates(string: str | None) -> str | None:
    if string is None:
        return None
    return string.encode(errors="backslashreplace").decode()


def _too_many_fields(place: str) -> WorkbenchError:
    remedy = Message(
        "If the keys are ids or names of arms, say where the records are with {option}, or make one record a line.",
        option=Option("records"),
    )
    return WorkbenchError(f"the records have more than {MOST_FIELDS:,} different fields", place=place, remedy=remedy)
