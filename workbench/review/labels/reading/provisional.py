"""A session that knows only the end of a long journal, so that a row can be on screen while the rest is read."""

from contextlib import suppress

from workbench.errors import WorkbenchError
from workbench.review.labels.reading.recheck import RecheckSession
from workbench.review.labels.reading.session import Session
from workbench.review.reading_log import ReadingLog
from workbench.store.journal.events import ReadingEvent
from workbench.store.journal.tail import JournalTail, readings_files
from workbench.store.layout import JOURNAL
from workbench.store.store import Store

LONG_JOURNAL_BYTES = 1_000_000
"""About 3,000 events. Fewer are read before anyone would notice."""


class ProvisionalSession(Session):
    """Its row is the likely one, and its counts are wrong. It writes nothing."""

    is_provisional = True

    def mark_shown(self) -> None:
        pass

    def append(self, events: list[ReadingEvent], *, durable: bool = True) -> None:
        raise WorkbenchError("the labels so far are still being counted", remedy="Press the key again.")


def first_session(store: Store, queue: str, reviewer: str, *, recheck: bool) -> Session:
    """The session that `review` opens on, with its row fetched."""
    if recheck:
        return RecheckSession(store, queue, reviewer)
    session = _provisional_session(store, queue, reviewer) or Session(store, queue, reviewer)
    # The reader says why a row can't be read.
    with suppress(WorkbenchError):
        session.row_at(session.index)
    return session


def _provisional_session(store: Store, queue: str, reviewer: str) -> Session | None:
    folder = store.root / JOURNAL
    try:
        if sum(path.stat().st_size for path in readings_files(folder)) < LONG_JOURNAL_BYTES:
            return None
        tail = JournalTail(folder, store.catalogue().queue(queue).uuid, reviewer)
    except OSError:
        return None  # The whole journal's reader reports it.
    session = ProvisionalSession(store, queue, reviewer, ReadingLog(store, tail))
    # Having wrapped round to the start, it would take rows that were labelled long ago for open ones.
    has_wrapped = session.index == 0 and session.log.last_row not in (None, session.key)
    return None if has_wrapped or session.finished else session
