"""Making a queue, or growing one."""

from contextlib import closing
from dataclasses import dataclass, replace

from workbench.document.messages import Message, Option, option_message
from workbench.errors import Notice, WorkbenchError
from workbench.query.row_set import RowSet, Selected, select
from workbench.review.queues.definition import define_queue, made_before, queue_warnings
from workbench.review.queues.options import QueueOptions
from workbench.review.queues.population import Units
from workbench.review.queues.seeds import draw_of, with_settled_seed
from workbench.review.reading_log import ReadingLog
from workbench.store.deferred_order import has_quick_digest, head_query, is_deferred
from workbench.store.frames.joined_frame import Frame
from workbench.store.journal.events import Queue, QueueGrown
from workbench.store.population import publish_queue
from workbench.store.publishing import import_lock
from workbench.store.store import Store


@dataclass(frozen=True)
class Queued:
    queue: Queue
    is_new: bool
    warnings: list[Notice]


def make_queue(store: Store, name: str | None, frame: Frame, rows: RowSet, options: QueueOptions) -> Queued:
    """Asking for a queue again gives the same one, grown if the size is larger. With no name, one is made up.

    `frame` has the versions of the arms to pin: `rows.frame(store)`, or those that a screen is showing.
    """
    if options.each_output:
        if not frame.arms:
            place = option_message("each-output")
            raise WorkbenchError("a corpus alone has no outputs", place=place, remedy="Name an arm.")
        rows = replace(rows, only=rows.only or "all")
    return make_queue_of(store, name, select(frame, rows), options)


def make_queue_of(
    store: Store,
    name: str | None,
    selected: Selected,
    options: QueueOptions,
    *,
    conflicts_of: Queue | None = None,
    only_keys: list[str] | None = None,
) -> Queued:
    """As `make_queue`, from rows that are selected already. `only_keys` narrows them further."""
    if name is not None and not (name.strip() and name.isprintable()):
        raise WorkbenchError("a queue needs a printable name", remedy="Give it one, such as first-look.")
    arm_names = [arm.name for arm in selected.frame.arms]
    if len(set(arm_names)) < len(arm_names):
        raise WorkbenchError("an arm is named twice", remedy="Name each arm once.")
    with closing(Units(selected, options, only_keys)) as units:
        if not units.size:
            remedy = Message("Widen the selection, for instance with {option}.", option=Option("only", "all"))
            raise WorkbenchError(f"there are no rows {selected.description}", remedy=remedy, code="no-rows")
        queue = define_queue(name, units, conflicts_of)
        earlier = made_before(store, queue, name, options)
        if earlier is None:
            log = ReadingLog(store)
            with import_lock(store):
                # Asked again under the lock, since a colleague may be making the same queue.
                earlier = made_before(store, queue, name, options)
                if earlier is None:
                    return _publish(store, queue, units, log)
    if options.size and earlier.size:
        earlier = grow_queue(store, earlier, options.size)
    return Queued(earlier, is_new=False, warnings=selected.warnings)


def grow_queue(store: Store, queue: Queue, size: int) -> Queue:
    """A larger sample takes the next rows of the same order, so nothing is drawn again."""
    place = option_message("size")
    if queue.size is None:
        remedy = "It goes on to its last row, and you may stop when you like."
        raise WorkbenchError(f"queue {queue.name} has no size to grow", place=place, remedy=remedy)
    if size < queue.size:
        remedy = "A queue only grows. You may stop reading at any row."
        raise WorkbenchError(f"queue {queue.name} already has the size {queue.size:,}", place=place, remedy=remedy)
    if size > queue.size:
        store.decisions.append([QueueGrown(queue=queue.uuid, size=size)])
    return store.catalogue().queue(queue.uuid)


def _publish(store: Store, queue: Queue, units: Units, log: ReadingLog) -> Queued:
    queue = with_settled_seed(queue, store.catalogue().all_queues, log, units.has_any_of)
    if queue.takes_tags or queue.about == "row" or has_quick_digest(queue):
        store.require_format(2)
    if is_deferred(queue):
        publish_queue(store, queue, head_query(queue, units.table), members=units.table)
    else:
        publish_queue(store, queue, units.ordered_query(queue.seed, at_random=queue.order == "random"))
    catalogue = store.catalogue()
    draw = draw_of(queue, units.table, log)
    warnings = list(queue_warnings(queue, units.selected, draw.number))
    return Queued(catalogue.queue(queue.uuid), is_new=True, warnings=warnings)
