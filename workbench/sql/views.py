"""The views that `sql` offers: `rows`, `outputs`, `labels` and `arms`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.model import ABSENT, JsonObject
from workbench.query.configs import is_shipped
from workbench.sql.texts import LazyTexts
from workbench.store.database import Database, literal, quoted
from workbench.store.expressions import conversation_facts
from workbench.store.frames.joined_frame import masked
from workbench.store.manifest import VERDICT, Arm, Corpus, Field, Version
from workbench.store.store import Store

_TEXT = "VARCHAR"
COLUMNS = {
    "rows": {
        "corpus": _TEXT,
        "id": _TEXT,
        "position": "INTEGER",
        "group": _TEXT,
        "text": _TEXT,
        "reference": _TEXT,
        "text_length": "INTEGER",
    },
    "outputs": {
        "corpus": _TEXT,
        "arm": _TEXT,
        "id": _TEXT,
        "repeat": _TEXT,
        "status": _TEXT,
        "verdict": "DOUBLE",
        "output": _TEXT,
        "output_length": "INTEGER",
        "spans": _TEXT,
    },
    "labels": {
        "queue": _TEXT,
        "corpus": _TEXT,
        "id": _TEXT,
        "reviewer": _TEXT,
        "label": _TEXT,
        "labelled_by": _TEXT,
        "state": _TEXT,
        "note": _TEXT,
        "labelled_at": "TIMESTAMP",
        "seconds": "DOUBLE",
        "seen": "DOUBLE",
        "tags": "VARCHAR[]",
        "first_given_as": "VARCHAR[]",
    },
    "arms": {"corpus": _TEXT, "arm": _TEXT, "verdict": _TEXT, "config": "JSON", "shipped": "BOOLEAN"},
}
"""Each view's own columns. `rows` and `outputs` go on with a column for each field."""


class _Column(NamedTuple):
    sql: str
    type: str


@dataclass
class _Part:
    """One corpus's or one arm's share of a view."""

    source: str
    """Its table `t`, with those that stand beside it row for row."""
    corpus_rows: str | None = None
    """The table `r`, for an arm whose rows may have several records or none."""
    condition: str = "true"
    columns: dict[str, _Column] = field(default_factory=dict)
    joins: list[str] = field(default_factory=list)

    def select(self, types: dict[str, str]) -> str:
        """With every column of the view, and NULL in those that this part lacks."""
        columns = []
        for name, sql_type in types.items():
            sql = self.columns[name].sql if name in self.columns else "NULL"
            columns.append(f"({sql})::{sql_type} AS {quoted(name)}")
        source = self.source
        if self.corpus_rows:
            source += f" RIGHT JOIN {self.corpus_rows} r ON t.position = r.position"
        return f"SELECT {', '.join(columns)} FROM {source} {' '.join(self.joins)} WHERE {self.condition}"


class Views:
    """Makes the views in a database of their own. `mixed` names the columns that had to become text."""

    def __init__(self, store: Store, db: Database, corpora: Sequence[Corpus], query: str) -> None:
        self.store = store
        self.db = db
        self.corpora = corpora
        self.catalogue = store.catalogue()
        self.arms = [arm for corpus in corpora for arm in self.catalogue.arms_of(corpus)]
        self.mixed: set[str] = set()
        # These take reading every output, so `outputs` has only those that the query names.
        words = set(re.findall(r"\w+", query.lower()))
        self._conversation_columns = [name for name in conversation_facts.COLUMNS if name in words]
        db.run("CREATE SCHEMA texts")
        self.texts = LazyTexts(store, db)

    def create(self, view: str) -> None:
        if view == "rows":
            names = _column_names(view, self.corpora, "field")
            self._union(view, [self._rows_of(corpus, names) for corpus in self.corpora])
        elif view == "outputs":
            names = _column_names(view, self.arms, "value")
            self._union(view, [self._outputs_of(arm, names) for arm in self.arms])
        elif view == "labels":
            self._table(view, self._labels())
        else:
            self._table(view, self._arms())

    def _rows_of(self, corpus: Corpus, names: dict[str, str]) -> _Part:
        table = self.store.table(corpus, self.db)
        part = _Part(f"{table} t")
        own = {"corpus": literal(corpus.name), "id": "t.id", "position": "t.position"}
        if corpus.grouped:
            own["group"] = 't."group"'
        if "text" in corpus.texts:
            own["text"] = self._text(part, table, "text")
            own["text_length"] = "t.text_length"
        if "reference" in corpus.texts:
            own["reference"] = self._text(part, table, "reference")
        for name, sql in own.items():
            part.columns[name] = _Column(sql, COLUMNS["rows"][name])
        for row_field in corpus.fields:
            part.columns[names[row_field.name]] = self._field(part, table, row_field, f"t.{row_field.column}")
        return part

    def _outputs_of(self, arm: Arm, names: dict[str, str]) -> _Part:
        corpus = self.catalogue.corpus_of(arm)
        rows = self.store.table(corpus, self.db)
        table = self.store.table(arm, self.db)
        if arm.repeats > 1:
            table += "_records"
            part = _Part(f"{table} t", corpus_rows=rows)
        else:
            part = _Part(f"{rows} r POSITIONAL JOIN {table} t")
        if arm.apart:
            part.condition = "t.status IS NOT NULL"
        own = {
            "corpus": literal(corpus.name),
            "arm": literal(arm.name),
            "id": "r.id",
            "repeat": "CASE WHEN t.status IS NOT NULL THEN t.repeat END",
            "status": f"coalesce(t.status, '{ABSENT}')",
        }
        if arm.has_spans:
            own["spans"] = "t.spans"
        if "output" in arm.texts:
            own["output"] = self._text(part, table, "output")
            own["output_length"] = "t.output_length"
        for name, sql in own.items():
            part.columns[name] = _Column(sql, COLUMNS["outputs"][name])
        self._add_values(part, table, arm, names)
        self._add_conversation_facts(part, table, arm)
        return part

    def _add_conversation_facts(self, part: _Part, table: str, arm: Arm) -> None:
        """A real field of the same name wins."""
        wanted = [name for name in self._conversation_columns if not arm.field(name)]
        if not wanted:
            return
        has_outputs = "output" in arm.texts
        outputs = conversation_facts.stored_outputs(self.store, self.db, table) if has_outputs else []
        facts = conversation_facts.by_digest(self.db, outputs)
        digest = "t.output_digest" if has_outputs else "NULL"
        part.joins.append(f"LEFT JOIN {facts} facts ON facts.digest = {digest}")
        for name in wanted:
            part.columns[name] = _Column(f"facts.{name}", conversation_facts.COLUMNS[name])

    def _add_values(self, part: _Part, table: str, arm: Arm, names: dict[str, str]) -> None:
        for arm_field in arm.fields:
            measured = masked("t", arm_field)
            # An unmeasured output's numbers are hidden. Its words stay, since they may say what went wrong.
            value = measured if arm_field.numeric else f"t.{arm_field.column}"
            column = self._field(part, table, arm_field, value)
            is_verdict = arm_field.name == arm.verdict
            if is_verdict:
                verdict = f"CASE WHEN {measured} IS NOT NULL THEN {column.sql} END"
                part.columns[VERDICT] = _Column(verdict, "DOUBLE" if arm_field.numeric else _TEXT)
            if not (is_verdict and arm_field.name == VERDICT):
                part.columns[names[arm_field.name]] = column

    def _field(self, part: _Part, table: str, stored: Field, value: str) -> _Column:
        if stored.has_long:
            long_value = self._text(part, table, "extras", stored.name)
            return _Column(f"coalesce({long_value}, {value}::VARCHAR)", _TEXT)
        return _Column(value, stored.sql_type)

    def _text(self, part: _Part, table: str, text: str, long_field: str | None = None) -> str:
        value, join = self.texts.column(table, text, long_field)
        part.source += f" {join}"
        return value

    def _union(self, view: str, parts: list[_Part]) -> None:
        types_in_parts: dict[str, set[str]] = {}
        for part in parts:
            for name, column in part.columns.items():
                types_in_parts.setdefault(name, set()).add(column.type)
        types = dict(COLUMNS[view])
        for name, found in types_in_parts.items():
            types[name] = _common_type(found)
            if len(found) > 1 and types[name] == _TEXT:
                self.mixed.add(name)
        # An empty store still has the view, with no rows.
        selects = [part.select(types) for part in parts or [_Part("range(0)")]]
        self.db.run(f"CREATE VIEW {quoted(view)} AS {' UNION ALL '.join(selects)}")

    def _table(self, view: str, records: list[JsonObject]) -> None:
        columns = COLUMNS[view]
        kept = [{name: record[name] for name in columns} for record in records]
        data = literal(self.texts.storable(json.dumps(kept, ensure_ascii=False)))
        shape = literal(json.dumps([columns]))
        self.db.run(
            f"CREATE TABLE {view} AS SELECT line.* FROM (SELECT unnest(from_json_strict({data}, {shape})) AS line)"
        )

    def _labels(self) -> list[JsonObject]:
        from workbench.review.labels.history import label_history

        names = {corpus.lineage: corpus.name for corpus in self.corpora}
        everything = len(self.corpora) == len(self.catalogue.corpora)
        queues = [queue for queue in self.catalogue.all_queues if everything or queue.corpus_lineage in names]
        # A corpus may have been renamed since the queue was made, and must still join with `rows`.
        renamed = {queue.corpus_name: names[queue.corpus_lineage] for queue in queues if queue.corpus_lineage in names}
        history = label_history(self.store, queues)
        return [label | {"corpus": renamed.get(label["corpus"], label["corpus"])} for label in history]

    def _arms(self) -> list[JsonObject]:
        return [
            {
                "corpus": self.catalogue.corpus_of(arm).name,
                "arm": arm.name,
                "verdict": arm.verdict,
                "config": arm.config,
                "shipped": is_shipped(self.catalogue, arm),
            }
            for arm in self.arms
        ]


def _column_names(view: str, versions: Sequence[Version], prefix: str) -> dict[str, str]:
    """A column for each field's name. SQL ignores letter case, so a name that is taken gets a prefix."""
    names: dict[str, str] = {}
    taken = set(COLUMNS[view])
    for version in versions:
        for name in (stored.name for stored in version.fields):
            if name in names:
                continue
            column = name
            while not column or column.lower() in taken:
                column = f"{prefix}.{column}"
            names[name] = column
            taken.add(column.lower())
    return names


def _common_type(types: set[str]) -> str:
    if len(types) == 1:
        return next(iter(types))
    return "DOUBLE" if types <= {"BOOLEAN", "BIGINT", "DOUBLE"} else _TEXT
