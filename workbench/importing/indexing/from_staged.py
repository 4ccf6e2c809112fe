"""Making `TypedRecords` from what was staged."""

import glob
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from workbench.document.messages import Message
from workbench.errors import Notice, WorkbenchError
from workbench.importing.indexing.field_types import FieldType, type_field
from workbench.importing.indexing.naming import name_arms
from workbench.importing.indexing.none_answers import settle_none
from workbench.importing.indexing.pairing.near_miss_arms import join_near_miss_arms
from workbench.importing.indexing.typed_records import TEXTS, TypedRecords
from workbench.importing.indexing.value_spellings import CellCounter
from workbench.importing.indexing.verdicts import join_verdicts, named_verdict
from workbench.importing.options import ImportOptions
from workbench.importing.roles.name_meanings import may_name_the_gold, names_a_prediction, names_a_result
from workbench.importing.roles.names import match_name
from workbench.importing.staging.staged import StagedField, StagedRecords
from workbench.importing.staging.staged_source import SourceArm, StagedSource
from workbench.model import OK, UNMEASURED_STATUSES
from workbench.store.database import Database, literal
from workbench.store.manifest import RUN_FIELDS, VERDICT, Field
from workbench.store.texts import PARTS


def type_records(db: Database, sources: Sequence[StagedSource], options: ImportOptions) -> list[TypedRecords]:
    """The rows of each corpus file, then the records of each arm."""
    # DuckDB would turn each IN into a join, and one for each column of a wide file takes minutes.
    db.run("SET disabled_optimizers = 'in_clause'")
    settle_none(db, sources, options, _staged_files_sql)
    typed = []
    for staged in sources:
        if None in staged.arms:
            typed.append(_combine(db, None, [SourceArm(staged, None)], options))
    arms, near_misses = join_near_miss_arms(db, name_arms(sources, options), _staged_files_sql)
    for name, shares in arms.items():
        records = _combine(db, name, shares, options)
        if name in near_misses:
            records.notices.append(near_misses[name])
        typed.append(records)
    if options.rows:
        # A known format gives arms whatever the options say. Only their rows are kept.
        for records in typed:
            records.arm = None
    return typed


def _combine(db: Database, arm: str | None, shares: Sequence[SourceArm], options: ImportOptions) -> TypedRecords:
    staged = StagedRecords()
    for share in shares:
        staged.merge(share.records)
    sources = list(dict.fromkeys(share.staged_source for share in shares))
    records = TypedRecords(arm, sources, staged, shares[0].info)
    have_ids = ["id" in share.records.columns for share in shares if share.records.count]
    if any(have_ids) and not all(have_ids):
        raise WorkbenchError("only some of these have ids", place=records.place, remedy="Import them as separate arms.")

    source = _staged_files_sql(staged)
    _settle_status_field(db, source, records)
    if arm is not None:
        records.verdict = named_verdict(records, options)
    columns = _role_columns(records, options) + _type_fields(db, source, records, options)
    records.sql = f"(SELECT {', '.join(columns)} FROM {source})"
    if options.verdict is None:
        join_verdicts(records, shares)
    return records


def _staged_files_sql(staged: StagedRecords) -> str:
    if not staged.files:
        return "(SELECT 0 AS ordinal, 0 AS line WHERE false)"
    if len(staged.files) == 1 and staged.files[0].select:
        return f"({staged.files[0].select})"
    selects = []
    for (lines_before, select), files in groupby(staged.files, key=lambda file: (file.lines_before, file.select)):
        if select:
            # Its types need not be those of the other files.
            selects.append(f"SELECT ordinal, line, COLUMNS(* EXCLUDE (ordinal, line))::VARCHAR FROM ({select})")
            continue
        paths = ", ".join(literal(glob.escape(str(file.path))) for file in files)  # DuckDB takes a path for a pattern.
        source = f"read_parquet([{paths}], union_by_name = true, hive_partitioning = false)"
        selects.append(f"SELECT * REPLACE (line + {lines_before} AS line) FROM {source}")
    return f"({' UNION ALL BY NAME '.join(selects)})"


def _settle_status_field(db: Database, source: str, records: TypedRecords) -> None:
    """A status is kept as a field only where it says more than whether the record is measured."""
    arm_fields = records.staged.arm_fields
    name = match_name("status", arm_fields)
    if not name:
        return
    word = f"lower(trim({arm_fields[name].column}))"
    known_statuses = (OK, *UNMEASURED_STATUSES)
    others, passes_and_fails = db.row(
        f"SELECT count(*), count(*) FILTER ({word} IN ('pass', 'passed', 'fail', 'failed')) "
        f"FROM {source} WHERE {word} NOT IN {known_statuses}"
    )
    records.status_is_result = passes_and_fails > 0
    if not others:
        del arm_fields[name]


def _role_columns(records: TypedRecords, options: ImportOptions) -> list[str]:
    columns = ["ordinal", "line"]
    for name in ("place", "id", "repeat", "group", "spans"):
        if records.has(name):
            columns.append(f'"{name}"')
        else:
            columns.append(f'NULL::VARCHAR AS "{name}"')
    status = "status" if records.has("status") else "NULL"
    columns.append(f"coalesce({status}, '{OK}') AS status")
    columns += [
        f"{field.column}::{field.sql_type} AS {field.column}" for field in RUN_FIELDS if records.has(field.column)
    ]
    whole_texts = options.texts_used_in_sql()
    for text in filter(records.has, TEXTS):
        for part, sql_type in PARTS.items():
            columns.append(f"{text}_{part}::{sql_type} AS {text}_{part}")
        if text in whole_texts:
            columns.append(f"{text}_whole")
    return columns


def _type_fields(db: Database, source: str, records: TypedRecords, options: ImportOptions) -> list[str]:
    """Give `records` its fields, and return the SQL for their columns."""
    staged = records.staged
    likely_verdict = _likely_verdict(records)

    counter = CellCounter(db, source, [field.column for field in staged.all_fields()], staged.count)

    @cache
    def find_mark() -> str | None:
        cell_fields = [field for field in staged.all_fields() if "untyped" in field.types and not field.has_prose]
        return counter.decimal_mark(field.column for field in cell_fields)

    columns = []
    for field in staged.all_fields():
        is_verdict: bool | None = False
        if field.owner == "arm":
            is_verdict = None if likely_verdict is None else field.name == likely_verdict
        may_be_score = is_verdict is not False and _may_be_score(field, options, is_verdict=bool(is_verdict))
        field_type = type_field(counter, field, is_verdict=is_verdict, may_be_score=may_be_score, find_mark=find_mark)
        if is_verdict and field_type.ambiguity:
            raise WorkbenchError(f"{field.name} can't be read: {field_type.ambiguity}", place=records.place)
        _pass_on_notice(records, field, field_type.notice)
        columns += _add_field(records, field, field_type)
    return columns


def _may_be_score(field: StagedField, options: ImportOptions, *, is_verdict: bool) -> bool:
    """Whether 1/2 would be a score in it. As the answer to a sum, it stays as it was written."""
    if names_a_result(field.name) and field.name != VERDICT:
        return True
    is_answer = options.gold or names_a_prediction(field.name) or may_name_the_gold(field.name)
    return is_verdict and not is_answer


def _likely_verdict(records: TypedRecords) -> str | None:
    """The verdict, as far as it can be told before the fields have types."""
    if records.verdict:
        return records.verdict
    measures = [name for name, field in records.staged.arm_fields.items() if not field.has_prose]
    return measures[0] if len(measures) == 1 else None


def _pass_on_notice(records: TypedRecords, field: StagedField, notice: Notice | None) -> None:
    if notice is None:
        return
    # Nobody measures a field of the row, so it matters only if its values were changed.
    if field.owner == "arm" or notice.code == "retyped":
        message = Message("{place}: {message}", place=records.place, message=notice.message)
        records.notices.append(Notice(notice.code, message))


def _add_field(records: TypedRecords, staged: StagedField, field_type: FieldType) -> list[str]:
    """Add a field to `records`, and return the SQL for its columns."""
    if staged.owner == "row":
        fields = records.row_fields
        column = f"g{len(fields)}"
    else:
        fields = records.arm_fields
        column = f"f{len(fields)}"
    field = Field(
        staged.name,
        column,
        field_type.kind,
        field_type.sql_type,
        has_reasons=staged.owner == "arm" and field_type.reason_sql is not None,
        has_long=staged.has_long,
        always_measured=staged.name in records.info.always_measured,
    )
    fields.append(field)
    columns = [f"{field_type.value_sql} AS {column}"]
    if field.has_reasons:
        columns.append(f"{field_type.reason_sql} AS {column}_hole")
    return columns
