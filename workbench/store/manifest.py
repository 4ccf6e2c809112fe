"""What an import says of itself: the corpus version and the arm versions in its index."""

from typing import Literal

from msgspec import Struct

from workbench.model import JsonObject

OUTPUT = "output"
"""The name of the measure that compares output texts."""
VERDICT = "verdict"
"""The name that stands for each arm's own default measure."""

Kind = Literal["boolean", "number", "category", "text"]

_STORED_KEYS = {"has_reasons": "has_holes", "always_measured": "standing", "measured_outputs": "sound_outputs"}
"""The attributes that have another name in `manifest.json`."""


def import_uid_of(version_uid: str) -> str:
    """A version's uid is `IMPORT/TABLE`."""
    return version_uid.partition("/")[0]


class Field(Struct, frozen=True, omit_defaults=True, rename=_STORED_KEYS):
    """A scalar field. Its `column` has a plain name, since SQL names ignore letter case."""

    name: str
    column: str
    kind: Kind
    sql_type: str
    two_valued: bool = False
    has_reasons: bool = False
    """Whether `COLUMN_hole` holds reasons, such as NaN, for values that are missing."""
    has_long: bool = False
    """Whether some values stand in the column as a digest, and whole among the row's extras."""
    always_measured: bool = False
    """Whether its values count even in a record that failed, as a checkpoint's size does."""
    measured: int = 0
    """The outputs that have a value."""
    measured_rows: int = 0
    """The rows that have a value in at least one repeat."""
    total: float | None = None
    table: str | None = None
    """Never stored. For a measure that is an expression, the view that has its column beside the arm's own."""

    @property
    def numeric(self) -> bool:
        return self.kind in ("boolean", "number")

    @property
    def mean(self) -> float | None:
        if self.total is None or not self.measured:
            return None
        return self.total / self.measured


ATTEMPTS = Field("attempts", "run_attempts", "number", "INTEGER", always_measured=True)
WALL_SECONDS = Field("wall_seconds", "run_seconds", "number", "DOUBLE")
RUN_FIELDS = (ATTEMPTS, WALL_SECONDS)
"""What a replay records of each run."""


class Version(Struct, frozen=True, kw_only=True):
    """What a corpus version and an arm version have in common."""

    uid: str
    """`IMPORT/TABLE`."""
    lineage: str
    """The uid of the first version, which outlasts renames and replacements."""
    name: str
    fields: list[Field]
    texts: list[str]
    """The texts that it has columns for, such as `text`, `output` and `extras`."""
    volumes: list[int]
    """The text files that its texts are in. Some may belong to earlier imports."""
    sources: list[str]

    @property
    def import_uid(self) -> str:
        return import_uid_of(self.uid)

    @property
    def table(self) -> str:
        return self.uid.partition("/")[2]

    def field(self, name: str) -> Field | None:
        """The field of this name or, failing that, of this name in another letter case."""
        for field in self.fields:
            if field.name == name:
                return field
        for field in self.fields:
            if field.name.lower() == name.lower():
                return field
        return None


class Corpus(Version, frozen=True, kw_only=True):
    """One version of a corpus. A later version only adds rows at the end, so a position never moves."""

    rows: int
    epoch: int
    """How many times existing texts were changed. Arms of one epoch saw the same corpus texts."""
    grouped: bool
    rejected: list[JsonObject]


class Repair(Struct, frozen=True):
    """What `--unmeasured-where` set aside, and the figures without it."""

    where: str
    because: str
    outputs: int
    before: list[Field]


class ImportWarning(Struct, frozen=True):
    """A doubt about how an arm was read. `text` follows the arm's name, which may change."""

    code: str
    text: str
    measure: str | None = None
    """The measure that it is about, or None if it is about them all."""


class Arm(Version, frozen=True, kw_only=True, rename=_STORED_KEYS):
    """One version of an arm. Its table has a line for each position of the corpus version that it ran on."""

    corpus: str
    """The uid of the corpus version that it ran on."""
    config: JsonObject
    origin: JsonObject
    verdict: str | None
    """None where several measures could be the verdict."""
    roles: JsonObject
    pairing: Literal["id", "text", "position"]
    digest: str
    rows: int
    """The rows that it has a record for."""
    outputs: int
    measured_outputs: int
    """The records whose status leaves them measured."""
    rows_with_output: int
    repeats: int
    """The most records that any row has. Above 1, `TABLE_records` holds them and `TABLE` their means."""
    has_spans: bool
    apart: bool
    """Whether it came with other arms and shares no row with them, so that it isn't lacking their rows."""
    rejected: list[JsonObject]
    repair: Repair | None
    imported_at: str
    warnings: tuple[ImportWarning, ...] = ()
    run_fields: tuple[Field, ...] = ()
    """Those of `RUN_FIELDS` that it has. Kept out of `fields`, they are in no digest, and are used only by name."""

    def field(self, name: str) -> Field | None:
        """A field of the user's comes before a run field of the same name."""
        return Version.field(self, name) or self.run_field(name)

    def run_field(self, name: str) -> Field | None:
        return next((field for field in self.run_fields if field.name == name), None)

    @property
    def attempts(self) -> int | None:
        """None unless they are on record for every output."""
        field = self.run_field(ATTEMPTS.name)
        if field is None or field.total is None or field.measured < self.outputs:
            return None
        return int(field.total)

    @property
    def retries(self) -> int | None:
        return None if self.attempts is None else self.attempts - self.outputs

    def measure(self, name: str) -> Field | None:
        """The measure of this name, where `verdict` is the default one and `output` the output text."""
        if name == VERDICT and self.verdict is not None:
            name = self.verdict
        if name == OUTPUT and OUTPUT in self.texts:
            # Outputs are compared by their digests, so that no text has to be read.
            return Field(
                name=OUTPUT,
                column="output_digest",
                kind="text",
                sql_type="UUID",
                measured=self.rows_with_output,
                measured_rows=self.rows_with_output,
            )
        return self.field(name)

    @property
    def measure_names(self) -> list[str]:
        names = [field.name for field in self.fields if field.kind != "text" or field.name == self.verdict]
        if OUTPUT in self.texts:
            names.append(OUTPUT)
        return names


class Manifest(Struct, frozen=True):
    """One import."""

    uid: str
    number: int
    """Its place among the store's imports, from 1."""
    corpus: Corpus | None
    """None if it left the corpus as it was."""
    arms: list[Arm]
    index_sha256: str
    volumes: dict[int, int]
    """The size in bytes of each text file beside the index."""
    replaces: list[str] = []
    """The uids of the versions that it takes the place of. Version 0.1 left this out."""
    volume_checksums: dict[int, int] = {}
    """The CRC-32 of each text file. Version 0.1 left this out."""

    @property
    def versions(self) -> list[Arm | Corpus]:
        return [self.corpus, *self.arms] if self.corpus else list(self.arms)
