"""Reading every source of an import into the scratch folder."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

from workbench.document.messages import Message, Option, option_message
from workbench.errors import Notice, WorkbenchError, unknown_name
from workbench.importing.options import ImportOptions, place_of_option
from workbench.importing.recipe_options import options_for
from workbench.importing.roles.columns import flatten_in_slices
from workbench.importing.roles.corpus_file import find_corpus_file
from workbench.importing.roles.field_roles import Roles
from workbench.importing.roles.finder import find_roles
from workbench.importing.roles.names import VERDICT_NAMES, first_named, match_name
from workbench.importing.roles.survey import Survey
from workbench.importing.staging.parts import TablePart, stage_recognised
from workbench.importing.staging.plain_parquet import stage_as_it_stands
from workbench.importing.staging.staged import UNNAMED, StagedPart, StagedRecords, StagingOptions
from workbench.importing.staging.staged_source import StagedSource
from workbench.importing.staging.stored_fields import stored_fields
from workbench.importing.staging.workers import stage_parts, worker_count
from workbench.readers.limits import CHUNK_BYTES
from workbench.readers.sources import Recognised, Source, Table
from workbench.store.catalogue import Catalogue
from workbench.words import some

Progress = Callable[[int, int], None]
"""Told how many bytes have been read, and of how many."""

SMALLEST_PART = CHUNK_BYTES
"""Bytes. A reader looks hardest at a file's first chunk, which must not be cut short."""
_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class _TableJob:
    """One reading of a plain file, with the roles that are known before it starts."""

    staged: StagedSource
    table: Table
    roles: Roles
    parts: list[TablePart]
    as_it_stands: StagedPart | None = None
    """The outcome, where the file needs no staging."""


class SourceReader:
    def __init__(
        self,
        options: ImportOptions,
        catalogue: Catalogue,
        folder: Path,
        progress: Progress,
        *,
        without_ids: bool = False,
    ) -> None:
        """`without_ids` is for files whose ids were found to be new in each run."""
        self.notices: list[Notice] = []
        self._without_ids = without_ids
        self._catalogue = catalogue
        self._options = options
        self._folder = folder
        self._progress = progress
        self._part_numbers = count()
        self._bytes_done = 0
        self._bytes_total = 0

    def read(self, sources: Sequence[Source]) -> list[StagedSource]:
        """Stage the sources, apart from files in a folder that hold no results."""
        kept = self._sample_and_choose(sources)
        tables = [staged for staged in kept if isinstance(staged.source, Table)]
        corpus_index = find_corpus_file([staged.survey for staged in tables], self._options)
        if corpus_index is not None and not tables[corpus_index].preset.options:
            tables[corpus_index].is_corpus = True

        self._bytes_total = sum(staged.source.size for staged in kept)
        for staged in kept:
            if isinstance(staged.source, Recognised):
                self._read_recognised(staged, staged.source)
        self._read_tables(tables)
        self._check_named_fields(kept, tables)

        notices = []
        for staged in kept:
            notices += staged.source.notices
        self.notices += dict.fromkeys(notices)
        return kept

    def _sample_and_choose(self, sources: Sequence[Source]) -> list[StagedSource]:
        kept = []
        passed_over = []
        for source in sources:
            staged = StagedSource(source)
            if isinstance(source, Table):
                staged.survey = survey_of_sample(source)
                staged.survey.stored_as_fields = stored_fields(self._catalogue, staged)
                staged.is_corpus = source.preset.options.get("rows", False)
                if source.in_folder and not source.preset.options and not self._looks_like_results(staged.survey):
                    passed_over.append(str(source.path))
                    continue
            kept.append(staged)
        if passed_over:
            message = f"Passed over, having no id, text, verdict or output: {some(passed_over)}."
            self.notices.append(Notice("passed-over", message))
        return kept

    def _looks_like_results(self, survey: Survey) -> bool:
        roles = find_roles(survey, self._options)
        if roles.ids or roles.text:
            return True
        if first_named(VERDICT_NAMES, survey.fields) or match_name(self._options.verdict, survey.fields):
            return True
        return any(arm.output or arm.name for arm in roles.arms)

    def _read_recognised(self, staged: StagedSource, source: Recognised) -> None:
        self._advance(0)  # A large file may be parsed whole before its first record comes.
        options = self._options_for_next_part()
        staged.part_numbers = [options.part_number]
        staged.set_parts([stage_recognised(source, options, self._advance)])
        self._refuse_rejects(staged)
        # An arm that the source names is kept even if it has no record, and the source decides the order.
        named_arms: dict[str | None, StagedRecords] = {name: StagedRecords() for name in source.arms}
        staged.arms = named_arms | staged.arms
        staged.roles = dict(source.roles)

    def _read_tables(self, tables: list[StagedSource]) -> None:
        """Roles come from a sample. A file whose later records would change them, or its encoding, is read again."""
        while tables:
            jobs = [self._plan(staged) for staged in tables]
            # The parts of all the files go out together, so that several files keep several workers busy.
            all_parts = []
            for job in jobs:
                if not job.as_it_stands:
                    all_parts += job.parts
            staged_parts = iter(stage_parts(all_parts, self._advance))

            tables = []
            for job in jobs:
                _collect(job, [job.as_it_stands] if job.as_it_stands else list(islice(staged_parts, len(job.parts))))
                if self._must_read_again(job):
                    tables.append(job.staged)
                    self._bytes_total += job.table.size
                else:
                    self._finish_table(job.staged, job.roles)

    def _plan(self, staged: StagedSource) -> _TableJob:
        table = staged.source
        assert isinstance(table, Table)
        roles = self._roles(staged)
        part_count = 1
        if table.splittable:
            part_count = min(worker_count(), max(table.size // SMALLEST_PART, 1))
        parts = []
        for index in range(part_count):
            parts.append(TablePart(table, roles, index, part_count, self._options_for_next_part()))
        as_it_stands = stage_as_it_stands(table, roles, staged.survey, parts[0].options)
        if as_it_stands:
            self._bytes_total -= table.size
        return _TableJob(staged, table, roles, parts, as_it_stands)

    def _must_read_again(self, job: _TableJob) -> bool:
        if job.staged.rejects and job.table.detect_encoding_again():
            return True
        return self._roles(job.staged) != job.roles

    def _roles(self, staged: StagedSource) -> Roles:
        roles = find_roles(staged.survey, options_for(staged.source, self._options))
        if staged.is_corpus:
            return replace(roles, arms=())
        if self._without_ids or not (staged.preset.has_ids or self._options.id):
            return replace(roles, ids=())
        return roles

    def _finish_table(self, staged: StagedSource, roles: Roles) -> None:
        self._refuse_rejects(staged)
        path = staged.source.path
        staged.roles = roles.summary(staged.survey)
        if roles.secrets:
            message = f"{path}: the values of {some(roles.secrets)} look like secrets, and were not stored."
            self.notices.append(Notice("redacted", message))
        if staged.arms:
            return
        if not (self._options.arm and self._options.corpus):
            remedy = Message(
                "To keep it as an arm that measured nothing, give {arm} and {corpus}.",
                arm=Option("arm"),
                corpus=Option("corpus"),
            )
            raise WorkbenchError("it holds no usable record", place=str(path), remedy=remedy)
        staged.arms = {UNNAMED: StagedRecords()}

    def _options_for_next_part(self) -> StagingOptions:
        return StagingOptions(
            folder=self._folder,
            part_number=next(self._part_numbers),
            skip_bad=self._options.skip_bad,
            whole_texts=self._options.texts_used_in_sql(),
        )

    def _advance(self, size: int) -> None:
        self._bytes_done += size
        self._progress(min(self._bytes_done, self._bytes_total), self._bytes_total)

    def _refuse_rejects(self, staged: StagedSource) -> None:
        if not staged.rejects or self._options.skip_bad:
            return
        first = staged.rejects[0]
        place = first.file
        if first.line:
            line_word = staged.line_word if isinstance(staged.source, Table) else "line"
            place = f"{first.file}, {line_word} {first.line}"
        remedy = Message(
            "{mend} Or give {option} to import the rest.",
            mend=first.remedy or "Mend it.",
            option=Option("skip-bad"),
        )
        raise WorkbenchError(first.cause, place=place, remedy=remedy, code="bad-record")

    def _check_named_fields(self, sources: list[StagedSource], tables: list[StagedSource]) -> None:
        """An option may speak of the corpus's file or the arms' alone, but an id has to be in all."""
        for option, name in self._options.named_fields():
            if sources and not tables:
                raise WorkbenchError(
                    f"the format {sources[0].source.format} fixes its own roles",
                    place=option_message(option),
                    remedy=Message("Drop the option, or read it as plain data with {option}.", option=Option("format")),
                )
            lacking = [staged for staged in tables if _lacks_field(staged.survey, name)]
            if lacking and (option == "id" or len(lacking) == len(tables)):
                place = place_of_option(str(lacking[0].source.path), option)
                raise unknown_name("field", name, lacking[0].survey.fields, place=place)


def _collect(job: _TableJob, staged_parts: list[StagedPart]) -> None:
    job.staged.part_numbers = [part.options.part_number for part in job.parts]
    job.staged.set_parts(staged_parts)
    notices = []
    for part in staged_parts:
        notices += part.notices
    job.table.notices = notices


def _lacks_field(survey: Survey, name: str) -> bool:
    """Whether a file with records has no such field, arm among its dotted headers, or field inside an arm."""
    if not survey.fields or match_name(name, survey.fields):
        return False
    return not any(known.startswith(f"{name}.") or known.endswith(f".{name}") for known in survey.fields)


def survey_of_sample(table: Table) -> Survey:
    survey = Survey()
    # Closing the generator closes the file, which is left unfinished.
    with closing(chunk for chunk in table.chunks()) as chunks:
        for chunk in chunks:
            if chunk.rows:
                _part, columns = next(flatten_in_slices(chunk.rows[:_SAMPLE_ROWS]))
                survey.add(columns)
                break
    return survey
