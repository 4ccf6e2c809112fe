"""The SQL that turns chosen rows into a queue's units, in their order, with their strata and copies.

A unit is a row or, in a queue of single outputs, one arm's one repeat for a row.
"""

from dataclasses import replace

from workbench.document.messages import option_message
from workbench.errors import WorkbenchError
from workbench.model import OK
from workbench.query.conditions import Term
from workbench.query.listing import order_sql
from workbench.query.patterns import compile_regex
from workbench.query.row_set import Selected, select
from workbench.query.text_search import Search
from workbench.review.queues.content_digest import result_content_sql, row_content_sql
from workbench.review.queues.options import QueueOptions
from workbench.store.database import listed, literal
from workbench.store.deferred_order import ticket_sql
from workbench.store.frames.joined_frame import Frame, first_of
from workbench.store.frames.output_frame import OutputFrame
from workbench.store.manifest import OUTPUT

MOST_STRATA = 100


class Units:
    """A table of the units, in no order yet. Close it when done.

    Its columns are `key`, `position`, `side`, `repeat`, `listed` (the place in source or sorted order), `stratum`,
    `content` (equal for copies) and `vouched` (equal for those that the user says are copies). `size` counts the
    units, and `contents` their different contents.
    """

    def __init__(self, selected: Selected, options: QueueOptions, only_keys: list[str] | None = None) -> None:
        self.selected = selected
        self.options = options
        self._frame = selected.frame
        self._db = selected.frame.db
        self._on = selected.measure.key if selected.measure else None
        self._only_keys = only_keys
        self._is_held = False
        self.size = 0
        # Digests of the whole content cost more than all the rest, and only rows with the same text can be copies.
        if options.each_output or not self._hold_if_no_text_is_shared():
            self._hold(self._outputs_query() if options.each_output else self._rows_query())
            self.contents = self.count_distinct("content")

    def _hold(self, query: str) -> None:
        if self._only_keys is not None:
            query = f"FROM ({query}) WHERE key IN {listed(self._only_keys, 'VARCHAR')}"
        self.table = self._db.hold(query)
        self._is_held = True
        self.size = self._db.value(f"SELECT count(*) FROM {self.table}")

    def _hold_if_no_text_is_shared(self) -> bool:
        texts = self._frame.shown_texts()
        digest = first_of(texts, "digest")
        columns = f"{self._key_columns(self._frame)}, {self._listed_column()}, {digest} AS text_digest"
        # Rows with no text are told apart by their ids.
        content = "CASE WHEN text_digest IS NULL THEN position::UBIGINT ELSE hash(text_digest) END"
        unit = self._unit_columns(key="id", side="NULL", repeat="NULL", content=content)
        if self._is_the_corpus_itself():
            # It is quicker to read than to copy.
            self.table = f"(SELECT {unit} FROM (SELECT {columns} FROM {self._frame.tables['r']} r))"
            self.size = self._frame.corpus.rows
        else:
            self._hold(f"SELECT {unit} FROM ({self.selected.positions(columns)})")
        self.contents = self.count_distinct("content") if texts else self.size
        if self.contents < self.size:
            self.close()
        return self.contents == self.size

    def _is_the_corpus_itself(self) -> bool:
        """Whether these are all of its rows, and nothing about them comes from an arm."""
        options = self.options
        if options.by or options.sort or options.distinct_by or self._only_keys is not None:
            return False
        if self.selected.only != "all" or any(text != "r.text" for text in self._frame.shown_texts()):
            return False
        return bool(self._db.value(self.selected.positions("count(*)")) == self._frame.corpus.rows)

    def close(self) -> None:
        if self._is_held:
            self._db.drop(self.table)

    def count_distinct(self, column: str) -> int:
        return int(self._db.value(f"SELECT count(*) FROM (SELECT DISTINCT {column} FROM {self.table})"))

    def strata(self) -> list[tuple[str | None, int]]:
        """Each one's value and size."""
        if not self.options.by and self.size:
            return [(None, self.size)]
        strata = self._db.rows(
            f"SELECT stratum::VARCHAR, count(*) FROM {self.table} "
            f"GROUP BY stratum ORDER BY stratum NULLS LAST LIMIT {MOST_STRATA + 1}"
        )
        if len(strata) > MOST_STRATA:
            cause = f"{self.options.by} has more than {MOST_STRATA} values, and each would be a stratum to sample"
            raise WorkbenchError(cause, place=option_message("by"), remedy="Choose a field with fewer values.")
        return [(value, size) for value, size in strata]

    def unmeasured_outputs(self) -> int:
        """How many of the chosen rows' records crashed, timed out or the like, and so have no place among outputs."""
        in_rows = f"position IN ({self.selected.positions()}) OR position IN (SELECT position FROM {self.table})"
        condition = f"status <> '{OK}' AND ({in_rows})"
        total = 0
        for side in range(len(self._frame.arms)):
            total += self._db.value(f"SELECT count(*) FROM {self._frame.records(side)} WHERE {condition}")
        return total

    def others_differ(self) -> int | None:
        """For two arms, how many rows outside these are not known to be the same in both."""
        frame = self._frame
        measure = self.selected.measure
        if len(frame.arms) != 2 or measure is None or self.options.each_output:
            return None
        if self.size == frame.corpus.rows:
            return 0
        same_output = f"{frame.value(0, OUTPUT)} IS NOT DISTINCT FROM {frame.value(1, OUTPUT)}"
        same = f"{measure.outcome(frame, 'same')} AND {same_output}"
        outside = f"r.position NOT IN (SELECT position FROM {self.table})"
        return int(self._db.value(f"SELECT count(*) FROM {frame.source} WHERE NOT ({same}) AND {outside}"))

    def has_any_of(self, keys: set[str]) -> bool:
        query = f"SELECT 1 FROM {self.table} WHERE key IN {listed(list(keys), 'VARCHAR')} LIMIT 1"
        return bool(self._db.rows(query))

    def ordered_query(self, seed: str, *, at_random: bool) -> str:
        """A query with the columns of `store.population.Unit`."""
        order = self._order_within_stratum(seed, at_random)
        source = self.table
        stratum_number = "0"
        if self.options.by:
            # The strata take turns: the first unit of each, then the second of each.
            source = f"(SELECT *, row_number() OVER (PARTITION BY stratum ORDER BY {order}) AS turn FROM {source})"
            order = "turn, stratum NULLS LAST"
            stratum_number = "dense_rank() OVER (ORDER BY stratum NULLS LAST) - 1"
        copy_key = self._copy_key()
        ranked = (
            f"SELECT (row_number() OVER (ORDER BY {order}) - 1)::INTEGER AS rank, key, position, side, repeat, "
            f"({stratum_number})::INTEGER AS stratum, {copy_key or 'NULL'} AS copy_key FROM {source}"
        )
        first_copy = "min(rank) OVER (PARTITION BY copy_key)" if copy_key else "rank"
        return f"SELECT *, {first_copy} AS copy_of FROM ({ranked})"

    def _order_within_stratum(self, seed: str, at_random: bool) -> str:
        ticket = ticket_sql(seed)
        if at_random:
            return ticket
        if self.options.each_output:
            # A row's outputs are shuffled even in source order, or their order would name their arms.
            return f"listed, {ticket}"
        return "listed"

    def _copy_key(self) -> str | None:
        """The column in which copies are equal, if they are to be shown once."""
        if self.options.distinct_by:
            return "vouched"
        if self.options.distinct:
            return "content"
        return None

    def _listed_column(self) -> str:
        if self.options.sort:
            return f"row_number() OVER (ORDER BY {order_sql(self.selected, self.options.sort)}) AS listed"
        return "r.position AS listed"

    def _frame_columns(self, frame: Frame) -> str:
        return f"{self._key_columns(frame)}, row({', '.join(row_content_sql(frame))}) AS row_content"

    def _key_columns(self, frame: Frame) -> str:
        options = self.options
        vouched_field = "NULL"
        if options.distinct_by == "text":
            vouched_field = first_of(frame.shown_texts(), "digest")
        elif options.distinct_by:
            vouched_field = frame.field(options.distinct_by, option_message("distinct-by"))
        stratum = Term.for_grouping(frame, options.by, option_message("by")).sql if options.by else "NULL"
        return f"r.id, r.position, {stratum} AS stratum, {vouched_field} AS vouched_field"

    def _rows_query(self) -> str:
        frame = self._frame
        columns = [self._frame_columns(frame), self._listed_column()]
        contents = ["row_content"]
        joins = []
        for side, arm in enumerate(frame.arms):
            name = f"arm{side}_content"
            contents.append(name)
            if arm.repeats == 1:
                columns.append(f"{result_content_sql(frame, side, f'a{side}', self._on)} AS {name}")
            else:
                repeats = f"list({result_content_sql(frame, side, 't', self._on)} ORDER BY t.rowid)"
                by_row = f"SELECT position, {repeats} AS {name} FROM {frame.records(side)} t GROUP BY position"
                joins.append(f"LEFT JOIN ({by_row}) USING (position)")
        rows = self.selected.positions(", ".join(columns))
        unit = self._unit_columns(key="id", side="NULL", repeat="NULL", content=_digest_sql(*contents))
        return f"SELECT {unit} FROM ({rows}) {' '.join(joins)}"

    def _outputs_query(self) -> str:
        """The filter and the search ask of each output, and whatever else narrows the selection asks of its row."""
        rows = self.selected
        if rows.rows.where or rows.rows.grep:
            rows = select(self._frame, replace(rows.rows, where=None, grep=None, allow_different_inputs=True))
        of_arms = []
        for side, arm in enumerate(self._frame.arms):
            frame = OutputFrame(self._frame, side)
            own_content = result_content_sql(frame, frame.unlettered_side, frame.output, self._on)
            columns = f"{self._frame_columns(frame)}, {frame.output}.repeat, {own_content} AS own_content"
            outputs = f"SELECT {columns} FROM {frame.source} WHERE {self._output_condition(frame, rows)}"
            key = f"id || {literal(f'/{arm.name}/')} || t.repeat"
            content = _digest_sql("row_content", "own_content")
            unit = self._unit_columns(key=key, side=str(side), repeat="t.repeat", content=content)
            of_arms.append(f"SELECT {unit} FROM ({outputs}) t JOIN chosen USING (position)")
        chosen = rows.positions(f"r.position, {self._listed_column()}")
        return f"WITH chosen AS ({chosen}) {' UNION ALL '.join(of_arms)}"

    def _output_condition(self, frame: OutputFrame, rows: Selected) -> str:
        asked = self.selected.rows
        condition = f"{frame.output}.status = '{OK}'"
        if asked.where:
            condition += f" AND {frame.filter(asked.where)}"
        if asked.grep:
            search = Search(compile_regex(asked.grep, "grep"), in_context=asked.in_context)
            condition += f" AND {search.output_condition(frame, f'{condition} AND r.position IN ({rows.positions()})')}"
        return condition

    def _unit_columns(self, *, key: str, side: str, repeat: str, content: str) -> str:
        vouched = "NULL"
        if self.options.distinct_by:
            # Rows that lack the vouched field are nobody's copies.
            vouched = f"row(vouched_field, CASE WHEN vouched_field IS NULL THEN {key} END)"
        return (
            f"{key} AS key, position, {side}::INTEGER AS side, {repeat}::VARCHAR AS repeat, listed, stratum, "
            f"{content} AS content, {vouched} AS vouched"
        )


def _digest_sql(*parts: str) -> str:
    """Content is held as a digest, to keep the table narrow."""
    return f"md5_number(row({', '.join(parts)})::VARCHAR)"
