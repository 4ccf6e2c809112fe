"""One arm's records, or a corpus file's rows, as a typed SQL relation over the staged files."""

from dataclasses import dataclass, field
from typing import Literal

from workbench.errors import Notice
from workbench.importing.staging.staged import PART_SHIFT, StagedRecords
from workbench.importing.staging.staged_source import StagedSource
from workbench.readers.sources import ArmInfo
from workbench.store.manifest import Field
from workbench.store.texts import TRANSCRIPT
from workbench.words import some

TEXTS = ("text", "reference", "context", "row_extras", "output", "arm_extras", TRANSCRIPT)
"""The texts that a record may have. Their order is part of an arm's digest."""


@dataclass(eq=False)
class TypedRecords:
    """Later steps, such as supplying ids and settling duplicates, wrap `sql` and keep the other attributes true."""

    arm: str | None
    """The arm's name, or None for rows of the corpus."""
    sources: list[StagedSource]
    staged: StagedRecords
    info: ArmInfo
    sql: str = ""
    """Has the columns ordinal, line, place, id, repeat, "group", spans and status, then those of texts and fields."""
    in_order: bool = True
    """Whether `sql` still gives the records in the order of their ordinals."""
    aligned: bool = False
    """Whether its records are the corpus's first rows, one each and in order, so that no join by id is needed."""
    paired: bool = False
    """Whether each record is known to have an id of the corpus, and no two the same."""
    row_fields: list[Field] = field(default_factory=list)
    arm_fields: list[Field] = field(default_factory=list)
    verdict: str | None = None
    """The measure that an option, the format or a usual name makes the verdict."""
    status_is_result: bool = False
    """Whether a field named `status` says pass or fail, and so is a result like any other."""
    pairing: Literal["id", "text", "position"] = "id"
    repeats: int = 1
    """The most records that any row has."""
    notices: list[Notice] = field(default_factory=list)

    def has(self, column: str) -> bool:
        """Whether any record has an `id`, a `text`, an `output` or the like."""
        return column in self.staged.columns

    @property
    def place(self) -> str:
        return some((str(staged.source.path) for staged in self.sources), 3)

    def place_of_record(self, ordinal: int, line: int, place: str | None) -> str:
        """Where a record is, from its columns of these names."""
        if place:
            return place
        part_number = ordinal >> PART_SHIFT
        staged = next(staged for staged in self.sources if part_number in staged.part_numbers)
        if len(self.sources) > 1:
            return f"{staged.source.path} {staged.line_word} {line}"
        return f"{staged.line_word} {line}"
