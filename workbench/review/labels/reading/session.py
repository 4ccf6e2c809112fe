"""One reviewer reading one queue: where they are, what they answer, and how far they have come."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

from workbench.errors import WorkbenchError
from workbench.model import JsonObject
from workbench.review.answers import Answer, Labeller, answer_of, choice_of
from workbench.review.evidence.agreement import is_conflict
from workbench.review.labels.assists import Reasons, assistance_of
from workbench.review.labels.blinding import blinded, shown_labels
from workbench.review.labels.category_changes import add_category
from workbench.review.labels.effective import OpenQueue
from workbench.review.labels.reading.listing import list_answers
from workbench.review.labels.reading.row_cache import LOOK_AHEAD, CachedRow, RowCache
from workbench.review.labels.reading.running_counts import RunningCounts
from workbench.review.labels.reading.session_values import Item, JudgeSaid, ListedAnswer, Progress, RowStatus
from workbench.review.labels.reading.shown_names import ShownNames
from workbench.review.questions import UNSURE, Question
from workbench.review.reading_log import LabellerLog, ReadingLog
from workbench.store.journal.events import (
    AnswerEvent,
    JudgeAttached,
    LabelGiven,
    Noted,
    Queue,
    QueueGrown,
    ReadingEvent,
    Redone,
    Shown,
    TagsGiven,
    Ticked,
    Undone,
)
from workbench.store.store import Store


class Session:
    """A method that writes returns once its event is on disk. If it raises WorkbenchError, nothing has changed.

    `tagging.py` and `marking.py` have what else can be done to the current row.
    """

    is_recheck: ClassVar[bool] = False
    is_provisional: ClassVar[bool] = False

    def __init__(self, store: Store, queue: Queue | str, reviewer: str, log: ReadingLog | None = None) -> None:
        """Sessions that only look may share their `log`."""
        self.store = store
        self.reviewer = reviewer
        self._labeller = Labeller(reviewer)
        name = queue if isinstance(queue, str) else queue.uuid
        self._opened = OpenQueue(store, store.catalogue().queue(name), log)
        self._question_of: Queue | None = None
        self._count_answers()
        self._choose_rows()
        self.draw = self._opened.draw().number
        self.index = 0
        """The current row's place among the `size` rows to be read, from 0."""
        self._resume()

    @property
    def queue(self) -> Queue:
        return self._opened.queue

    @property
    def question(self) -> Question:
        if self._question_of is not self.queue:
            self._question_of = self.queue
            self._question = Question.of(self.queue)
        return self._question

    @property
    def size(self) -> int:
        """How many rows are to be read: the queue's size if it has one, and later copies never."""
        return len(self._groups)

    @property
    def can_grow(self) -> bool:
        return self.size < len(self._opened.population.shown_ranks)

    @property
    def finished(self) -> bool:
        return self._done == self.size

    @property
    def is_mid_way(self) -> bool:
        """Whether the reviewer has begun and not finished, so that others' labels could sway theirs.

        Attaching a judge begins the reading too.
        """
        return bool(self.log.shown or self._judges) and not self.finished

    @property
    def configs(self) -> dict[str, JsonObject]:
        """Each arm's config, by name. Empty in a blind queue."""
        if self.queue.blind:
            return {}
        return {arm.name: arm.config for arm in self._opened.frame.arms}

    @property
    def labels(self) -> list[str]:
        """The labels or tags on offer, as the reviewer sees them. `unsure` is on offer too."""
        return list(shown_labels(self.queue, ""))

    @property
    def keys(self) -> dict[int, str]:
        """Those of `labels` that are on a digit."""
        shown = dict(zip(self.queue.labels, self.labels, strict=True))
        return {digit: shown[label] for digit, label in self.question.keys.items()}

    @property
    def to_recheck(self) -> int:
        """How many rows were answered before one of today's names was on offer."""
        return sum(choice.needs_recheck(self.question) for choice in self._counts.tally.choices.values())

    @property
    def log(self) -> LabellerLog:
        """The reviewer's own work in this queue."""
        return self._opened.log.of(self.queue.uuid, self._labeller)

    @property
    def key(self) -> str:
        """The current row's id, or the current output's key."""
        return self._rows.at(self.index).unit.key

    def row_at(self, index: int) -> CachedRow:
        return self._rows.at(index)

    def answer_at(self, index: int) -> Answer | None:
        return self._counts.answer(self._groups[index])

    @cached_property
    def other_labellers(self) -> list[Labeller]:
        """Those who had a label that counts here when this was first asked."""
        others = [labeller for labeller in self._opened.labellers() if labeller != self._labeller]
        return [labeller for labeller in others if self._opened.answers(labeller).counted()]

    def item(self, index: int | None = None) -> Item:
        """Reads the texts of the current row, or of another, from disk."""
        if index is None:
            index = self.index
        queue = self.queue
        unit = self._rows.at(index).unit
        row = self._rows.row_with_texts(index)
        copies = self._counts.tally.copies(unit.rank)
        if queue.blind:
            row, measures = blinded(queue, unit.key, row, self._opened.measures)
            return Item(row, measures, copies, stratum=None)
        measures = dict(zip(queue.arm_names, self._opened.measures, strict=True))
        stratum = queue.strata[unit.stratum][0] if queue.by else None
        return Item(row, measures, copies, stratum)

    def row_status(self) -> RowStatus:
        key = self.key
        answer = self._counts.answer(self._groups[self.index])
        if answer is None:
            return RowStatus(label=None, skipped=False, reused=False, note=self.log.notes.get(key) or None)
        return RowStatus(
            label=ShownNames(self.queue, key).text(answer.choice),
            skipped=answer.choice.is_skip,
            reused=answer.how == "reused",
            note=self.log.notes.get(key, answer.note) or None,
        )

    def judge_said(self, index: int) -> JudgeSaid | None:
        """The latest judge's answer. It stays hidden until the row has the reviewer's own, which a skip is not."""
        own = self.answer_at(index)
        if self._reasons is None or own is None or own.choice.is_doubtful:
            return None
        unit = self._rows.at(index).unit
        judge = self._judges[-1]
        choice = judge.choice(unit.rank)
        if choice.is_doubtful:
            return None
        label = ShownNames(self.queue, unit.key).text(choice) or ""
        agrees = not is_conflict({"own": own.choice, "judge": choice})
        return JudgeSaid(judge.name, label, self._reasons.of(unit), agrees)

    def originals(self) -> dict[str, str]:
        """In a queue of conflicts, each reviewer's label for the current row. In any other, nobody's."""
        labels = self._original_labels.get(self.key, {})
        if not labels:
            return {}
        names = ShownNames(self.queue, self.key)
        if self.queue.takes_tags:
            return {reviewer: ", ".join(names.all_shown(tags.split(", "))) for reviewer, tags in labels.items()}
        return {reviewer: names.shown(label) for reviewer, label in labels.items()}

    def listed_answers(self, *, by_others: bool = False) -> list[ListedAnswer]:
        """The answers, skips and notes among the rows to be read, in their order."""
        if by_others and self.is_mid_way:
            remedy = "Finish the queue first, so that your labels are your own."
            raise WorkbenchError("others' labels are hidden while you are reading", remedy=remedy)
        listed = list_answers(self._opened, self._labeller, self._index_of)
        if by_others:
            for labeller in self.other_labellers:
                listed.extend(list_answers(self._opened, labeller, self._index_of))
        return sorted(listed, key=lambda answer: answer.index)

    def progress(self) -> Progress:
        return self._counts.progress(self.queue, draw=self.draw, done=self._done)

    def mark_shown(self) -> None:
        """Call once the current row has been painted."""
        if self.log.last_row != self.key or self.key not in self.log.shown:
            self.append([self._shown_event()], durable=False)

    def label(self, name: str, seconds: float | None = None, seen: float | None = None) -> None:
        """Label the current row with one of `labels`, or `unsure`, and go to the next open row if there is one."""
        stored = UNSURE
        if name != UNSURE:
            if self.queue.takes_tags:
                raise WorkbenchError(f"queue {self.queue.name} takes tags", remedy="Tick them, and record the row.")
            stored = self.question.stored_names[ShownNames(self.queue, self.key).label(name)]
        self.record(stored, seconds, seen)
        self.next_open()

    def skip(self, seconds: float | None = None, seen: float | None = None) -> None:
        self.record(None, seconds, seen)
        self.next_open()

    def record(
        self, given: str | list[str] | None, seconds: float | None, seen: float | None, offered: list[str] | None = None
    ) -> None:
        """Save a label, some tags or a skip, by stored names, and stay on the row. By default all were `offered`."""
        unit, entry = self._rows.at(self.index)
        earlier = self._counts.answer(unit.rank)
        if earlier is not None and (self.is_recheck or isinstance(given, list)):
            # A second look adds to the first.
            seconds = earlier.seconds if seconds is None else seconds + (earlier.seconds or 0)
            seen = earlier.seen if seen is None else max(seen, earlier.seen or 0)
        if seconds is not None:
            seconds = round(seconds, 3)
        if seen is not None:
            seen = int(round(seen * 10_000, 6)) / 10_000  # Rounded down, so 1 means all of it.
        judged = self._opened.pinned.of_entry(entry)
        members: dict[str, Any] = {
            "queue": self.queue.uuid,
            "reviewer": self.reviewer,
            "row": unit.key,
            "content": judged.content,
            "fields": judged.fields,
            "offered": list(self.question.current_names) if offered is None else offered,
            "seconds": seconds,
            "seen": seen,
        }
        events: list[ReadingEvent] = []
        if unit.key not in self.log.shown:
            events.append(self._shown_event())
        events.append(
            TagsGiven(tags=given, **members) if isinstance(given, list) else LabelGiven(label=given, **members)
        )
        self.append(events)

    def note(self, text: str) -> None:
        self.append([Noted(queue=self.queue.uuid, reviewer=self.reviewer, row=self.key, note=text)])

    def undo(self) -> bool:
        """Take back the last label or skip, and go to its row. False if there is none.

        Where the current row has ticks that are not recorded, it takes those back instead.
        """
        self._catch_up()
        if self.key in self.log.ticks:
            self.append([Ticked(queue=self.queue.uuid, reviewer=self.reviewer, row=self.key, tags=None)])
            return True
        return self._undo_or_redo(self.log.can_undo, Undone)

    def redo(self) -> bool:
        self._catch_up()
        return self._undo_or_redo(self.log.can_redo, Redone)

    def add_label(self, name: str) -> None:
        """Rows labelled before now count as unsure for the new label."""
        self.reload()
        add_category(self.store, self.queue, name)
        self.reload()

    def reload(self) -> None:
        """Take in the reviewer's work elsewhere, and changes to the size, labels or tags. Stay on the current row."""
        self._catch_up()
        queue = self.store.catalogue().queue(self.queue.uuid)
        if queue == self.queue:
            return
        group = self._groups[self.index]
        has_new_categories = queue.categories != self.queue.categories
        self._opened.queue = queue
        if has_new_categories:
            self._count_answers()
        self._choose_rows()
        self.index = self._index_of(group) or 0

    def grow(self, rows: int) -> None:
        """Read on, in the same order, past the queue's size."""
        if not self.can_grow:
            return
        self.store.decisions.append([QueueGrown(queue=self.queue.uuid, size=self.size + rows)])
        self.reload()
        if not self._is_open(self.index):
            self.next_open()

    def move(self, step: int) -> bool:
        """Go to the next (1) or previous (-1) row, labelled or not. False at either end."""
        if not 0 <= self.index + step < self.size:
            return False
        self.index += step
        return True

    def go_to(self, key: str) -> bool:
        """Go to a row by its id, or to the copy of it that is shown. False if it is not among those to be read."""
        unit = self._rows.find([key]).get(key)
        if unit is None:
            return False
        index = self._index_of(unit.copy_of)
        if index is None:
            return False
        self.index = index
        return True

    def next_open(self) -> bool:
        return not self.finished and self._go_to_next(self._is_open)

    def next_doubtful(self) -> bool:
        """Go to the next row that was skipped or marked unsure."""
        doubtful = {group for group, choice in self._counts.tally.choices.items() if choice.is_doubtful}
        return bool(doubtful) and self._go_to_next(lambda index: self._groups[index] in doubtful)

    def prefetch(self) -> None:
        """Call while idle. It fetches the coming rows' entries, and the next one's texts."""
        last = min(self.index + LOOK_AHEAD, self.size - 1)
        coming = range(self.index + 1, last + 1)
        self._rows.prefetch(self.index, last, filter(self._is_open, coming))

    @cached_property
    def _original_labels(self) -> dict[str, dict[str, str]]:
        return self._opened.original_labels()

    def _count_answers(self) -> None:
        answers = self._opened.answers(self._labeller)
        assistance = assistance_of(self._opened)
        self._judges = assistance.judges
        self._reasons = Reasons(self._opened) if assistance.judges else None
        self._counts = RunningCounts(self._opened, answers, assistance)

    def _choose_rows(self) -> None:
        self._groups = self._rows_to_read()
        self._rows = RowCache(self._opened, self._groups)
        # A range tells at once whether it has a number, and a list does not.
        to_read = self._groups if isinstance(self._groups, range) else set(self._groups)
        self._done = sum(self._is_done(group) for group in self._counts.tally.choices if group in to_read)

    def _rows_to_read(self) -> Sequence[int]:
        """The copy group of the row at each index, in rising order."""
        return self._opened.population.shown_ranks[: self.queue.size]

    def _resume(self) -> None:
        if self.log.last_row is not None:
            self.go_to(self.log.last_row)
        if not self._is_open(self.index) and self.key not in self.log.ticks:
            self.next_open()

    def _index_of(self, group: int) -> int | None:
        index = bisect_left(self._groups, group)
        return index if index < self.size and self._groups[index] == group else None

    def _is_done(self, group: int) -> bool:
        return group in self._counts.tally.choices

    def _is_open(self, index: int) -> bool:
        return not self._is_done(self._groups[index])

    def _go_to_next(self, matches: Callable[[int], bool]) -> bool:
        """It wraps round, and tries the current row last."""
        for index in chain(range(self.index + 1, self.size), range(self.index + 1)):
            if matches(index):
                self.index = index
                return True
        return False

    def _shown_event(self) -> Shown:
        return Shown(queue=self.queue.uuid, reviewer=self.reviewer, row=self.key)

    def _undo_or_redo(self, stack: list[AnswerEvent], event_type: type[Undone] | type[Redone]) -> bool:
        if not stack:
            return False
        target = stack[-1]
        self.append([event_type(queue=self.queue.uuid, reviewer=self.reviewer, row=target.row, target=target.id)])
        self.go_to(target.row)
        return True

    def append(self, events: list[ReadingEvent], *, durable: bool = True) -> None:
        """Write to the journal, and count what is new in it."""
        self.store.readings.append(events, durable=durable)
        self._catch_up()

    def _catch_up(self) -> None:
        """Count this session's new events, and any that the same reviewer made in another terminal."""
        changed_keys = set()
        new_events = self._opened.log.update()
        for event in new_events:
            is_own = event.queue == self.queue.uuid and event.reviewer == self.reviewer
            if is_own and isinstance(event, AnswerEvent | Undone | Redone):
                changed_keys.add(event.row)
        for key, unit in self._rows.find(changed_keys).items():
            self._recount(unit.copy_of, self.log.current(key))
        if any(isinstance(event, JudgeAttached) for event in new_events):
            self._count_answers()

    def _recount(self, group: int, event: AnswerEvent | None) -> None:
        """Replace the group's answer, and adjust the running counts by the difference."""
        was_done = self._is_done(group)
        answer = None if event is None else answer_of(event, choice_of(event, self.question), "direct", None)
        self._counts.replace(group, answer)
        if self._index_of(group) is not None:
            self._done += self._is_done(group) - was_done
