"""What the reader says around the row: the header, what is known of the row, the question and the live bounds."""

from collections.abc import Sequence

from workbench.review.evidence.bounds import Bounds
from workbench.review.labels.reading import tagging
from workbench.review.labels.reading.session import Session
from workbench.review.labels.reading.session_values import Item, JudgeSaid, Progress
from workbench.review.marks import Mark
from workbench.review.questions import NO_TAG
from workbench.store.journal.events import Queue
from workbench.tui.text.lines import Line, Run, joined, spread, width_of
from workbench.tui.text.queue_terms import ORDERS
from workbench.tui.text.wrap import wrap_message
from workbench.tui.widgets.heading import facts_line

# Kept free beside the question, so that the footer does not grow and shrink with each "saved".
_ROOM_FOR_SAVED = 26
_SEPARATOR_WIDTH = 3
_ROOM_FOR_BOUNDS = 26
_JUDGE_LINES = 2


def header(session: Session, width: int, *, at_end: bool) -> Line:
    queue = session.queue
    position = "end of the queue" if at_end else f"row {session.index + 1:,} of {session.size:,}"
    if session.is_recheck:
        position = f"recheck: {position}"
    order = ORDERS[queue.order]
    if session.draw > 1:
        order += f", sample number {session.draw}"
    order_and_seed = order
    # The seed decides the sides of a blind queue.
    if queue.order == "random" and not queue.blind:
        order_and_seed += f", seed {queue.seed}"

    if queue.blind:
        arms = "arms hidden"
        measure = ""
        outcome = ""
    else:
        arms = " → ".join(queue.arm_names)
        measure = queue.on or ""
        outcome = _outcome(queue)

    # The facts on the left and on the right, from the fullest to the shortest.
    layouts = [
        ([arms, measure, outcome], [position, order_and_seed]),
        ([arms, outcome], [position, order_and_seed]),
        ([arms, outcome], [position, order]),
        ([arms], [position, order]),
        ([], [position, order]),
        ([], [position]),
    ]
    for left_facts, right_facts in layouts:
        left = [(f" {queue.name} ", "badge"), (" ", ""), *facts_line(left_facts)]
        right = [(" ", ""), *facts_line(right_facts), (" ", "")]
        if width_of(left + right) < width:
            break
    return spread(left, right, width)


def _outcome(queue: Queue) -> str:
    """Which rows the queue holds, such as 'changed, filtered'."""
    outcome = str(queue.selection.get("only") or "all")
    if any(queue.selection.get(key) for key in ("where", "grep", "ids")):
        return f"{outcome}, filtered"
    return outcome


def row_facts(session: Session, item: Item, marks: Sequence[Mark]) -> Line:
    """What is known of the current row besides its content."""
    answer = session.row_status()
    parts: list[Line] = []
    if tagging.has_unrecorded_ticks(session):
        ticked = ", ".join(tagging.ticked(session)) or NO_TAG
        parts.append([(f"○ {ticked}", "warning bold"), (" (not recorded yet)", "dim")])
    elif answer.label:
        verb = "recorded" if session.queue.takes_tags else "labelled"
        if answer.reused:
            verb = "reused"
        parts.append([(f"● {verb} {answer.label}", "good bold")])
    elif answer.skipped:
        parts.append([("● skipped", "warning bold")])
    for reviewer, label in session.originals().items():
        parts.append([(f"{reviewer}: ", "dim"), (label, "")])
    if item.copies > 1:
        parts.append([(f"stands for {item.copies:,} rows", "name")])
    if item.stratum is not None:
        parts.append([(f"{session.queue.by} ", "dim"), (item.stratum, "")])
    if marks:
        parts.append([("▸ ", "bad bold"), (", ".join(dict.fromkeys(mark.place for mark in marks)), "")])
    if answer.note:
        parts.append([("note: ", "dim"), (answer.note, "")])
    return joined(parts)


def judge_lines(said: JudgeSaid | None, about: str, width: int) -> list[Line]:
    """`about` says which row it is. A long reason is cut here, where that shows, and is whole in the list of labels."""
    if said is None:
        return []
    verdict = "agrees" if said.agrees else "differs"
    text = f"{about}, {said.judge} {verdict}: {said.label}"
    if said.reason:
        text += f". {' '.join(said.reason.split())}"
    lines = wrap_message(text[: _JUDGE_LINES * width * 2], "dim" if said.agrees else "warning", width - 2)
    if len(lines) > _JUDGE_LINES:
        lines[_JUDGE_LINES - 1].append((" …", "dim"))
    return lines[:_JUDGE_LINES]


def question_lines(question: str, facts: Line, message: Run | None, width: int) -> list[Line]:
    """A rule above the footer, with the question, the row's facts and the message. What doesn't fit goes below."""
    question_line: Line = [(question, "bold")] if question else []
    left = joined([question_line, facts])
    right: Line = []
    below: list[Line] = []
    if message and width_of([message]) > width // 2:
        text, roles = message
        below = wrap_message(text, roles, width)
    elif message:
        right = [(" ", ""), message, (" ", ""), ("─", "rule")]

    if width_of(left + right) + 4 > width:
        if width_of(question_line) + _ROOM_FOR_SAVED > width:
            left = facts
            below = wrap_message(question, "bold", width) + below
        elif facts:
            left = question_line
            below.insert(0, [(" ", ""), *facts])
        elif message:
            right = []
            below = [[(" ", ""), message]]

    if left:
        left = [("─ ", "rule"), *left, (" ", "")]
    return [spread(left, right, width, "─", "rule"), *below]


def bounds_text(bounds: Bounds) -> str:
    low, high = bounds
    if low == high:
        return f"{low:,}"
    return f"{low:,}–{high:,}"


def progress_line(session: Session, progress: Progress, width: int) -> Line:
    """The tally, how far the reading is, and then the bounds. Of each list, the commonest labels that fit."""
    if session.is_provisional:
        return [(" Counting the labels so far…", "dim")]
    how_far = f"{progress.read:,} of {session.size:,} read"
    if session.is_recheck:
        how_far = f"{progress.done:,} of {session.size:,} rechecked"
    parts: list[Line] = [[(how_far, "bold")]]
    if progress.covered != progress.read:
        parts.append([(f"{progress.covered:,} covered", "")])
    if progress.skipped:
        parts.append([(f"{progress.skipped:,} skipped", "")])
    reading = joined(parts)

    counts = progress.counts or {}
    given = sorted((label for label in counts if counts[label]), key=lambda label: -counts[label])
    tally = [[(f"{counts[label]:,}", "bold"), (f" {label}", "")] for label in given]
    room = width - 1 - width_of(reading) - _SEPARATOR_WIDTH
    # A long tally leaves room for the bounds of its first label.
    kept_for_bounds = _ROOM_FOR_BOUNDS if progress.evidence == "random" else 0
    tally_line = _first_that_fit([], tally, room - kept_for_bounds) or _first_that_fit([], tally, room)
    room -= width_of(tally_line) + _SEPARATOR_WIDTH
    return [(" ", ""), *joined([tally_line, reading, _what_follows(progress, given, room)])]


def _what_follows(progress: Progress, given: list[str], room: int) -> Line:
    """What the tally says of the whole queue. Once every row is labelled, the tally says it all."""
    bounds = progress.bounds
    if bounds is None or not given:
        return []
    if progress.evidence == "convenience":
        return _first_that_fit([], [[("counts only, no rate", "dim")]], room)
    if progress.evidence != "random":
        return []
    lead = [("in all (95%): ", "dim")]
    named = [[(bounds_text(bounds[label]), "name"), (f" {label}", "")] for label in given if label in bounds]
    # Where not even one name fits, the ranges stand alone, in the order of the tally.
    unnamed = [[(bounds_text(bounds[label]) if label in bounds else "—", "name")] for label in given]
    return _first_that_fit(lead, named, room) or _first_that_fit(lead, unnamed, room)


def _first_that_fit(lead: Line, figures: list[Line], room: int) -> Line:
    """Nothing, if not even one does."""
    fitting: Line = []
    for shown in range(1, len(figures) + 1):
        line = lead + joined(figures[:shown], (", ", "dim"))
        if shown < len(figures):
            line.append((" …", "dim"))
        if width_of(line) > room:
            break
        fitting = line
    return fitting
