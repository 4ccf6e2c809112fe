"""Provisional counts from one pass over the ids and verdicts of large files, to show while they are imported.

Nothing here is stored. Where the import might read the files in another way, there are no counts.
"""

import glob
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from workbench.errors import WorkbenchError
from workbench.importing.indexing.naming import stem
from workbench.importing.options import ImportOptions
from workbench.importing.roles.corpus_file import find_corpus_file
from workbench.importing.roles.field_roles import ArmFields
from workbench.importing.roles.finder import find_roles
from workbench.importing.roles.names import VERDICT_NAMES, first_named, match_name
from workbench.importing.roles.survey import Survey
from workbench.importing.staging.read_sources import survey_of_sample
from workbench.importing.staging.scratch_database import scratch_database
from workbench.model import UNMEASURED_STATUSES
from workbench.readers.sources import Source, Table
from workbench.readers.tables.columnar import ColumnarTable
from workbench.readers.tables.json_lines import JsonLinesTable
from workbench.store.database import Database, literal, quoted
from workbench.words import count

SMALLEST_INPUT = 4_000_000
"""Bytes. Less is imported before anyone could read the counts."""
_MOST_ARMS = 6
_TYPES_OF_IDS: set[type] = {str, int}
_TYPES_OF_VERDICTS: set[type] = {bool, int, float}


@dataclass(frozen=True)
class ArmCount:
    name: str
    rows: int
    measured: int
    total: float
    two_valued: bool


@dataclass(frozen=True)
class PairCount:
    """The first arm against a later one, on the rows that both measured."""

    a: ArmCount
    b: ArmCount
    rows: int
    higher: int
    lower: int


@dataclass(frozen=True)
class FirstCounts:
    arms: list[ArmCount]
    pairs: list[PairCount]

    def lines(self) -> list[str]:
        lines = ["Provisional, until the import has checked every record:"]
        lines += [_pair_line(pair) for pair in self.pairs if pair.rows]
        lines += [_arm_line(arm) for arm in self.arms]
        return lines


def _pair_line(pair: PairCount) -> str:
    up, down = ("gained", "lost") if pair.a.two_valued and pair.b.two_valued else ("higher", "lower")
    changes = f"{pair.higher:,} {up}, {pair.lower:,} {down}"
    return f"{pair.a.name} → {pair.b.name}: {changes}, of {count(pair.rows, 'row')} measured in both"


def _arm_line(arm: ArmCount) -> str:
    if not arm.measured:
        return f"{arm.name}: {count(arm.rows, 'row')}, all unmeasured"
    mean = arm.total / arm.measured
    if arm.two_valued:
        line = f"{arm.name}: {arm.total:,.0f} of {arm.measured:,} ({mean:.1%})"
    else:
        line = f"{arm.name}: mean {mean:.4g} over {count(arm.measured, 'row')}"
    if arm.measured < arm.rows:
        line += f", and {arm.rows - arm.measured:,} unmeasured"
    return line


@dataclass(frozen=True)
class _Arm:
    name: str
    verdict: str
    status: str


@dataclass(frozen=True)
class _File:
    table: Table
    ids: tuple[str, ...]
    arms: list[_Arm]


class _NotPlain(Exception):
    """Only the import can tell what the counts are."""


def first_counts(sources: Sequence[Source], options: ImportOptions, scratch: Path) -> FirstCounts | None:
    if sum(source.size for source in sources) < SMALLEST_INPUT:
        return None
    try:
        files = _plain_files(sources, options)
        with closing(scratch_database(scratch)) as db:
            return _count(db, files)
    # The import meets the same fault, and gives its place and remedy.
    except (_NotPlain, duckdb.Error, WorkbenchError):
        return None


def _plain_files(sources: Sequence[Source], options: ImportOptions) -> list[_File]:
    understood_here = ImportOptions(
        arm=options.arm,
        arms=options.arms,
        config=options.config,
        corpus=options.corpus,
        replace=options.replace,
        id=options.id,
        text=options.text,
        output=options.output,
        reference=options.reference,
        group=options.group,
        verdict=options.verdict,
    )
    tables = [source for source in sources if isinstance(source, Table) and _duckdb_reads(source)]
    if options != understood_here or len(tables) < len(sources):
        raise _NotPlain
    surveys = [survey_of_sample(table) for table in tables]
    corpus_index = find_corpus_file(surveys, options)
    files = []
    for index, (table, survey) in enumerate(zip(tables, surveys, strict=True)):
        if index != corpus_index:
            files.append(_plain_file(table, survey, options))
    names = [arm.name for file in files for arm in file.arms]
    if not names or len(names) > _MOST_ARMS or len(set(names)) < len(names):
        raise _NotPlain
    return files


def _duckdb_reads(table: Table) -> bool:
    # Those that can be split are Parquet, and JSON Lines in UTF-8 that is not compressed.
    return isinstance(table, JsonLinesTable | ColumnarTable) and table.splittable and not table.preset.options


def _plain_file(table: Table, survey: Survey, options: ImportOptions) -> _File:
    roles = find_roles(survey, options)
    if not roles.ids or roles.arm_field or roles.repeat:
        raise _NotPlain
    for name in roles.ids:
        _require_plain(survey, name, _TYPES_OF_IDS)
    arms = [_plain_arm(arm, survey, options) for arm in roles.arms]
    arms = [replace(arm, name=arm.name or options.arm or stem(table.path)) for arm in arms]
    return _File(table, roles.ids, arms)


def _plain_arm(arm: ArmFields, survey: Survey, options: ImportOptions) -> _Arm:
    if arm.name:
        verdict: str | None = arm.name
    elif options.verdict:
        verdict = match_name(options.verdict, survey.fields)
    else:
        verdict = first_named(VERDICT_NAMES, survey.fields)
    if verdict is None:
        raise _NotPlain
    _require_plain(survey, verdict, _TYPES_OF_VERDICTS)
    if arm.status in survey.fields:
        _require_plain(survey, arm.status, {str})
    # In JSON Lines, the first record with a status may lie past the sample.
    return _Arm(arm.name or "", verdict, arm.status)


def _require_plain(survey: Survey, name: str, types: set[type]) -> None:
    field = survey.fields.get(name)
    if field is None or field.parent is not None or not field.types <= types:
        raise _NotPlain


def _count(db: Database, files: list[_File]) -> FirstCounts:
    """In one query, so that the files are read side by side and the ids are gone through once."""
    selects = []
    columns = []
    arms: list[_Arm] = []
    arm_totals = []
    for file_number, file in enumerate(files):
        selects.append(f"SELECT *, true AS in{file_number} FROM ({_ids_and_verdicts_sql(db, file, len(arms))})")
        columns.append(f"count(in{file_number}) AS records{file_number}")
        for arm in file.arms:
            value = f"value{len(arms)}"
            columns.append(f"max({value}) AS {value}")
            arm_totals.append(
                f"row(sum(records{file_number}), count({value}), coalesce(fsum({value}), 0), "
                f"coalesce(bool_and({value} IN (0, 1)), true))"
            )
            arms.append(arm)
    pair_totals = [
        f"row(count(value{number} = value0), count(*) FILTER (value{number} > value0), "
        f"count(*) FILTER (value{number} < value0))"
        for number in range(1, len(arms))
    ]
    faults = ["id IS NULL", *(f"records{number} > 1" for number in range(len(files)))]
    by_id = f"SELECT id, {', '.join(columns)} FROM ({' UNION ALL BY NAME '.join(selects)}) GROUP BY id"
    ids_are_faulty, of_arms, of_pairs = db.row(
        f"SELECT bool_or({' OR '.join(faults)}), [{', '.join(arm_totals)}], [{', '.join(pair_totals)}] FROM ({by_id})"
    )
    if ids_are_faulty is not False:
        raise _NotPlain
    first, *others = [ArmCount(arm.name, *totals) for arm, totals in zip(arms, of_arms, strict=True)]
    pairs = [PairCount(first, other, *totals) for other, totals in zip(others, of_pairs, strict=True)]
    return FirstCounts([first, *others], pairs)


def _ids_and_verdicts_sql(db: Database, file: _File, first_number: int) -> str:
    """Each record's `id`, and `valueN` for each of its arms. The query fails on a verdict that is no number."""
    path = literal(glob.escape(str(file.table.file.absolute())))  # DuckDB takes a path for a pattern.
    types = dict.fromkeys(file.ids, "VARCHAR")
    for arm in file.arms:
        types[arm.verdict] = "DOUBLE"
        types.setdefault(arm.status, "VARCHAR")
    if isinstance(file.table, JsonLinesTable):
        columns = ", ".join(f"{literal(name)}: '{sql_type}'" for name, sql_type in types.items())
        source = (
            f"read_json({path}, columns = {{{columns}}}, format = 'newline_delimited', "
            "compression = 'uncompressed', hive_partitioning = false)"
        )
        present = set(types)
    else:
        source = f"read_parquet({path}, hive_partitioning = false)"
        present = set(db.column(f"DESCRIBE FROM {source}"))
        # DuckDB renames one of two columns whose names differ only in letter case.
        if not present >= {*file.ids, *(arm.verdict for arm in file.arms)}:
            raise _NotPlain

    whole_id = " || '/' || ".join(f"{quoted(name)}::VARCHAR" for name in file.ids)
    # Hashes take far less memory than ids.
    selected = [f"CASE WHEN ({whole_id}) IS NOT NULL THEN hash({whole_id}) END AS id"]
    for number, arm in enumerate(file.arms, first_number):
        value = f"{quoted(arm.verdict)}::DOUBLE"
        is_measured = f"isfinite({value})"
        if arm.status in present:
            word = f"lower(trim({quoted(arm.status)}::VARCHAR, ' \t\r\n'))"
            is_measured += f" AND coalesce({word}, '') NOT IN {tuple(sorted(UNMEASURED_STATUSES))}"
        selected.append(f"CASE WHEN {is_measured} THEN {value} END AS value{number}")
    return f"SELECT {', '.join(selected)} FROM {source}"
