"""A chunk of a plain file, split by its roles into batches."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from workbench.document.messages import Message, Option
from workbench.importing.roles.columns import Column, flatten, flatten_in_slices, leaves
from workbench.importing.roles.field_roles import ArmFields, Roles
from workbench.importing.roles.score_lists import opened_columns
from workbench.importing.roles.survey import Survey
from workbench.importing.staging import spans
from workbench.importing.staging.batch import Batch
from workbench.importing.staging.staged import UNNAMED
from workbench.model import OK, UNMEASURED_STATUSES, Json, JsonObject
from workbench.readers.sources import Chunk, ColumnChunk, Reject
from workbench.readers.tools.secrets import REDACTED
from workbench.store.manifest import VERDICT


class _BadRows(Exception):
    def __init__(self, causes: dict[int, str], remedy: str) -> None:
        """`causes` says what is wrong with the row at each index."""
        self.causes = causes
        self.remedy = remedy


def batches_of_chunk(chunk: Chunk | ColumnChunk, roles: Roles, survey: Survey, file: str) -> Iterable[Batch]:
    """Rows that can't be used are added to the chunk's rejects, and the fields of all are added to `survey`."""
    if isinstance(chunk, Chunk):
        return _batches_of_rows(chunk, roles, survey, file)
    columns = {name: Column.of(values) for name, values in chunk.columns.items()}
    # Making rows, only to take them apart again, is needed just for objects to open and for rows to leave out.
    if not any(dict in column.types for column in columns.values()):
        survey.add(columns)
        with suppress(_BadRows):
            return list(_Splitter(columns, chunk.lines, roles).batches())
    return _batches_of_rows(chunk.as_rows(), roles, survey, file)


def _batches_of_rows(chunk: Chunk, roles: Roles, survey: Survey, file: str) -> Iterator[Batch]:
    for part, columns in flatten_in_slices(chunk.rows, roles.kept_whole):
        survey.add(columns)
        rows = chunk.rows[part]
        lines = chunk.lines[part]
        # Whole columns are checked at once, so a fault means starting again without the rows that have it.
        while rows:
            try:
                batches = list(_Splitter(columns, lines, roles).batches())
            except _BadRows as bad:
                for index, cause in bad.causes.items():
                    chunk.rejects.append(Reject(file, lines[index], cause, bad.remedy))
                kept = [index for index in range(len(rows)) if index not in bad.causes]
                rows = _pick(rows, kept)
                lines = _pick(lines, kept)
                columns = flatten(rows, roles.kept_whole)
                survey.add(columns)
            else:
                yield from batches
                break


class _Splitter:
    def __init__(self, columns: dict[str, Column], lines: Sequence[int], roles: Roles) -> None:
        self.columns = columns
        self.lines = lines
        self.roles = roles

    def batches(self) -> Iterator[Batch]:
        roles = self.roles
        rows = self._row_batch()
        other_fields = self._fields_with_no_role()
        fields_by_arm = [_pop_arm_fields(other_fields, arm) for arm in roles.arms]
        rows.row_fields = other_fields | self._answer_fields()
        if not roles.arms:
            yield rows
        for arm, arm_fields in zip(roles.arms, fields_by_arm, strict=True):
            batches: Iterable[Batch]
            if roles.arm_field:
                arm_names = self._required_strings(roles.arm_field, "arm", option="arm-field")
                batches = _split_by_arm(self._arm_batch(rows, arm, arm_fields), arm_names)
            else:
                batches = [self._arm_batch(rows, arm, arm_fields)]
            for batch in batches:
                batch.configs = _distinct(batch.configs)
                yield batch

    def _row_batch(self) -> Batch:
        """What all the arms of a record share."""
        roles = self.roles
        batch = Batch(None, self.lines)
        if roles.ids:
            batch.strings["id"] = self._ids()
        if roles.repeat in self.columns:
            batch.strings["repeat"] = self._strings(roles.repeat, "repeat")
        if roles.group in self.columns:
            batch.strings["group"] = self._strings(roles.group, "group")
        if roles.text in self.columns:
            batch.texts["text"] = self.columns[roles.text].values
        if roles.reference in self.columns:
            batch.texts["reference"] = self.columns[roles.reference].values
        return batch

    def _ids(self) -> list[str | None]:
        id_columns = [self._required_strings(name, "id", option="id") for name in self.roles.ids]
        if len(id_columns) == 1:
            return list(id_columns[0])
        return list(map("/".join, zip(*id_columns, strict=True)))

    def _fields_with_no_role(self) -> dict[str, Column]:
        roles = self.roles
        with_role = {*roles.ids, roles.text, roles.reference, roles.gold, roles.group, roles.repeat, roles.arm_field}
        for arm in roles.arms:
            with_role.update((arm.output, arm.spans), arm.config, arm.match_offsets or ())
        fields = leaves(self.columns, {name for name in with_role if name is not None})
        for name in roles.score_lists:
            if name in self.columns:
                for inner_name, column in opened_columns(name, self.columns[name]).items():
                    fields.setdefault(inner_name, column)
        for name in fields.keys() & roles.secrets:
            # An empty value stays, since it shows that no key was set.
            redacted = [REDACTED if value else value for value in fields[name].values]
            fields[name] = Column.of(redacted)
        return fields

    def _answer_fields(self) -> dict[str, Column]:
        """The gold answer and a short reference are fields of the row too, so that one can filter by them."""
        names = [self.roles.gold]
        if self.roles.short_reference:
            names.append(self.roles.reference)
        return {name: self.columns[name] for name in names if name in self.columns}

    def _arm_batch(self, rows: Batch, arm: ArmFields, arm_fields: dict[str, Column]) -> Batch:
        batch = Batch(
            arm.name or UNNAMED,
            self.lines,
            strings=dict(rows.strings),
            texts=dict(rows.texts),
            row_fields=rows.row_fields,
            arm_fields=arm_fields,
        )
        if arm.output in self.columns:
            batch.texts["output"] = self.columns[arm.output].values
        if arm.spans in self.columns or arm.match_offsets:
            batch.strings["spans"] = self._spans(arm)
        statuses = self._statuses(arm)
        if statuses:
            batch.strings["status"] = statuses
        if arm.config:
            batch.configs = self._configs(arm)
        return batch

    def _statuses(self, arm: ArmFields) -> list[str | None] | None:
        statuses: list[str | None] | None = None
        if arm.status in self.columns:
            statuses = list(map(_status, self.columns[arm.status].values))
        # Where arms are side by side, a record may lack one of their objects.
        if arm.name in self.columns and dict in self.columns[arm.name].types:
            statuses = statuses or [OK] * len(self.lines)
            for index, arm_object in enumerate(self.columns[arm.name].values):
                if arm_object is None:
                    statuses[index] = "missing"
        return statuses

    def _configs(self, arm: ArmFields) -> list[JsonObject]:
        """The config that each record states."""
        names = [arm.relative(name) for name in arm.config]
        columns = [self._values(name) for name in arm.config]
        return [_config(names, values) for values in zip(*columns, strict=True)]

    def _spans(self, arm: ArmFields) -> list[str | None]:
        given = self._values(arm.spans)
        if arm.match_offsets:
            start_field, end_field = arm.match_offsets
            given = list(map(_spans_or_match, given, self._values(start_field), self._values(end_field)))
        written: list[str | None] = [None] * len(given)
        faults = {}
        for index, value in enumerate(given):
            if value is None:
                continue
            try:
                written[index] = spans.spans_json(spans.parse_spans(value))
            except ValueError as error:
                faults[index] = str(error)
        if faults:
            raise _BadRows(faults, spans.REMEDY)
        return written

    def _values(self, name: str) -> list[Json]:
        if name in self.columns:
            return self.columns[name].values
        return [None] * len(self.lines)

    def _strings(self, name: str, role: str) -> list[str | None]:
        """The values of a field as they were written, so that the id 1.10 is not the id 1.1."""
        strings = self._values(name)
        types = self.columns[name].types if name in self.columns else set()
        if types == {int}:
            return [None if number is None else str(number) for number in strings]
        if types - {str}:
            strings = list(map(_as_written, strings))
        try:
            "".join(filter(None, strings)).encode()
        except UnicodeEncodeError:
            cause = f"the {role} ({name}) holds half of a surrogate pair"
            causes = {index: cause for index, string in enumerate(strings) if _has_surrogate(string)}
            raise _BadRows(causes, "Make it valid Unicode.") from None
        return strings

    def _required_strings(self, name: str, role: str, *, option: str) -> list[str]:
        strings = self._strings(name, role)
        if not all(strings) and None in strings:  # The first test is the quicker.
            cause = f"the record has no {role} ({name})"
            causes = {index: cause for index, string in enumerate(strings) if string is None}
            remedy = Message("Give every record one, or name another with {option}.", option=Option(option))
            raise _BadRows(causes, remedy)
        return strings  # type: ignore[return-value]  # None was ruled out without a copy.


def _pop_arm_fields(fields: dict[str, Column], arm: ArmFields) -> dict[str, Column]:
    """Remove an arm's own columns from `fields`, and name them as the arm knows them."""
    prefix = "" if arm.name is None else f"{arm.name}."
    arm_fields = {}
    for name in list(fields):
        if name.startswith(prefix):
            arm_fields[name.removeprefix(prefix)] = fields.pop(name)
    if arm.name in fields:
        # An arm that is a plain value, and not an object, is its own verdict.
        column = fields.pop(arm.name)
        if column.types - {dict}:
            arm_fields.setdefault(VERDICT, column)
    return arm_fields


def _split_by_arm(batch: Batch, arm_names: list[str]) -> Iterator[Batch]:
    indexes_by_arm: dict[str, list[int]] = {}
    for index, name in enumerate(arm_names):
        indexes_by_arm.setdefault(name, []).append(index)
    for name, indexes in indexes_by_arm.items():
        yield _subset(batch, name, indexes)


def _subset(batch: Batch, arm: str, indexes: list[int]) -> Batch:
    return Batch(
        arm,
        _pick(batch.lines, indexes),
        strings={name: _pick(values, indexes) for name, values in batch.strings.items()},
        texts={name: _pick(values, indexes) for name, values in batch.texts.items()},
        row_fields=_pick_from_columns(batch.row_fields, indexes),
        arm_fields=_pick_from_columns(batch.arm_fields, indexes),
        configs=_pick(batch.configs, indexes) if batch.configs else [],
    )


def _pick(values: Sequence[Json], indexes: list[int]) -> list[Json]:
    return [values[index] for index in indexes]


def _pick_from_columns(columns: dict[str, Column], indexes: list[int]) -> dict[str, Column]:
    return {name: Column.of(_pick(column.values, indexes)) for name, column in columns.items()}


def _distinct(configs: list[JsonObject]) -> list[JsonObject]:
    by_json = {json.dumps(config, sort_keys=True): config for config in configs if config}
    return list(by_json.values())


def _config(names: list[str], values: Sequence[Json]) -> JsonObject:
    config: JsonObject = {}
    for name, value in zip(names, values, strict=True):
        # In a CSV, a whole config is JSON in one cell.
        if isinstance(value, str) and value.startswith("{"):
            with suppress(ValueError):
                value = json.loads(value)
        if isinstance(value, dict):
            config.update(value)
        elif value is not None:
            config[name] = value
    return config


def _spans_or_match(given_spans: Json, start: Json, end: Json) -> Json:
    if given_spans or (start is None and end is None):
        return given_spans
    return [start, end]


def _as_written(value: Json) -> str | None:
    is_nan = value != value
    if value is None or is_nan:
        return None
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _has_surrogate(string: str | None) -> bool:
    return string is not None and string.encode(errors="ignore").decode() != string


def _status(value: Json) -> str:
    """Any status but those that make a record unmeasured counts as ok."""
    if not isinstance(value, str):
        return OK
    word = value.strip().lower()
    return word if word in UNMEASURED_STATUSES else OK
