"""What is known of an arm's records, or a corpus's rows, once they are staged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from workbench.errors import Notice
from workbench.importing.roles.survey import Survey
from workbench.model import JsonObject
from workbench.readers.sources import Reject

LONGEST_VALUE = 1000
"""A longer string goes whole to the flat file, and the index holds its digest."""
PART_SHIFT = 36
"""A record's ordinal is its part's number, shifted left by this, plus its place in the part."""
UNNAMED = ""
"""The arm of a file that names none. It is given a name once all the files are known."""

Owner = Literal["row", "arm"]
"""Whether a field describes the row, or is part of one arm's result."""


@dataclass
class StagedField:
    """Every field is staged as strings, and typed only when all of its values are known."""

    owner: Owner
    name: str
    types: set[str] = field(default_factory=set)
    """Of `bool`, `int`, `float`, `nan`, `str`, `untyped` (a cell of CSV) and `other` (a list, a huge integer)."""
    has_prose: bool = False
    has_long: bool = False
    """Whether some values are staged as their digest."""
    decimal_comma: bool = False
    """Whether its file is of a kind in which a comma is likely to be the decimal mark."""
    none_means: Literal["answer", "missing"] | None = None
    """Set for a gold field, or an arm's answer, in which some value is the word None."""

    @property
    def column(self) -> str:
        """Its name in the staged files: one that no other field has, in any letter case."""
        name_bytes = self.name.encode("utf-8", "surrogatepass")
        return f"{self.owner}_{name_bytes.hex()}"

    def merge(self, other: "StagedField") -> None:
        self.types |= other.types
        self.has_prose |= other.has_prose
        self.has_long |= other.has_long
        self.decimal_comma |= other.decimal_comma
        self.none_means = self.none_means or other.none_means


@dataclass
class StagedFile:
    path: Path
    lines_before: int = 0
    """The lines of the source that came before the part that this file was staged from."""
    select: str | None = None
    """For the copy of a source, SQL that gives its columns the staged names. Its fields keep their types."""


@dataclass
class StagedRecords:
    count: int = 0
    files: list[StagedFile] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)
    """Which of a batch's `strings` and `texts` any record has."""
    row_fields: dict[str, StagedField] = field(default_factory=dict)
    arm_fields: dict[str, StagedField] = field(default_factory=dict)
    configs: list[JsonObject] = field(default_factory=list)

    def all_fields(self) -> Iterator[StagedField]:
        yield from self.row_fields.values()
        yield from self.arm_fields.values()

    def field_named(self, owner: Owner, name: str) -> StagedField:
        """The field, which is added if it is new."""
        fields = self.row_fields if owner == "row" else self.arm_fields
        if name not in fields:
            fields[name] = StagedField(owner, name)
        return fields[name]

    def merge(self, other: "StagedRecords") -> None:
        self.count += other.count
        self.files += other.files
        self.columns |= other.columns
        self.add_configs(other.configs)
        for theirs in other.all_fields():
            self.field_named(theirs.owner, theirs.name).merge(theirs)

    def add_configs(self, configs: list[JsonObject]) -> None:
        new_configs = [config for config in configs if config not in self.configs]
        # Two are enough to tell that they differ.
        self.configs = (self.configs + new_configs)[:2]


@dataclass
class StagedPart:
    """The outcome of reading one part of one source."""

    arms: dict[str | None, StagedRecords] = field(default_factory=dict)
    """Rows of the corpus are under None."""
    survey: Survey = field(default_factory=Survey)
    rejects: list[Reject] = field(default_factory=list)
    last_line: int = 0
    volume_checksums: dict[int, int] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    """A table's warnings, which would otherwise stay in the process that read it."""


@dataclass(frozen=True)
class StagingOptions:
    """How one part is to be staged."""

    folder: Path
    part_number: int
    """Orders this part's records among those of the whole import."""
    skip_bad: bool
    whole_texts: frozenset[str]
    """The texts that the import's own SQL looks into, which are staged in full beside their digests."""
