"""The sentences that say what was read, how it was chosen and what follows."""

from workbench.document import figure, percent
from workbench.errors import count
from workbench.model import JsonObject
from workbench.review.labels import UNSURE
from workbench.store.events import Queue

_ORDERS = {"source": "in source order", "sorted": "in a sorted order", "picked": "picked by hand"}


def statement(queue: Queue, summary: JsonObject) -> str:
    """Made from the summary's other keys alone, so that `verify` can make it again."""
    if summary["labelled_by"] != "keyboard":
        return _of_imported(queue, summary)
    if summary["evidence"] == "none":
        by = f" by {summary['reviewer']}" + f" ({summary['skipped']:,} skipped)" * bool(summary["skipped"])
        return f"None of the {_population(queue)} has been read{by}, so nothing follows about them."
    parts = [_what_was_read(queue, summary), _what_follows(queue, summary), *_reservations(queue, summary)]
    return " ".join(parts)


def promise(population: int, *, order: str, size: int | None, distinct: bool, by: str | None, draw: int = 1) -> str:
    """What a reading will let one claim, said before it starts."""
    census = f"Labelling all {population:,} gives exact counts."
    if order != "random" or draw > 1:
        chosen = _ORDERS.get(order, f"in a second draw (draw {draw})")
        return f"Rows read {chosen} give counts of those rows, and no rate for the rest. {census}"
    strata = f", summed over the strata of {by}" * bool(by)
    if size and size < population and not distinct:
        return (
            f"Reading exactly {size:,} gives the tightest 95% bounds on each label's count in all {population:,} rows"
            f"{strata}. Stopping sooner or reading on gives wider ones that still hold."
        )
    return f"Stop when you like: at every row there are 95% bounds on each label's count{strata}. {census}"


def span(low: int, high: int, *, signed: bool = False) -> str:
    if low == high:
        return figure(low, signed=signed)
    return f"{figure(low, signed=True)} to {figure(high, signed=True)}" if signed else f"{low:,}–{high:,}"


def _unit(queue: Queue) -> str:
    return "output" if queue.each_output else "row"


def _population(queue: Queue) -> str:
    rows = f"{count(queue.population, _unit(queue))} {queue.description}"
    return f"{rows} (corpus {queue.corpus_name})" if queue.arms else rows


def _what_was_read(queue: Queue, summary: JsonObject) -> str:
    judged, blind = summary["read"] + summary["reused"], ", blind to the arms" * queue.blind
    is_census = summary["evidence"] == "census"
    reach = f"all {_population(queue)}" if is_census else f"{summary['covered']:,} of the {_population(queue)}"
    if queue.distinct is not None:
        alike = f"with the same {queue.distinct_by}" if queue.distinct_by else "of the same content"
        texts = (
            f"all {count(queue.distinct, 'text')}" if is_census else f"{judged:,} of {count(queue.distinct, 'text')}"
        )
        reach = f"{texts} which, standing for their copies ({_unit(queue)}s {alike}), cover {reach}"
    return f"{summary['reviewer']} read {reach}{'' if is_census else f', {_how_chosen(queue, summary)}'}{blind}."


def _how_chosen(queue: Queue, summary: JsonObject) -> str:
    if queue.order != "random":
        sorted_by = f"sorted by {queue.selection['sort']}" if queue.order == "sorted" else ""
        return sorted_by or _ORDERS[queue.order]
    facts = [f"seed {queue.seed}" + ", chosen by the user" * queue.seed_chosen]
    facts += [f"stratified by {queue.by}"] * bool(queue.by)
    facts += [f"draw {summary['draw']} of these rows"] * (summary["draw"] > 1)
    if not summary["prefix"]:
        return f"picked by hand from a random order ({'; '.join(facts)})"
    at_size = summary["method"] == "fixed-size"
    return (
        f"in random order ({'; '.join(facts)}), stopping {'at the size declared beforehand' if at_size else 'at will'}"
    )


def _what_follows(queue: Queue, summary: JsonObject) -> str:
    labels, unit = summary["labels"], _unit(queue)
    bounded = {name: span(labels[name]["low"], labels[name]["high"]) for name in queue.labels}
    if summary["evidence"] == "census":
        texts = {
            name: f" ({count(each['texts'], 'text')})" * (queue.distinct is not None) for name, each in labels.items()
        }
        return f"That is a census: {', '.join(f'{rows} {name}{texts[name]}' for name, rows in bounded.items())}."
    if summary["evidence"] == "random":
        each = "; ".join(f"{rows} {name} ({labels[name]['rows']:,} seen)" for name, rows in bounded.items())
        return f"With 95% confidence for each label, the {count(queue.population, unit)} hold: {each}."
    rest = count(queue.population - summary["covered"], f"other {unit}")
    return f"Of those: {_counts(summary)}. This is a convenience sample, and says nothing of the {rest}."


def _counts(summary: JsonObject) -> str:
    return ", ".join(f"{each['rows']:,} {name}" for name, each in summary["labels"].items() if each["rows"])


def _reservations(queue: Queue, summary: JsonObject) -> list[str]:
    unit, said = _unit(queue), []
    doubts = [f"{summary[kind]:,} {kind}" for kind in (UNSURE, "skipped") if summary[kind]]
    if doubts:
        said.append(
            f"The bounds count {' and '.join(doubts)} both ways." if summary["evidence"] != "convenience" else ""
        )
        said.append(f"Skipped: {count(summary['skipped'], unit)}." * bool(summary["skipped"] and not said[-1]))
    if queue.first_labels < len(queue.labels):
        added = ", ".join(queue.labels[queue.first_labels :])
        said.append(f"{unit.capitalize()}s labelled before {added} was on offer count as unsure for it.")
    if summary["reused"]:
        said.append(f"{count(summary['reused'], 'label')} came from reading the same content in another queue.")
    if partly := summary["read"] - summary["read_in_full"]:
        said.append(
            f"{partly:,} of the {summary['read']:,} read {'was' if partly == 1 else 'were'} not wholly on screen."
        )
    if summary["draws"] > summary["draw"]:
        said.append(f"These {unit}s were later drawn again under another seed.")
    return list(filter(None, said))


def _of_imported(queue: Queue, summary: JsonObject) -> str:
    kind = "model-labelled" if summary["labelled_by"] == "model" else "given imported labels"
    share = f"{summary['covered']:,} of the {_population(queue)} ({percent(summary['covered'] / queue.population)})"
    return f"{share} were {kind} by {summary['reviewer']}: {_counts(summary) or 'none'}. None of them counts as read."
