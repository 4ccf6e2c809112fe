"""Records that share an id: refused, dropped or taken as repeats."""

from workbench.document.messages import Message, Option
from workbench.errors import Notice, WorkbenchError
from workbench.importing.indexing.typed_records import TypedRecords
from workbench.store.database import Database
from workbench.words import count, some

_MOST_IDS_SHOWN = 3
_MOST_PLACES_SHOWN = 4


def settle_duplicates(db: Database, records: TypedRecords, policy: str | None) -> None:
    """Leave one record for each id and repeat, and find how many repeats a row has at most."""
    if records.paired:
        return
    key = "id, coalesce(repeat, '0')" if records.has("repeat") else "id"
    surplus = _count_surplus(db, records, key)
    if surplus:
        # A corpus has no repeats.
        if policy is None or (policy == "repeats" and records.arm is None):
            raise _refusal(db, records, key)
        if policy == "repeats":
            _number_as_repeats(records)
        else:
            _keep_one(records, key, policy, surplus)
        records.in_order = False
    if records.has("repeat"):
        records.repeats = db.value(f"SELECT max(times) FROM (SELECT count(*) AS times FROM {records.sql} GROUP BY id)")


def _count_surplus(db: Database, records: TypedRecords, key: str) -> int:
    # Hashes take far less memory than ids. Only if two are equal do the ids have to be compared.
    hashes = db.value(f"SELECT count(*) FROM (SELECT DISTINCT hash({key}) FROM {records.sql})")
    if hashes == records.staged.count:
        return 0
    return int(db.value(f"SELECT count(*) - count(DISTINCT ({key})) FROM {records.sql}"))


def _number_as_repeats(records: TypedRecords) -> None:
    number = "row_number() OVER (PARTITION BY id ORDER BY ordinal) - 1"
    records.sql = f"(SELECT * REPLACE (({number})::VARCHAR AS repeat) FROM {records.sql})"
    records.staged.columns.add("repeat")


def _keep_one(records: TypedRecords, key: str, policy: str, surplus: int) -> None:
    order = "ordinal" if policy == "first" else "ordinal DESC"
    records.sql = f"(FROM {records.sql} QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY {order}) = 1)"
    message = f"{records.place}: {count(surplus, 'record')} left out, keeping the {policy} of each id."
    records.notices.append(Notice("duplicates-dropped", message))


def _refusal(db: Database, records: TypedRecords, key: str) -> WorkbenchError:
    duplicated = db.rows(
        f"SELECT id, count(*), min(row(ordinal, line, place), {_MOST_PLACES_SHOWN}), count(*) OVER () "
        f"FROM {records.sql} GROUP BY {key} HAVING count(*) > 1 ORDER BY min(ordinal) LIMIT {_MOST_IDS_SHOWN}"
    )
    examples = []
    for row_id, times, first_records, _ in duplicated:
        places = [records.place_of_record(ordinal, line, place) for ordinal, line, place in first_records]
        examples.append(f"{row_id!r} ({some(places, _MOST_PLACES_SHOWN, times)})")
    id_count = duplicated[0][-1]
    verb = "is" if id_count == 1 else "are"
    cause = f"{count(id_count, 'id')} {verb} there more than once: {some(examples, _MOST_IDS_SHOWN, id_count)}"
    return WorkbenchError(cause, place=records.place, remedy=_remedy(records), code="duplicate-ids")


def _remedy(records: TypedRecords) -> Message:
    or_repeats = ""
    if records.arm is not None:
        or_repeats = Message(
            " If they are repeated runs, give {repeats} (or {repeat}).",
            repeats=Option("duplicates", "repeats"),
            repeat=Option("repeat", "FIELD"),
        )
    return Message(
        "If another field tells them apart, add it with {id}, or with {arm_field} if it names the arm.{or_repeats} "
        "If they are only copies, {first} or {last} leaves out all but one.",
        first=Option("duplicates", "first"),
        last=Option("duplicates", "last"),
        or_repeats=or_repeats,
        id=Option("id"),
        arm_field=Option("arm-field"),
    )
