"""The end of the journal gives the row that the whole of it gives, for a reader who goes forward."""

import random

import pytest

from workbench.errors import WorkbenchError
from workbench.review.labels.reading import provisional
from workbench.review.labels.reading.session import Session
from workbench.store.journal import tail


def test_the_provisional_row_is_where_the_reader_resumes(wb, monkeypatch):
    monkeypatch.setattr(provisional, "LONG_JOURNAL_BYTES", 0)
    monkeypatch.setattr(tail, "_BLOCK_BYTES", 700)
    wb.arms(a=[True] * 12, b=[False] * 12)
    wb.run("queue", "q", "a", "b")
    chance = random.Random(1)
    reviewer = 'é "x'
    session = Session(wb.store, "q", reviewer)
    colleague = Session(wb.store, "q", "colleague")
    steps = [session.mark_shown, session.skip, lambda: session.label("a-right"), lambda: session.note("a note")]
    while not session.finished:
        guess = provisional.first_session(wb.store, "q", reviewer, recheck=False)
        assert (guess.is_provisional, guess.key) == (True, Session(wb.store, "q", reviewer).key)
        chance.choice(steps)()
        colleague.note("x" * chance.randrange(2000))
    assert not provisional.first_session(wb.store, "q", reviewer, recheck=False).is_provisional

    events = len(wb.store.readings.events)
    guess.mark_shown()
    with pytest.raises(WorkbenchError, match="still being counted"):
        guess.label("a-right")
    assert len(wb.store.readings.events) == events
