"""The journal's readings, folded into what each labeller did in each queue."""

from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from workbench.review.answers import Labeller
from workbench.store.catalogue import Catalogue
from workbench.store.journal.events import (
    AnswerEvent,
    JudgeAttached,
    JudgeEvent,
    JudgeReplied,
    JudgeSetUp,
    Marked,
    MarkedPlace,
    Noted,
    ReadingEvent,
    Redone,
    Shown,
    Ticked,
    Undone,
)
from workbench.store.journal.tail import JournalTail
from workbench.store.store import Store

EventOrder = tuple[int, str, int]
Derived = TypeVar("Derived")

_order = attrgetter("counter", "writer", "sequence")


@dataclass
class LabellerLog:
    """One labeller's work in one queue."""

    shown: set[str] = field(default_factory=set)
    answers: dict[str, list[AnswerEvent]] = field(default_factory=dict)
    """Every label and skip of each row, oldest first, undone ones included."""
    undone: set[str] = field(default_factory=set)
    can_undo: list[AnswerEvent] = field(default_factory=list)
    can_redo: list[AnswerEvent] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    marks: dict[str, list[MarkedPlace]] = field(default_factory=dict)
    ticks: dict[str, list[str]] = field(default_factory=dict)
    """The stored names of the tags that are switched on, for rows that have not been recorded since."""
    last_row: str | None = None

    def current(self, row: str) -> AnswerEvent | None:
        """The row's latest answer that was not undone."""
        for event in reversed(self.answers.get(row, ())):
            # An event's id is built each time it is asked for, so don't ask without need.
            if not self.undone or event.id not in self.undone:
                return event
        return None

    def current_answers(self) -> list[AnswerEvent]:
        if not self.undone:
            return [events[-1] for events in self.answers.values()]
        return [event for event in map(self.current, self.answers) if event is not None]

    def apply(self, event: ReadingEvent) -> None:
        self.last_row = event.row
        if isinstance(event, Shown):
            self.shown.add(event.row)
        elif isinstance(event, AnswerEvent):
            self._add_answer(event)
        elif isinstance(event, Noted):
            self.notes[event.row] = event.note
        elif isinstance(event, Marked):
            self.marks[event.row] = event.places
        elif isinstance(event, Ticked) and event.tags is None:
            self.ticks.pop(event.row, None)
        elif isinstance(event, Ticked):
            self.ticks[event.row] = event.tags or []
        elif isinstance(event, Undone):
            self.ticks.pop(event.row, None)
            self.undone.add(event.target)
            _move(event.target, self.can_undo, self.can_redo)
        elif isinstance(event, Redone):
            self.ticks.pop(event.row, None)
            self.undone.discard(event.target)
            _move(event.target, self.can_redo, self.can_undo)

    def _add_answer(self, event: AnswerEvent) -> None:
        self.answers.setdefault(event.row, []).append(event)
        self.can_undo.append(event)
        self.can_redo.clear()
        self.ticks.pop(event.row, None)
        if event.note:
            self.notes[event.row] = event.note
        elif event.how != "keyboard":
            # An imported note belongs to the label that it came with.
            self.notes.pop(event.row, None)


class ReadingLog:
    """Kept up to date by `update`. A labeller's events are folded only when they are asked for."""

    def __init__(self, store: Store, tail: JournalTail | None = None) -> None:
        self.store = store
        self.journal = tail or store.readings
        self.shown_events: list[Shown] = []
        self.first_shown: dict[str, EventOrder] = {}
        """For each queue, the order of the event that first showed one of its rows."""
        self.attachments: list[JudgeAttached] = []
        """Oldest first."""
        self.set_ups: dict[tuple[str, str], JudgeSetUp] = {}
        """The latest, by queue and judge."""
        self.replies: dict[str, str] = {}
        """What judges have replied, by request."""
        self._events: dict[str, dict[Labeller, list[ReadingEvent]]] = {}
        self._folded: dict[tuple[str, Labeller], LabellerLog] = {}
        self._derived: dict[object, Any] = {}
        self._events_taken = 0
        self.update()

    def update(self) -> list[ReadingEvent]:
        """Take in what the journal has gained, and return it."""
        self.journal.refresh()
        new_events = sorted(self.journal.events[self._events_taken :], key=_order)
        self._events_taken += len(new_events)
        for whose, run in groupby(new_events, key=_whose):
            if whose is None:
                self._add_judge_events(run)
            else:
                queue, reviewer, imported = whose
                self._add(queue, Labeller(reviewer, imported), list(run))
        if new_events:
            self._derived.clear()
        return new_events

    def derived(self, make: Callable[["ReadingLog"], Derived]) -> Derived:
        """What `make` builds from the log, kept until there are new events. A list of queues then builds it once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        built: Derived = self._derived[make]
        return built

    @property
    def catalogue(self) -> Catalogue:
        """One that was taken after the events were, and so has all their queues."""
        return self.derived(_catalogue)

    def labellers(self, queue: str) -> list[Labeller]:
        return list(self._events.get(queue, ()))

    def of(self, queue: str, labeller: Labeller) -> LabellerLog:
        if (queue, labeller) not in self._folded:
            log = LabellerLog()
            for event in self._events.get(queue, {}).get(labeller, ()):
                log.apply(event)
            self._folded[queue, labeller] = log
        return self._folded[queue, labeller]

    def shown_to_anyone(self, queue: str) -> set[str]:
        shown: set[str] = set()
        for labeller in self.labellers(queue):
            shown |= self.of(queue, labeller).shown
        return shown

    def _add(self, queue: str, labeller: Labeller, run: list[ReadingEvent]) -> None:
        """`run` is in order."""
        events = self._events.setdefault(queue, {}).setdefault(labeller, [])
        if events and run[0].order < events[-1].order:
            # It came late from another writer and belongs earlier, so the fold starts again.
            for event in run:
                insort(events, event, key=_order)
            self._folded.pop((queue, labeller), None)
        else:
            events.extend(run)
            if folded := self._folded.get((queue, labeller)):
                for event in run:
                    folded.apply(event)
        if shown := [event for event in run if isinstance(event, Shown)]:
            self.shown_events.extend(shown)
            self.first_shown.setdefault(queue, shown[0].order)

    def _add_judge_events(self, events: Iterable[ReadingEvent]) -> None:
        for event in events:
            if isinstance(event, JudgeAttached):
                insort(self.attachments, event, key=_order)
            elif isinstance(event, JudgeReplied):
                self.replies[event.request] = event.reply
            elif isinstance(event, JudgeSetUp):
                self.set_ups[event.queue, event.reviewer] = event


def _whose(event: ReadingEvent) -> tuple[str, str, bool] | None:
    """The queue, the reviewer and whether it was imported. None for an event about a judge."""
    if isinstance(event, Shown):
        return event.queue, event.reviewer, False
    if isinstance(event, AnswerEvent):
        return event.queue, event.reviewer, event.how != "keyboard"
    if isinstance(event, JudgeEvent):
        return None
    return event.queue, event.reviewer, False


def _catalogue(log: ReadingLog) -> Catalogue:
    return log.store.catalogue()


def _move(event_id: str, source: list[AnswerEvent], destination: list[AnswerEvent]) -> None:
    for index in reversed(range(len(source))):
        if source[index].id == event_id:
            destination.append(source.pop(index))
            return
