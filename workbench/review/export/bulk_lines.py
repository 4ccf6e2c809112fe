"""The lines of `export --all` as JSON, put together from encoded parts.

Each is byte for byte what `json.dumps` makes of the general line. Rows that have more than texts and plain values
take the general way.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

from workbench.model import JsonObject
from workbench.readers.tools.secrets import may_hold_a_key
from workbench.review.export.bulk_rows import EncodedRow, RowEncoder, members_of
from workbench.review.export.files import encode_json
from workbench.review.export.matched_entries import MatchedEntries
from workbench.review.export.plan import Plan, PlannedLine
from workbench.review.export.rows import rows_of
from workbench.review.export.secret_check import SecretCheck
from workbench.review.labels.effective import OpenQueue

_PAGE = 2048
_LINE = b'{%b, %b, "context_digest": %b}\n'


def can_encode_in_bulk(opened: OpenQueue, plan: Plan, matched: MatchedEntries) -> bool:
    has_repeats = any(arm.repeats > 1 for arm in opened.frame.arms)
    return plan.everything and not (opened.queue.each_output or has_repeats or matched.is_used)


def encoded_lines(opened: OpenQueue, plan: Plan, secrets: SecretCheck) -> Iterator[bytes]:
    """With their line endings."""
    lines_by_rank = _lines_with_cells_of_their_own(plan)
    unread_cells = _unread_cells(plan)
    unread_cells_may_hold_key = may_hold_a_key(unread_cells.decode())
    for rank, (members, row_id, context_digest, may_hold_key) in enumerate(_rows(opened)):
        if rank not in lines_by_rank:
            line = _LINE % (members, unread_cells % (rank + 1, row_id), context_digest)
            if may_hold_key or unread_cells_may_hold_key:
                secrets.check_encoded(line)
            yield line
            continue
        for planned in lines_by_rank[rank]:
            cells = members_of(plan.cells(planned))
            line = _LINE % (members, cells.encode(), context_digest)
            if may_hold_key or may_hold_a_key(cells):
                secrets.check_encoded(line)
            yield line


def _lines_with_cells_of_their_own(plan: Plan) -> dict[int, list[PlannedLine]]:
    """By rank, those with an answer or a ruling."""
    lines = defaultdict(list)
    for line in replace(plan, everything=False).lines():
        lines[line.rank].append(line)
    if plan.rulings:
        for rank, group in enumerate(plan.groups):
            if plan.keys[group] in plan.rulings:
                lines.setdefault(rank, [PlannedLine(rank, None, None)])
    return lines


def _unread_cells(plan: Plan) -> bytes:
    """The other lines' cells, with gaps for the rank and the key."""
    cells = plan.cells(PlannedLine(0, None, None)) | {"ruling": None}
    members = {name: members_of({name: value}).replace("%", "%%") for name, value in cells.items()}
    members["rank"] = '"rank": %d'
    members["key"] = '"key": %b'
    return ", ".join(members.values()).encode()


def _rows(opened: OpenQueue) -> Iterator[EncodedRow]:
    """One for each rank."""
    encoder = RowEncoder(opened.frame)
    for ranks, is_plain, *columns in opened.store.db.column_batches(encoder.query(opened.population.table), _PAGE):
        if all(is_plain):
            yield from encoder.encode(columns)
            continue
        others = [PlannedLine(rank, None, None) for rank, plain in zip(ranks, is_plain, strict=True) if not plain]
        other_rows = map(_encode_row, rows_of(opened, others))
        plain_rows = encoder.encode([list(compress(column, is_plain)) for column in columns])
        for plain in is_plain:
            yield next(plain_rows if plain else other_rows)


def _encode_row(row: JsonObject) -> EncodedRow:
    context_digest = encode_json(row.pop("context_digest"))
    members = members_of(row)
    return members.encode(), encode_json(row["id"]).encode(), context_digest.encode(), may_hold_a_key(members)
