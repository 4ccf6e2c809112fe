"""One source of an import, with what was staged from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from workbench.importing.roles.field_roles import RoleSummary
from workbench.importing.roles.survey import Survey
from workbench.importing.staging.staged import StagedPart, StagedRecords
from workbench.model import JsonObject
from workbench.readers.files.disk import STANDARD_INPUT
from workbench.readers.files.downloads import url_of
from workbench.readers.sources import ArmInfo, Preset, Recognised, Reject, Source, Table

IN_MEMORY = Path("<data>")
"""Stands for the path of data that came from Python, as `-` does for standard input."""


@dataclass(eq=False)
class StagedSource:
    source: Source
    arms: dict[str | None, StagedRecords] = field(default_factory=dict)
    """Under the names that the source gives them. Rows of the corpus are under None."""
    roles: RoleSummary = field(default_factory=dict)
    rejects: list[Reject] = field(default_factory=list)
    part_numbers: list[int] = field(default_factory=list)
    """The numbers that its records' ordinals start with."""
    survey: Survey = field(default_factory=Survey)
    volume_checksums: dict[int, int] = field(default_factory=dict)
    is_corpus: bool = False
    """Whether the other files of the import show that this one holds no arm."""

    @property
    def line_word(self) -> str:
        if isinstance(self.source, Table):
            return self.source.line_word
        return "record"

    @property
    def preset(self) -> Preset:
        return self.source.preset if isinstance(self.source, Table) else Preset()

    def set_parts(self, parts: Sequence[StagedPart]) -> None:
        """Put the parts together, in place of any earlier reading. Each counted its lines from its own start."""
        self.arms = {}
        self.rejects = []
        lines_before = 0
        for part in parts:
            self.survey.merge(part.survey)
            self.volume_checksums |= part.volume_checksums
            for reject in part.rejects:
                if reject.line:
                    reject = replace(reject, line=lines_before + reject.line)
                self.rejects.append(reject)
            for arm, staged in part.arms.items():
                for file in staged.files:
                    file.lines_before = lines_before
                self.arms.setdefault(arm, StagedRecords()).merge(staged)
            lines_before += part.last_line


class SourceArm(NamedTuple):
    """One source's share of an arm or, where `name` is None, its rows of the corpus."""

    staged_source: StagedSource
    name: str | None
    """The name that the source gives the arm."""

    @property
    def source(self) -> Source:
        return self.staged_source.source

    @property
    def records(self) -> StagedRecords:
        return self.staged_source.arms[self.name]

    @property
    def info(self) -> ArmInfo:
        if isinstance(self.source, Recognised):
            return self.source.arms.get(self.name or "", ArmInfo())
        preset = self.source.preset
        return ArmInfo(preset.configs.get(self.name or "", {}), preset.options.get("verdict"))


def stored_paths(sources: Sequence[StagedSource]) -> list[str]:
    """The paths by which the store knows these sources again. A pipe has none, and nor has data from Python."""
    paths = set()
    for staged in sources:
        path = staged.source.path
        if path not in (STANDARD_INPUT, IN_MEMORY) and (path.is_file() or path.is_dir()):
            paths.add(url_of(path) or str(path.resolve()))
    return sorted(paths)


def all_rejects(sources: Sequence[StagedSource]) -> list[Reject]:
    rejects = []
    for staged in sources:
        rejects += staged.rejects
    return rejects


def rejects_json(rejects: Sequence[Reject]) -> list[JsonObject]:
    """Bad records as a manifest keeps them and an import reports them."""
    records = []
    for reject in rejects:
        file = url_of(Path(reject.file)) or reject.file
        records.append({"file": file, "line": reject.line, "cause": reject.cause})
    return records
