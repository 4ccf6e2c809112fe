"""One labeller's figures for a queue. It needs no store, so `verify` runs the very same code on an export."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Literal

from workbench.model import JsonObject
from workbench.review.claims import Claim, make_claim, rows_to_reach
from workbench.review.labels import A_RIGHT, B_RIGHT, PAIR_LABELS, UNSURE
from workbench.review.marks import Mark
from workbench.review.statement import statement
from workbench.review.tally import Tally
from workbench.store.events import Queue

LabelledBy = Literal["keyboard", "imported", "model"]
DEFAULT_WIDTH = 0.1


def tally_of(orders: Sequence[Sequence[int]], marks: Mapping[int, Mark]) -> Tally:
    return Tally(orders, {group: mark.judgement for group, mark in marks.items()})


def summarise(
    queue: Queue,
    orders: Sequence[Sequence[int]],
    marks: Mapping[int, Mark],
    *,
    reviewer: str,
    labelled_by: LabelledBy,
    shown: int,
    stale: int,
    draw: tuple[int, int],
    width: float = DEFAULT_WIDTH,
) -> JsonObject:
    tally = tally_of(orders, marks)
    claim = make_claim(queue, tally, draw=draw[0], by_keyboard=labelled_by == "keyboard")
    labelled = [mark for mark in marks.values() if mark.label is not None]
    read = [mark for mark in labelled if mark.how == "direct"]
    seconds = [mark.seconds for mark in read if mark.seconds is not None]
    more = rows_to_reach(queue, tally, width) if claim.evidence == "random" else None
    summary = {
        "queue": queue.name,
        "reviewer": reviewer,
        "labelled_by": labelled_by,
        "population": queue.population,
        "distinct": queue.distinct,
        "order": queue.order,
        "seed": queue.seed if queue.order == "random" else None,
        "size": queue.size,
        "draw": draw[0],
        "draws": draw[1],
        "shown": shown,
        "read": len(read),
        "read_in_full": sum(mark.seen == 1 for mark in read),
        "reused": sum(mark.how == "reused" for mark in labelled),
        "covered": tally.covered,
        "skipped": tally.rows_with(None),
        "unsure": tally.rows_with(UNSURE),
        "stale": stale,
        "prefix": tally.prefix,
        "seconds": round(sum(seconds), 3) if seconds else None,
        "median_seconds": round(median(seconds), 3) if seconds else None,
        "under_a_second": sum(each < 1 for each in seconds),
        "evidence": claim.evidence,
        "method": claim.method,
        "alpha": claim.alpha,
        "labels": label_figures(queue, claim, marks),
        "strata": _strata(queue, tally),
        "net_gain": _net_gain(queue, claim),
        "to_narrow": {"width": width, "rows": more} if claim.evidence == "random" else None,
    }
    return summary | {"statement": statement(queue, summary)}


def label_figures(queue: Queue, claim: Claim, marks: Mapping[int, Mark]) -> JsonObject:
    figures = {}
    for label in (*queue.labels, UNSURE):
        own = {group: mark for group, mark in marks.items() if mark.label == label and claim.tally.copies(group)}
        texts = len(own) if queue.distinct is not None else len({mark.content for mark in own.values()})
        low, high = claim.bounds(label)
        figures[label] = {"rows": claim.tally.rows_with(label), "texts": texts, "low": low, "high": high}
    return figures


def _strata(queue: Queue, tally: Tally) -> list[JsonObject] | None:
    if queue.by is None:
        return None
    return [
        {"value": value, "population": size, "prefix": stratum.prefix}
        for (value, size), stratum in zip(queue.strata, tally.strata, strict=True)
    ]


def _net_gain(queue: Queue, claim: Claim) -> JsonObject | None:
    if queue.others_differ is None or not set(PAIR_LABELS) <= set(queue.labels) or claim.evidence == "none":
        return None
    low, high = claim.net_gain()
    seen = claim.tally.rows_with(B_RIGHT) - claim.tally.rows_with(A_RIGHT)
    return {"seen": seen, "low": low, "high": high, "overall": not queue.others_differ}
