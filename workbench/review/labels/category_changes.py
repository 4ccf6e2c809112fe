"""Adding, renaming, merging and removing a queue's labels or tags. Each is one event, and no answer is rewritten."""

import shlex
from dataclasses import dataclass, field
from itertools import count as counting_from
from typing import TYPE_CHECKING, Literal

from workbench.errors import Notice, WorkbenchError, unknown_name
from workbench.model import JsonObject
from workbench.review.questions import UNSURE, Question, checked_labels, checked_tags
from workbench.store.journal.events import LabelAdded, LabelRemoved, LabelRenamed, Queue
from workbench.store.store import Store

if TYPE_CHECKING:
    from workbench.document.blocks import Block


@dataclass(frozen=True)
class CategoryChange:
    """What `rename` or `remove` did to a label or a tag."""

    queue: Queue
    action: Literal["renamed", "merged", "restored", "removed"]
    old: str
    name: str
    warnings: list[Notice] = field(default_factory=list)

    @property
    def noun(self) -> str:
        return Question.of(self.queue).noun

    @property
    def text(self) -> str:
        if self.action == "merged":
            return f"merged {self.old} into {self.name}"
        if self.action == "renamed":
            return f"renamed {self.old} to {self.name}"
        if self.action == "restored":
            return f"brought back {self.name}"
        return f"removed {self.old}"

    def to_json(self) -> JsonObject:
        return {"kind": self.noun, "queue": self.queue.name, "action": self.action, "old": self.old, "name": self.name}

    def blocks(self) -> list["Block"]:
        blocks: list[Block] = [f"In queue {self.queue.name}, {self.text}."]
        if self.action != "removed":
            return blocks
        if not self.queue.takes_tags:
            recheck = shlex.join(["workbench", "review", self.queue.name, "--recheck"])
            blocks.append(f"Its rows count as unsure until they are labelled again: {recheck}")
        restore = shlex.join(["workbench", "rename", self.noun, self.old, self.old, "--queue", self.queue.name])
        blocks.append(f"To bring it back, with its rows: {restore}")
        return blocks


def add_category(store: Store, queue: Queue, name: str) -> None:
    """A name that was used before starts afresh: the rows that had it then don't have this one."""
    question = Question.of(queue)
    _check_names(question, [*question.labels, name])
    taken = {category.stored for category in question.categories}
    stored = None
    if name in taken:
        stored = next(f"{name}~{number}" for number in counting_from(2) if f"{name}~{number}" not in taken)
    store.decisions.append([LabelAdded(queue=queue.uuid, label=name, stored=stored)])


def rename_category(store: Store, queue: Queue, old: str, new: str) -> CategoryChange:
    """Onto a name that is on offer, it merges the two. A name that was removed comes back."""
    question = Question.of(queue)
    removed = {category.name: category.stored for category in question.categories if category.removed}
    stored = question.stored_names.get(old) or removed.get(old)
    if stored is None:
        raise _not_on_offer(queue, old)
    if old == new and old in question.labels:
        raise WorkbenchError(f"the {question.noun} is named {new!r} already", remedy="Give it another name.")
    _check_names(question, [*(name for name in question.labels if name not in (old, new)), new])

    store.require_format(2)
    store.decisions.append([LabelRenamed(queue=queue.uuid, stored=stored, name=new)])
    if new in question.labels:
        return CategoryChange(queue, "merged", old, new)
    return CategoryChange(queue, "renamed" if old in question.labels else "restored", old, new)


def remove_category(store: Store, queue: Queue, name: str) -> CategoryChange:
    question = Question.of(queue)
    if name not in question.labels:
        raise _not_on_offer(queue, name)
    if len(question.labels) == 1 and not question.takes_tags:
        raise WorkbenchError(f"{name} is the only label of queue {queue.name}", remedy="Rename it, or add one first.")
    store.require_format(2)
    store.decisions.append([LabelRemoved(queue=queue.uuid, stored=question.stored_names[name])])
    return CategoryChange(queue, "removed", name, name)


def _check_names(question: Question, names: list[str]) -> None:
    if UNSURE in names:
        raise WorkbenchError("unsure is always on offer", remedy="Choose another name.")
    if question.takes_tags:
        checked_tags(names)
    else:
        checked_labels(names)


def _not_on_offer(queue: Queue, name: str) -> WorkbenchError:
    if name == UNSURE:
        return WorkbenchError("unsure is always on offer, under that name", remedy="Name one of the queue's own.")
    return unknown_name(Question.of(queue).noun, name, queue.labels, place=f"queue {queue.name}")
