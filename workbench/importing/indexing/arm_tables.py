"""An arm's tables in a new index: its records, and exactly one row for each position of the corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import duckdb
from msgspec.structs import replace

from workbench.document.messages import Message, Option, option_message
from workbench.errors import Notice
from workbench.importing.indexing.corpus_table import CorpusTable
from workbench.importing.indexing.derived_measures import ArmMeasures
from workbench.importing.indexing.typed_records import TypedRecords
from workbench.importing.indexing.verdicts import CORRECT, guess_verdict
from workbench.importing.options import ImportOptions
from workbench.model import OK
from workbench.store.database import Database
from workbench.store.expressions.compiler import bad_expression
from workbench.store.frames.joined_frame import masked, mean_sql
from workbench.store.manifest import OUTPUT, RUN_FIELDS, Field, Repair
from workbench.store.texts import PARTS
from workbench.words import count, some

EXCLUDED = "excluded"
"""The status of a record that the option `unmeasured_where` made unmeasured."""
_MOST_IDS_SHOWN = 5


class ArmCounts(NamedTuple):
    """See `Arm`, which keeps them."""

    rows: int
    outputs: int
    measured_outputs: int
    rows_with_output: int


@dataclass(frozen=True)
class WrittenArm:
    """What an arm's manifest has to say of its tables."""

    fields: list[Field]
    run_fields: list[Field]
    texts: list[str]
    volumes: list[int]
    verdict: str | None
    counts: ArmCounts
    repair: Repair | None
    notices: list[Notice]


def write_arm_tables(
    table: str, records: TypedRecords, corpus: CorpusTable, options: ImportOptions, about_row: set[str]
) -> WrittenArm:
    """`about_row` names the fields that describe the row, and so are not guessed to be the verdict."""
    return _ArmWriter(table, records, corpus, options, about_row).write()


def volumes_in(db: Database, table: str, texts: list[str]) -> list[int]:
    """The flat files that hold these texts of a table."""
    volumes = set()
    for text in texts:
        volumes.update(db.column(f"SELECT DISTINCT {text}_volume FROM {table}"))
    volumes.discard(None)
    return sorted(volumes)


class _ArmWriter:
    def __init__(
        self, table: str, records: TypedRecords, corpus: CorpusTable, options: ImportOptions, about_row: set[str]
    ) -> None:
        self.db = corpus.db
        self.records = records
        self.corpus = corpus
        self.options = options
        self.about_row = about_row
        self.has_repeats = records.repeats > 1
        self.table = table
        # With no repeats, the table of rows is the table of records too.
        self.records_table = f"{table}_records" if self.has_repeats else table
        self.count_rows = "count(DISTINCT position)" if self.has_repeats else "count(*)"
        self.measures = ArmMeasures(records, corpus, self._verdict_among(records.arm_fields))
        self.run_fields = [field for field in RUN_FIELDS if records.has(field.column)]
        self.texts: list[str] = []
        self.notices: list[Notice] = []

    def write(self) -> WrittenArm:
        self._choose_texts()
        self._add_measures()
        self._create_tables()
        repair = self._repair()
        if self.records.has("spans"):
            self._check_spans()
        verdict = self._verdict_among(self.measures.fields)
        if self.options.gold and not self.options.verdict:
            verdict = CORRECT
        return WrittenArm(
            fields=self._with_totals(self.measures.fields, self.records_table),
            run_fields=self._with_totals(self.run_fields, self.records_table),
            texts=self.texts,
            volumes=volumes_in(self.db, self.records_table, self.texts),
            verdict=verdict,
            counts=self._counts(),
            repair=repair,
            notices=self.notices,
        )

    def _verdict_among(self, fields: list[Field]) -> str | None:
        return self.records.verdict or guess_verdict(self.records, fields, self.about_row)

    def _choose_texts(self) -> None:
        if self.records.has(OUTPUT):
            self.texts.append(OUTPUT)
        if self.records.has("arm_extras"):
            self.texts.append("extras")
        # An arm keeps the texts that it was given only where they are not the corpus's.
        different_inputs = self._different_inputs()
        if different_inputs:
            self.texts.append("text")
            self.notices.append(different_inputs)

    def _different_inputs(self) -> Notice | None:
        records = self.records
        if not records.has("text"):
            return None
        if self.corpus.made_from is records and not self.has_repeats:
            return None
        rows, ids = self.db.row(
            f"SELECT count(DISTINCT id), min_by(id, position, {_MOST_IDS_SHOWN}) "
            f"FROM {records.sql} f JOIN {self.corpus.table} r USING (id) WHERE f.text_digest <> r.text_digest"
        )
        if not rows:
            return None
        if_conversation = ""
        if records.sources[0].roles.get("text") == "messages" and not records.has(OUTPUT):
            if_conversation = Message(
                " If it is the conversation that the arm produced, give {option}.", option=Option("output", "messages")
            )
        message = Message(
            "{arm} was given another text than the corpus has for {rows} ({ids}). "
            "If that field is a prompt made from the row, name the row's own text with {option}.{if_conversation}",
            arm=records.arm,
            rows=count(rows, "row"),
            ids=some(dict.fromkeys(ids), _MOST_IDS_SHOWN, rows),
            option=Option("text"),
            if_conversation=if_conversation,
        )
        return Notice("different-inputs", message)

    def _add_measures(self) -> None:
        # With no records, there are no fields for the user's SQL to name.
        if not self.records.staged.count:
            return
        for name, sql in self.options.measures.items():
            self.measures.add_measure(name, sql)
        if self.options.gold:
            self.notices += self.measures.add_correct(self.options.gold)

    def _create_tables(self) -> None:
        select = f"SELECT {', '.join(self._record_columns())}"
        if self.has_repeats:
            source = f"{self.measures.source} ORDER BY r.position, try_cast(f.repeat AS DOUBLE), f.ordinal"
        elif self.records.aligned:
            source = f"{self.corpus.table} r POSITIONAL JOIN {self.records.sql} f"
        else:
            source = f"{self.corpus.table} r LEFT JOIN {self.records.sql} f ON f.id = r.id ORDER BY r.position"
        try:
            self.db.run(f"CREATE TABLE {self.records_table} AS {select} FROM {source}")
            if self.has_repeats:
                self._create_table_of_means()
        except (duckdb.DataError, duckdb.InvalidInputException) as error:
            # Only the user's SQL can fail on a value, and this is the first time that it meets them all.
            raise bad_expression(option_message("measure"), error) from error

    def _record_columns(self) -> list[str]:
        columns = ["r.position", f"{self._status_sql()} AS status", "coalesce(f.repeat, '0') AS repeat"]
        if self.records.has("spans"):
            columns.append("f.spans")
        for part in PARTS:
            sql_by_text = {
                "output": f"f.output_{part}",
                "extras": f"f.arm_extras_{part}",
                "text": f"CASE WHEN f.text_digest <> r.text_digest THEN f.text_{part} END",
            }
            columns += [f"{sql_by_text[text]} AS {text}_{part}" for text in self.texts]
        for field in self.measures.fields:
            value = self.measures.sql_by_name[field.name]
            # The user's SQL may give a value even for a row that the arm lacks. Only such a row has no status.
            columns.append(f"CASE WHEN f.status IS NOT NULL THEN {value} END AS {field.column}")
            if field.has_reasons:
                columns.append(f"f.{field.column}_hole")
        columns += [f"f.{field.column}" for field in self.run_fields]
        return columns

    def _status_sql(self) -> str:
        if not self.options.unmeasured_where:
            return "f.status"
        condition = self.measures.unmeasured_condition(self.options.unmeasured_where)
        return f"CASE WHEN f.status = '{OK}' AND {condition} THEN '{EXCLUDED}' ELSE f.status END"

    def _create_table_of_means(self) -> None:
        """Repeats of a number are averaged. Those of a category or an output are one value only if they agree."""
        columns = [f"CASE WHEN bool_or(status = '{OK}') THEN '{OK}' ELSE min(status) END AS status"]
        for field in self.measures.fields + self.run_fields:
            value = masked("t", field)
            if field.numeric:
                columns.append(f"{mean_sql(value)} AS {field.column}")
            else:
                columns.append(f"string_agg(DISTINCT {value}, ' | ' ORDER BY {value}) AS {field.column}")
            if field.has_reasons:
                columns.append(f"min({field.column}_hole) AS {field.column}_hole")
        if OUTPUT in self.texts:
            digests = f"list_sort(list_distinct(list(output_digest) FILTER (status = '{OK}')))"
            digest_of_all = f"md5({digests}::VARCHAR)::UUID"
            columns.append(f"CASE WHEN len({digests}) > 1 THEN {digest_of_all} ELSE {digests}[1] END AS output_digest")
            columns.append("avg(output_length) AS output_length")
        if "text" in self.texts:
            columns += [f"arg_min(text_{part}, text_offset) AS text_{part}" for part in PARTS]
        means = f"(SELECT position, {', '.join(columns)} FROM {self.records_table} t GROUP BY position)"
        positions = f"(SELECT position FROM {self.corpus.table})"
        self.db.run(
            f"CREATE TABLE {self.table} AS FROM {positions} LEFT JOIN {means} USING (position) ORDER BY position"
        )

    def _with_totals(self, fields: list[Field], source: str) -> list[Field]:
        if not fields:
            return []
        all_totals = self.db.row(f"SELECT {', '.join(map(self._totals_sql, fields))} FROM {source} t")
        return [replace(field, **totals) for field, totals in zip(fields, all_totals, strict=True)]

    def _totals_sql(self, field: Field) -> str:
        """SQL for a struct whose keys are attributes of `Field`."""
        value = masked("t", field)
        # Not with FILTER, whose cost in DuckDB grows with the square of the number of columns.
        rows = f"DISTINCT CASE WHEN {value} IS NOT NULL THEN position END" if self.has_repeats else value
        totals = [f"measured: count({value})", f"measured_rows: count({rows})"]
        if field.numeric:
            total = f"fsum({value}::DOUBLE)"
            totals.append(f"total: CASE WHEN isfinite({total}) THEN {total} END")
            totals.append(f"two_valued: coalesce(bool_and({value}::DOUBLE IN (0, 1)), true)")
        return "{" + ", ".join(totals) + "}"

    def _counts(self) -> ArmCounts:
        is_measured = f"status = '{OK}'"
        has_output = f"{is_measured} AND output_digest IS NOT NULL" if OUTPUT in self.texts else "false"
        counts = self.db.row(
            f"SELECT {self.count_rows}, count(*), count(*) FILTER ({is_measured}), "
            f"{self.count_rows} FILTER ({has_output}) "
            f"FROM {self.records_table} WHERE status IS NOT NULL"
        )
        return ArmCounts(*counts)

    def _repair(self) -> Repair | None:
        """What `unmeasured_where` set aside, and the totals as the file gave them."""
        where = self.options.unmeasured_where
        if not where:
            return None
        because = self.options.because or ""
        outputs = self.db.value(f"SELECT count(*) FROM {self.records_table} WHERE status = '{EXCLUDED}'")
        message = f"{self.records.arm}: {count(outputs, 'output')} made unmeasured, because: {because}"
        self.notices.append(Notice("repaired", message))
        as_given = f"(SELECT * REPLACE (replace(status, '{EXCLUDED}', '{OK}') AS status) FROM {self.records_table})"
        return Repair(where, because, outputs, self._with_totals(self.measures.fields, as_given))

    def _check_spans(self) -> None:
        shape = """'[{"start": "BIGINT", "end": "BIGINT", "in": "VARCHAR"}]'"""
        # A label may hold a lone surrogate, which DuckDB's JSON parser refuses.
        spans = rf"from_json(replace(spans, '\ud', ''), {shape})"
        outside, ids = self.db.row(
            f"SELECT count(*), min_by(id, position, {_MOST_IDS_SHOWN}) "
            f"FROM (SELECT *, unnest({spans}) AS span FROM {self.records_table} WHERE spans IS NOT NULL) t "
            f"JOIN {self.corpus.table} r USING (position) "
            # Those in the context are checked in `context_spans.py`.
            "WHERE span['in'] <> 'context' "
            f"AND (span.start < 0 OR span.start > span['end'] OR span['end'] > {self._spanned_length_sql()})"
        )
        if outside:
            message = (
                f"{self.records.arm} has {count(outside, 'span')} outside the text, which won't be shown (rows "
                f"{some(dict.fromkeys(ids))}). Offsets count code points from 0, end exclusive."
            )
            self.notices.append(Notice("span-outside", message))

    def _spanned_length_sql(self) -> str:
        """SQL for the length of the text that `span` is in. It is null where the corpus has no texts yet."""
        output_length = "coalesce(t.output_length, 0)" if OUTPUT in self.texts else "0"
        own_length = "t.text_length" if "text" in self.texts else "NULL"
        row_length = "r.text_length" if "text" in self.corpus.texts else "NULL"
        return f"CASE span['in'] WHEN 'output' THEN {output_length} ELSE coalesce({own_length}, {row_length}) END"
