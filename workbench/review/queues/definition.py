"""A new queue's definition, whether one like it was made before, and what to warn of. Nothing here writes."""

from collections.abc import Iterator
from typing import Literal

from workbench.document.messages import Message, Option
from workbench.errors import Notice, WorkbenchError
from workbench.query.row_set import Selected
from workbench.review.questions import (
    ROW_LABELS,
    TAGS_QUESTION,
    Question,
    checked_labels,
    default_labels,
    default_question,
)
from workbench.review.queues.entries import unit_of
from workbench.review.queues.options import QueueOptions
from workbench.review.queues.population import Units
from workbench.review.queues.rows_digest import digest_for_new_queue
from workbench.review.queues.seeds import fresh_seed
from workbench.store.files import new_uid
from workbench.store.journal.events import Queue
from workbench.store.manifest import OUTPUT
from workbench.store.store import Store
from workbench.words import count, some

# Below this share of different texts, showing copies once would save enough reading to mention.
_WORTH_FOLDING = 0.9
# The fields in which two queues must be equal to be the same one, each with the user's word for it.
_SAME_QUEUE = {
    "arms": "arm versions",
    "on": "measure",
    "population_digest": "rows",
    "order": "order",
    "by": "by",
    "distinct": "distinct",
    "distinct_by": "distinct-by",
    "each_output": "each-output",
    "conflicts": "conflicts",
    "question": "question",
    "takes_tags": "labels or tags",
    "about": "about",
    "blind": "blind",
    "highlight": "highlight",
    "description": "selection",
}


def define_queue(name: str | None, units: Units, conflicts_of: Queue | None = None) -> Queue:
    """Its seed is still to be settled, and its population to be stored."""
    selected = units.selected
    options = units.options
    frame = selected.frame
    labels = _first_labels(options, len(frame.arms))
    takes_tags = options.tags is not None
    texts = units.contents
    distinct = None
    if options.distinct_by:
        distinct = units.count_distinct("vouched")
    elif options.distinct:
        distinct = texts
    return Queue(
        uuid=new_uid() + new_uid(),
        name=name or _made_up_name(selected, options),
        corpus=frame.corpus.uid,
        corpus_name=frame.corpus.name,
        corpus_lineage=frame.corpus.lineage,
        arms=[arm.uid for arm in frame.arms],
        arm_names=[arm.name for arm in frame.arms],
        on=selected.measure.key if selected.measure else None,
        selection=selected.to_json() | {"sort": options.sort},
        description=_description(units, conflicts_of),
        population=units.size,
        population_digest=digest_for_new_queue(frame.store, units.table, units.size),
        population_sha256="",
        order=_order(options),
        seed=options.seed or fresh_seed(),
        seed_chosen=options.seed is not None,
        size=options.size,
        declared_size=None,
        declared_by=None,
        by=options.by,
        strata=units.strata(),
        distinct=distinct,
        distinct_by=options.distinct_by,
        texts=texts,
        others_differ=units.others_differ(),
        each_output=options.each_output,
        conflicts=conflicts_of.uuid if conflicts_of else None,
        labels=labels,
        first_labels=len(labels),
        question=options.question or (TAGS_QUESTION if takes_tags else default_question(labels)),
        blind=options.blind or options.each_output,
        highlight=options.highlight,
        takes_tags=takes_tags,
        about="row" if options.about == "row" else "arms",
    )


def made_before(store: Store, queue: Queue, name: str | None, options: QueueOptions) -> Queue | None:
    """The queue of that name or, with no name, any that is the same. One of that name that differs is refused."""
    for earlier in store.catalogue().queues:
        if name not in (None, earlier.name):
            continue
        differences = _differences(earlier, queue, options)
        if not differences:
            return earlier
        if name is not None:
            cause = f"there is a queue {name!r} that differs in: {some(differences)}"
            remedy = f"A queue is frozen. Give this one another name, or go on with `workbench review {name}`."
            raise WorkbenchError(cause, remedy=remedy, code="queue-exists")
    return None


def queue_warnings(queue: Queue, selected: Selected, draw: int) -> Iterator[Notice]:
    yield from selected.warnings
    if queue.distinct is None and queue.texts <= queue.population * _WORTH_FOLDING:
        message = Message(
            "{units} are {texts}. With {option} each is shown once, and its label covers the copies.",
            units=count(queue.population, unit_of(queue)),
            texts=count(queue.texts, "text"),
            option=Option("distinct"),
        )
        yield Notice("copies", message)
    if draw > 1:
        yield Notice(
            "redraw",
            f"This is sample number {draw} of these rows, or nearly the same: some were shown before, "
            "under another seed or selection, or split by another field. "
            "Short of reading them all, it gives counts and no bounds.",
        )
    has_outputs = any(OUTPUT in arm.texts for arm in selected.frame.arms)
    if queue.blind and selected.only in ("gained", "lost") and not has_outputs:
        yield Notice("not-blind", f"Every row here is {selected.only}, so the values give the arms away.")


def _first_labels(options: QueueOptions, arms: int) -> list[str]:
    if options.tags is not None:
        return list(options.tags)
    usual = ROW_LABELS if options.about == "row" else default_labels(arms, options.each_output)
    return checked_labels(options.labels or usual)


def _description(units: Units, conflicts_of: Queue | None) -> str:
    if conflicts_of:
        return f"that reviewers of queue {conflicts_of.name} labelled differently"
    description = units.selected.description
    unmeasured = units.unmeasured_outputs() if units.options.each_output else 0
    if unmeasured:
        description += f", leaving out {unmeasured:,} unmeasured"
    return description


def _order(options: QueueOptions) -> Literal["random", "source", "sorted", "picked"]:
    if options.order == "picked":
        return "picked"
    if options.sort:
        return "sorted"
    if options.order == "source":
        return "source"
    return "random"


def _made_up_name(selected: Selected, options: QueueOptions) -> str:
    # The importer is slow to load, and only the app leaves a queue unnamed.
    from workbench.importing.indexing.naming import unused_name

    frame = selected.frame
    if options.blind or options.each_output:
        # The name is on screen, so it must say nothing of the arms.
        name = "blind"
    else:
        arms = "-vs-".join(arm.name for arm in frame.arms[:3]) or frame.corpus.name
        kind = "picked" if options.order == "picked" else selected.only
        name = f"{arms}-{kind}" if options.tags is None else f"{arms}-{kind}-tags"
    return unused_name(name, {queue.name for queue in frame.store.catalogue().queues})


def _differences(earlier: Queue, queue: Queue, options: QueueOptions) -> list[str]:
    differences = [word for field, word in _SAME_QUEUE.items() if getattr(earlier, field) != getattr(queue, field)]
    question = Question.of(earlier)
    # An earlier version may have given these labels another default question.
    if "question" in differences and options.question is None and question.is_usual:
        differences.remove("question")
    if tuple(queue.labels) not in (question.first_labels, question.labels):
        differences.append(f"{question.noun}s")
    if options.seed not in (None, earlier.seed):
        differences.append("seed")
    # A larger size only grows the earlier queue.
    if options.size is not None and (earlier.size is None or options.size < earlier.size):
        differences.append("size")
    if earlier.selection.get("sort") != options.sort:
        differences.append("sort")
    return differences
