"""`label()` and `tag()` in a query. Each is asked of the `id` that is in scope, or of the one in `o.label('QUEUE')`."""

from workbench.review.labels.as_data import LabelColumn, label_column
from workbench.settings import reviewer_name
from workbench.store.database import Database, literal
from workbench.store.expressions.compiler import Call, calls_in
from workbench.store.label_functions import LABEL_FUNCTIONS
from workbench.store.store import Store

_TABLE = "texts.answers"
_SIGNATURES = {"label": ("VARCHAR", 1), "tag": ("BOOLEAN", 2)}
"""Each function's type, and how many arguments it needs."""


def with_label_calls(store: Store, db: Database, query: str, reviewer: str | None, *, several_corpora: bool) -> str:
    """The query with a key added to each call, which is then a macro over a table of the answers."""
    calls = list(calls_in(query, LABEL_FUNCTIONS))
    if not calls:
        return query
    _create_macros(db)
    columns: dict[str, LabelColumn] = {}
    corpus_names: dict[str, str] = {}
    for call in reversed(calls):
        name = _name(call)
        if name not in columns:
            catalogue = store.catalogue()
            lineage = catalogue.queue(call.arguments[0]).corpus_lineage
            corpus = next((corpus for corpus in catalogue.corpora if corpus.lineage == lineage), None)
            column = label_column(store, reviewer_name(reviewer), call.name, call.arguments, corpus)
            columns[name] = _of_current_arms(store, column)
            corpus_names[name] = corpus.name if corpus else columns[name].queue.corpus_name
            db.run(f"INSERT INTO {_TABLE} SELECT {literal(name)}, * FROM ({columns[name].select()})")
        scope = f"{call.table}." if call.table else ""
        key = f"{scope}id"
        if columns[name].queue.each_output:
            key += f" || '/' || {scope}arm || '/' || {scope}repeat"
        if several_corpora:
            key = f"CASE WHEN {scope}corpus = {literal(corpus_names[name])} THEN {key} END"
        arguments = ", ".join(map(literal, call.arguments))
        query = f"{query[: call.start]}{call.name}({arguments}, {key}){query[call.end :]}"
    return query


def _name(call: Call) -> str:
    return "\x1f".join([call.name, *call.arguments])


def _create_macros(db: Database) -> None:
    db.run(f"CREATE TABLE {_TABLE} (answer_call VARCHAR, answer_key VARCHAR, answer VARCHAR)")
    for function, (sql_type, needed) in _SIGNATURES.items():
        forms = []
        # The second form names a reviewer.
        for size in (needed, needed + 1):
            arguments = ", ".join(f"argument_{number}" for number in range(size))
            call = f"concat_ws(chr(31), '{function}', {arguments})"
            answer = f"SELECT answer::{sql_type} FROM {_TABLE} WHERE answer_call = {call} AND answer_key = wanted"
            forms.append(f"({arguments}, wanted) AS ({answer})")
        db.run(f"CREATE MACRO {function}{', '.join(forms)}")


def _of_current_arms(store: Store, column: LabelColumn) -> LabelColumn:
    """The views have today's versions of the arms, and an answer about an older one's output is not about theirs."""
    queue = column.queue
    if not queue.each_output:
        return column
    current = {arm.uid: arm.name for arm in store.catalogue().arms}
    values = {}
    for uid, name in zip(queue.arms, queue.arm_names, strict=True):
        for key, value in column.values.items():
            row_and_arm, _, repeat = key.rpartition("/")
            if uid in current and row_and_arm.endswith(f"/{name}"):
                values[f"{row_and_arm.removesuffix(name)}{current[uid]}/{repeat}"] = value
    return LabelColumn(queue, column.sql_type, values)
