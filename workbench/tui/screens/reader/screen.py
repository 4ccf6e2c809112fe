"""The reader: one row at a time, one key a label."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult

from workbench.errors import WorkbenchError
from workbench.review.labels.reading.recheck import RecheckSession
from workbench.review.labels.reading.session import Session
from workbench.review.labels.reading.session_values import Item, JudgeSaid
from workbench.review.marks import Mark
from workbench.review.questions import UNSURE
from workbench.tui.base import links
from workbench.tui.base.actions import SECTIONS, Action
from workbench.tui.base.category_prompts import ask_to_remove, ask_to_rename
from workbench.tui.base.row_view_screen import RowViewScreen
from workbench.tui.base.wording import error_text, message_text
from workbench.tui.screens.reader import status, summary
from workbench.tui.screens.reader.marks import RowMarks
from workbench.tui.screens.reader.prompts import ask_to_save, number_of_rows
from workbench.tui.text.lines import Line
from workbench.tui.text.wrap import wrap_message
from workbench.tui.widgets.line_widgets import Bar
from workbench.tui.widgets.row.options import queue_view_options
from workbench.words import count

_QUEUE_ACTIONS = {action.name for action in SECTIONS["Label"] + SECTIONS["Move"]} - {"go_on"}
_SECONDS_BEFORE_PREFETCH = 0.03
# Where Enter also records a row, it answers NOT SAVED only after this long with no key.
_SECONDS_TO_NOTICE_FAILURE = 0.6


class _Attention(NamedTuple):
    """The time spent on a row, and the share of it that was on screen. It is stored with the label."""

    seconds: float = 0.0
    share_seen: float = 0.0


class ReaderScreen(RowViewScreen):
    """A key labels only a row that has been painted, and "saved" appears only once the label is on disk."""

    SECTIONS: ClassVar[tuple[str, ...]] = ("Label", "Move", *RowViewScreen.SECTIONS)

    def __init__(self, session: Session, *, attention: tuple[float, float] | None = None, stay: bool = False) -> None:
        """`stay` opens on the session's row even if the queue is done. `attention` is what that row has had so far."""
        super().__init__()
        self.session = session
        self._view_options = queue_view_options(session)
        self._header = Bar(self._header_lines, id="header")
        self._progress = session.progress()
        self._at_end = session.finished and not stay
        self._save_failure: str | None = None
        self._last_dropped_at = 0.0
        self._keys = session.keys
        self._has_left_for_list = False
        self._marks = RowMarks(session, self.view)
        # The row on screen. The session's index moves on before this one does.
        self._index = session.index
        self._item: Item | None = None
        self._row_facts: Line = []
        self._judge_said: JudgeSaid | None = None
        self._judged_row = ""
        self._painted_at: float | None = None
        self._earlier_visits: dict[int, _Attention] = {}
        if attention:
            self._earlier_visits[session.index] = _Attention(*attention)

    def compose(self) -> ComposeResult:
        yield self._header
        yield self.view
        yield self.footer

    def on_mount(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self._show(end=self._at_end)
        damage = self.session.store.damage()
        if damage:
            self.say(message_text(damage[0].message), "warning")
        self.redraw()

    @property
    def is_loading(self) -> bool:
        return self.session.is_provisional

    def finish_loading(self) -> None:
        provisional = self.session
        self.session = Session(provisional.store, provisional.queue, provisional.reviewer)
        self._marks = RowMarks(self.session, self.view)
        self._at_end = self.session.finished
        if self._at_end or self.session.index != provisional.index:
            self.workbench.discard_typed_ahead()
            self.say(f"Row {provisional.index + 1:,} was not the next to read. Keys typed were dropped.", "warning")
        self._begin()

    def on_screen_resume(self) -> None:
        """The list of notes may have tagged rows, or changed the tags."""
        if self._has_left_for_list:
            self._has_left_for_list = False
            self.call_later(self.attempt, self._take_in_changes)

    def _take_in_changes(self) -> None:
        self.session.reload()
        self._show(end=self._at_end and self.session.finished)

    # Showing

    def _show(self, *, end: bool = False, after_saving: bool = False) -> None:
        """Show the session's row, or else the page at the end of the queue."""
        judged = self._index if after_saving else self.session.index
        self._judge_said = self.session.judge_said(judged) if after_saving or not end else None
        self._judged_row = "On this row" if judged == self.session.index and not end else f"On row {judged + 1:,}"
        if self._painted_at is not None:
            self._earlier_visits[self._index] = self._attention()
        self._index = self.session.index
        self._item = None
        self._marks.marks = []
        self._painted_at = None
        self._at_end = end
        self._progress = self.session.progress()
        if end:
            self.view.show_text("Done", summary.end_page(self.session, self._progress, self.key_of))
            return
        try:
            self._item = self.session.item()
        except WorkbenchError as error:
            self.view.show_text("This row can't be read", error_text(error))
            return
        self.view.show(self._item.row, replace(self._view_options, measure=self._item.measures))
        self._marks.load()

    def _header_lines(self, width: int) -> list[Line]:
        return [status.header(self.session, width, at_end=self._at_end)]

    def redraw(self) -> None:
        self._keys = self.session.keys
        self._marks.paint()
        self._row_facts = status.row_facts(self.session, self._item, self._marks.marks) if self._item else []
        self._header.redraw()
        super().redraw()

    def displayed(self) -> None:
        is_first_paint = self._item and self.view.painted and self._painted_at is None
        if not is_first_paint:
            return
        self._painted_at = time.monotonic()
        try:
            self.session.mark_shown()
        except WorkbenchError as error:
            self.call_later(self.say, f"Nothing can be saved: {error_text(error)}", "warning")
        self.set_timer(_SECONDS_BEFORE_PREFETCH, self._prefetch)

    def settled(self) -> bool:
        return self.view.is_settled

    def _prefetch(self) -> None:
        """Read the next row ahead, unless the timer is an earlier row's: then keys are coming, and go first."""
        if self._painted_at is None:
            return
        if time.monotonic() - self._painted_at < _SECONDS_BEFORE_PREFETCH / 2:
            return
        # A row that can't be read is reported when its turn comes.
        with suppress(WorkbenchError):
            self.session.prefetch()

    def _attention(self) -> _Attention:
        """The current row's, earlier visits included."""
        earlier = self._earlier_visits.get(self._index, _Attention())
        if self._painted_at is None or self.view.content is None:
            return earlier
        seconds = earlier.seconds + time.monotonic() - self._painted_at
        share_seen = max(earlier.share_seen, self.view.content.seen())
        return _Attention(seconds, share_seen)

    # The footer and help

    def status(self, width: int) -> list[Line]:
        progress = status.progress_line(self.session, self._progress, width)
        if self._save_failure:
            alarm: Line = [
                (" NOT SAVED ", "alarm"),
                (" Keys typed since were dropped. ", ""),
                (self.key_of("go_on"), "key"),
                (" goes on with this row.", ""),
            ]
            return [alarm, *wrap_message(self._save_failure, "bad", width), progress]
        judge = status.judge_lines(self._judge_said, self._judged_row, width)
        return [*self._question_lines(self._row_facts, width), *judge, progress]

    def above_prompt(self, width: int) -> list[Line]:
        return self._question_lines([], width)

    def _question_lines(self, row_facts: Line, width: int) -> list[Line]:
        question = self.session.queue.question if self._item else ""
        return status.question_lines(question, row_facts, self.message, width)

    def adapt_action(self, action: Action) -> Action | None:
        name = action.name
        if name.startswith("label_"):
            label = self._keys.get(int(name.removeprefix("label_")))
            if label is None:
                return None
            action = replace(action, description=f"Label as {label}", hint=label)

        if name == "grow" and not self.session.can_grow:
            return None
        if name == "tag" and not self.session.queue.takes_tags:
            return None
        if name == "go_on" and not self._save_failure:
            if not self._enter_records or self._at_end:
                return None
            hint = "record" if self.session.queue.takes_tags else "keep"
            return replace(action, description="Record the row as it stands, and go on", hint=hint)
        if name == "recheck" and self.session.is_recheck:
            action = replace(action, description="Leave the recheck, for the whole queue")
        if name == "back" and self.is_first_screen:
            return replace(action, description="Quit; everything is saved already", hint="quit")
        if self._at_end and name == "report":
            return replace(action, hint="report")
        if self._at_end and name in _QUEUE_ACTIONS and name != "undo":
            return replace(action, hint="")
        return super().adapt_action(action)

    def required_hints(self) -> set[str]:
        label_actions = {f"label_{number}" for number in range(1, 10)}
        return label_actions | {"unsure", "skip", "go_on"}

    def help_notes(self) -> str:
        return summary.queue_notes(self.session, self._progress)

    # Writing

    async def perform(self, name: str) -> None:
        if self._save_failure and (name in _QUEUE_ACTIONS or (name == "go_on" and self._is_typed_ahead())):
            self._last_dropped_at = time.monotonic()
            return
        await super().perform(name)

    @property
    def _enter_records(self) -> bool:
        return self.session.is_recheck

    def _is_typed_ahead(self) -> bool:
        """An Enter that comes hard on the keys before it was meant to record the row, not to answer the alarm."""
        return self._enter_records and time.monotonic() - self._last_dropped_at < _SECONDS_TO_NOTICE_FAILURE

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """After a failed write, keys on their way were meant for the next rows. None counts until the user says so."""
        try:
            yield
        except WorkbenchError as error:
            self._save_failure = error_text(error)
            self._last_dropped_at = time.monotonic()
            self.workbench.discard_typed_ahead()

    def action_go_on(self) -> None:
        if self._save_failure:
            self._save_failure = None
        elif self._enter_records:
            self._record_as_it_stands()

    def _record_as_it_stands(self) -> None:
        self._decide(self.session.row_status().label)

    def _require_row(self) -> None:
        if self._at_end:
            back = self.key_of("previous_row")
            raise WorkbenchError(f"The queue is done, so that key did nothing. Press {back} to go back to a row.")
        if self._painted_at is None:
            raise WorkbenchError("This row has not been on screen, so that key did nothing.")

    def _decide(self, label: str | None) -> None:
        """Save a label or, with None, a skip, and show the next row."""
        self._require_row()
        save = self.session.skip if label is None else partial(self.session.label, label)
        self._save_and_go_on(save, label or "skipped")

    def _save_and_go_on(self, save: Callable[[float, float], None], answer: str) -> None:
        attention = self._attention()
        # An answer changed in a finished queue has no next row to go on to.
        was_finished = self.session.finished
        with self._saving():
            save(attention.seconds, attention.share_seen)
            self.message = (f"saved: {answer}", "good")
            self._show(end=self.session.finished and not was_finished, after_saving=True)

    def action_label(self, number: int) -> None:
        if number not in self._keys:
            raise WorkbenchError(f"There is no label {number}. Press {self.key_of('add_label')} to add one.")
        self._decide(self._keys[number])

    def action_tag(self) -> None:
        # A prompt, or the letters of the name would be taken for keys.
        self.action_add_label()

    def action_unsure(self) -> None:
        self._decide(UNSURE)

    def action_skip(self) -> None:
        self._decide(None)

    def action_undo(self) -> None:
        self._step_history(self.session.undo, "undone", "undo")

    def action_redo(self) -> None:
        self._step_history(self.session.redo, "redone", "redo")

    def _step_history(self, step: Callable[[], bool], done: str, verb: str) -> None:
        with self._saving():
            if step():
                self.message = (f"saved: {done}", "good")
                self._show()
            else:
                self.say(f"Nothing to {verb}.", "warning")

    def action_note(self) -> None:
        before = self.session.row_status().note or ""

        def save(note: str) -> None:
            if note != before:
                self.session.note(note)
                self.say("saved: note" if note else "saved: note removed", "good")

        if self._at_end:
            # Refusing would turn the words of a note that was typed ahead into keys.
            self._show()
        ask_to_save(self, "Note:", save, before, "save")

    def action_add_label(self) -> None:
        def save(typed: str) -> None:
            name = typed.strip()
            if not name:
                return
            self.session.add_label(name)
            digit = next(digit for digit, label in self.session.question.keys.items() if label == name)
            key = self.key_of(f"label_{digit}")
            self.say(f"saved: {name} is on key {key}. Rows labelled so far are unsure for it.", "good")
            self._show(end=self._at_end)

        ask_to_save(self, "New label:", save, "", "add it; with nothing, close")

    def action_rename_label(self) -> None:
        ask_to_rename(self, self.session, self._take_in_changes)

    def action_remove_label(self) -> None:
        ask_to_remove(self, self.session, self._take_in_changes)

    def action_recheck(self) -> None:
        session = self.session
        kind = Session if session.is_recheck else RecheckSession
        self.switch_to(links.ReaderLink(kind(session.store, session.queue, session.reviewer)))

    def action_notes(self) -> None:
        self._has_left_for_list = True
        self.open_link(links.LabelsLink(self.session.queue))

    def action_mark(self) -> None:
        self._require_row()
        self._save_marks(self._marks.with_cursor_toggled())

    def action_mark_down(self, direction: int = 1) -> None:
        self._require_row()
        self._save_marks(self._marks.with_last_moved(direction, self.key_of("mark")))

    def action_mark_up(self) -> None:
        self.action_mark_down(-1)

    def action_unmark(self) -> None:
        self._require_row()
        self._save_marks([])

    def _save_marks(self, marks: list[Mark]) -> None:
        is_removal = len(marks) < max(len(self._marks.marks), 1)
        with self._saving():
            self._marks.save(marks)
            moving = f"{self.key_of('mark_down')} {self.key_of('mark_up')}"
            self.message = ("saved: unmarked" if is_removal else f"saved: mark ({moving} move it)", "good")

    def action_grow(self) -> None:
        def save(typed: str) -> None:
            if not typed.strip() or not self.session.can_grow:
                return
            self.session.grow(number_of_rows(typed))
            self.say(f"saved: the sample is now {count(self.session.size, 'row')}", "good")
            self._show(end=self.session.finished)

        if not self.session.can_grow:
            # The prompt opens all the same, or the digits that follow would label rows.
            self.say("Every row of this queue is on offer already.", "warning")
        ask_to_save(self, "How many more rows?", save, "", "add them; with nothing, close")

    def action_report(self) -> None:
        self.open_link(links.QueueLink(self.session.queue, from_reader=True))

    # Moving

    def action_next_row(self) -> None:
        if not self._at_end and self.session.move(1):
            self._show()
        elif self.session.finished:
            self._show(end=True)
        else:
            self.say(f"This is the last row. Press {self.key_of('next_open')} for the next open one.", "warning")

    def action_previous_row(self) -> None:
        if self._at_end or self.session.move(-1):
            self._show()
        else:
            self.say("This is the first row.", "warning")

    def action_next_open(self) -> None:
        self._show(end=not self.session.next_open())

    def action_next_doubtful(self) -> None:
        if self.session.next_doubtful():
            self._show()
        else:
            self.say("No row was skipped or marked unsure.", "warning")
