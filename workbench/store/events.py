"""The journal's events: decisions, which shape the store, and readings, which a queue's reviewers make."""

from typing import Literal

from msgspec import Struct

from workbench.model import JsonObject

Thing = Literal["arm", "corpus", "queue"]


class Event(Struct, kw_only=True, tag_field="type", gc=False):
    """The journal fills these in as it appends."""

    writer: str = ""
    sequence: int = 0
    counter: int = 0
    at: str = ""

    @property
    def id(self) -> str:
        return f"{self.writer}:{self.sequence}"

    @property
    def order(self) -> tuple[int, str, int]:
        return self.counter, self.writer, self.sequence


class Queue(Struct, frozen=True, kw_only=True):
    """A frozen population, the order to read it in and the labels on offer."""

    uuid: str
    name: str
    corpus: str
    corpus_name: str
    arms: list[str]
    """The uids of the versions that it pins."""
    arm_names: list[str]
    on: str | None
    selection: JsonObject
    description: str
    population: int
    population_digest: str
    population_sha256: str
    order: Literal["random", "source", "sorted", "picked"]
    seed: str
    seed_chosen: bool
    size: int | None
    declared_size: int | None
    """The size at which alpha was split, by this queue or an earlier one with its seed."""
    declared_by: str | None
    by: str | None
    strata: list[tuple[str | None, int]]
    distinct: int | None
    distinct_by: str | None
    texts: int
    """How many different contents the population has, whether or not copies are folded."""
    each_output: bool
    conflicts: str | None
    labels: list[str]
    question: str
    blind: bool
    highlight: str | None


class QueueMade(Event, tag="queue"):
    queue: Queue


class QueueGrown(Event, tag="grow"):
    queue: str
    size: int


class LabelAdded(Event, tag="add-label"):
    queue: str
    label: str


class Renamed(Event, tag="rename"):
    kind: Thing
    target: str
    """A lineage, or a queue's uuid."""
    name: str


class Removed(Event, tag="remove"):
    kind: Thing
    target: str


class Shipped(Event, tag="ship"):
    corpus: str | None
    """A lineage. None speaks for any corpus that has no mark of its own."""
    arm: str | None
    config: JsonObject


class Reading(Event):
    queue: str
    reviewer: str


class Shown(Reading, tag="shown"):
    row: str


class Marked(Reading, tag="label"):
    row: str
    content: str
    label: str | None
    """None is a skip."""
    offered: list[str]
    how: Literal["keyboard", "imported", "model"] = "keyboard"
    seconds: float | None = None
    seen: float | None = None


class Noted(Reading, tag="note"):
    row: str
    note: str


class Undone(Reading, tag="undo"):
    target: str


class Redone(Reading, tag="redo"):
    target: str


DecisionEvent = QueueMade | QueueGrown | LabelAdded | Renamed | Removed | Shipped
ReadingEvent = Shown | Marked | Noted | Undone | Redone
