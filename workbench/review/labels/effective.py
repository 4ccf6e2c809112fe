"""The answers that count in a queue: those given in it, and those that carry over from other queues."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.review.answers import Answer, Answers, How, LabelledBy, Labeller, answer_of, choices_of
from workbench.review.evidence.agreement import choices_by_group, is_conflict, labels_by_group
from workbench.review.labels.carry_over import AnswerIndex, carried_over
from workbench.review.labels.judged import PinnedRows
from workbench.review.marks import marks_of
from workbench.review.questions import Question
from workbench.review.queues.looks import Looks, hides_arms
from workbench.review.queues.seeds import Draw, draw_of
from workbench.review.reading_log import ReadingLog
from workbench.store.frames.joined_frame import Frame
from workbench.store.journal.events import Queue
from workbench.store.population import Population
from workbench.store.store import Store


@dataclass
class EffectiveAnswers:
    """One labeller's, by copy group."""

    labeller: Labeller
    given_here: dict[int, Answer] = field(default_factory=dict)
    carried_over: dict[int, Answer] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    stale: int = 0
    """Rows that were labelled for these arms before their content changed, and not since."""
    by_model: bool = False

    def counted(self) -> dict[int, Answer]:
        return self.carried_over | self.given_here

    @property
    def labelled_by(self) -> LabelledBy:
        if self.by_model:
            return "model"
        return "imported" if self.labeller.imported else "keyboard"

    @property
    def is_empty(self) -> bool:
        return not (self.shown or self.given_here or self.carried_over or self.stale)


class OpenQueue:
    """A queue with its population, its pinned versions and the reading log."""

    def __init__(self, store: Store, queue: Queue, log: ReadingLog | None = None) -> None:
        self.store = store
        self.queue = queue
        self.log = log or ReadingLog(store)
        self.population = Population(store, queue)
        self.pinned = PinnedRows(store, queue)

    @property
    def frame(self) -> Frame:
        return self.pinned.frame

    @property
    def measures(self) -> list[str | None]:
        return self.pinned.measures

    def draw(self) -> Draw:
        if self.queue.order != "random":
            return Draw(1, 1)
        draw = draw_of(self.queue, self.population.members, self.log)
        return draw._replace(shown_before=self.log.derived(Looks).shown_before(self.queue, self.population))

    def labellers(self) -> list[Labeller]:
        """Everyone who may have answers that count here."""
        elsewhere = self.log.derived(AnswerIndex).labellers(self.queue)
        return list(dict.fromkeys([*self.log.labellers(self.queue.uuid), *elsewhere]))

    def keyboard_answers(self) -> dict[str, Answers]:
        reviewers = [labeller for labeller in self.labellers() if not labeller.imported]
        return {reviewer.name: self.answers(reviewer).counted() for reviewer in reviewers}

    def judges_answers(self) -> dict[str, Answers]:
        imported = [self.answers(labeller) for labeller in self.labellers() if labeller.imported]
        return {answers.labeller.name: answers.counted() for answers in imported if answers.by_model}

    def labels_to_rule_on(self) -> dict[str, dict[str, str]]:
        """By the key of a row's first copy, then by reviewer or judge. A judge's are only for rows that were read."""
        by_group = labels_by_group(self.keyboard_answers())
        for group, labels in labels_by_group(self.judges_answers()).items():
            if group in by_group:
                by_group[group] |= {f"{judge} (model)": label for judge, label in labels.items()}
        if not by_group:
            return {}
        return {unit.key: by_group[unit.rank] for unit in self.population.at_ranks(sorted(by_group))}

    def conflict_keys(self) -> list[str]:
        """The rows that reviewers at the keyboard disagree on, by the key of their first copy."""
        by_group = choices_by_group(self.keyboard_answers())
        groups = sorted(group for group, choices in by_group.items() if is_conflict(choices))
        return [unit.key for unit in self.population.at_ranks(groups)] if groups else []

    def original_labels(self) -> dict[str, dict[str, str]]:
        """For a queue of conflicts, the labels of the queue that it rules on. Any other queue has none."""
        for queue in self.store.catalogue().all_queues:
            if queue.uuid == self.queue.conflicts:
                return OpenQueue(self.store, queue, self.log).labels_to_rule_on()
        return {}

    def answers(self, labeller: Labeller) -> EffectiveAnswers:
        log = self.log.of(self.queue.uuid, labeller)
        here = log.current_answers()
        if labeller.imported:
            # Imports may label several copies of one text, and the last wins.
            here.sort(key=lambda event: event.order)
        groups = self.population.copy_groups([event.row for event in here])

        carried = carried_over(self.log, self.population, self.queue, labeller)
        answers = EffectiveAnswers(labeller, carried_over=carried.answers, shown=log.shown, by_model=carried.by_model)
        how: How = "imported" if labeller.imported else "direct"
        for event, choice in zip(here, choices_of(here, Question.of(self.queue)), strict=True):
            group = groups[event.row]
            marks = marks_of(log.marks[event.row], self.queue.arm_names) if event.row in log.marks else ()
            answers.given_here[group] = answer_of(event, choice, how, log.notes.get(event.row), marks)
            answers.by_model |= event.how == "model"
        answers.stale = len(carried.changed_groups - answers.given_here.keys() - answers.carried_over.keys())
        self._add_missing_fields(answers)
        for by_group in (answers.given_here, answers.carried_over):
            self._mark_seen_openly(by_group, labeller)
        return answers

    def _add_missing_fields(self, answers: EffectiveAnswers) -> None:
        """Answers in format 1 have no digest of the fields, which is all that tells two of one content apart."""
        counted = answers.counted()
        lacking = {group: answer for group, answer in counted.items() if answer.fields is None}
        if not lacking:
            return
        with_content = Counter(answer.content for answer in counted.values())
        groups = {answer.key: group for group, answer in lacking.items() if with_content[answer.content] > 1}
        with suppress(WorkbenchError):  # They count even if their rows can no longer be read.
            pinned = self.log.derived(AnswerIndex).pinned(self.queue)
            judged = pinned.of_units(self.population.find(groups).values())
            for key, group in groups.items():
                by_group = answers.given_here if group in answers.given_here else answers.carried_over
                by_group[group] = by_group[group]._replace(fields=judged[key].fields)

    def _mark_seen_openly(self, answers: dict[int, Answer], labeller: Labeller) -> None:
        if labeller.imported or not answers or not hides_arms(self.queue):
            return
        looks = self.log.derived(Looks)
        if not looks.has_open_looks(self.queue):
            return
        for unit in self.population.copies_of(answers):
            answer = answers[unit.copy_of]
            if looks.was_seen_openly(self.queue, unit, labeller.name, before=answer.counter):
                answers[unit.copy_of] = answer._replace(seen_openly=True)
