"""From sources to the store: stage, index and publish. It publishes everything or nothing."""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from workbench.document.messages import Message, Option, joined
from workbench.errors import Notice, WorkbenchError
from workbench.importing.context_spans import any_context_span, warn_of_spans_outside
from workbench.importing.indexing.from_staged import type_records
from workbench.importing.indexing.index_writer import IndexWriter, WrittenIndex
from workbench.importing.indexing.naming import stem
from workbench.importing.indexing.pairing.shared_ids import SharedId, find_shared_id
from workbench.importing.indexing.typed_records import TypedRecords
from workbench.importing.options import ImportOptions
from workbench.importing.recipe_text import recipe_text
from workbench.importing.result import Imported, ImportedSource
from workbench.importing.staging.read_sources import Progress, SourceReader
from workbench.importing.staging.scratch_database import scratch_database
from workbench.importing.staging.staged_source import StagedSource, all_rejects
from workbench.importing.totals.check import totals_that_differ, totals_were_mended, with_totals_warnings
from workbench.importing.warnings import warning_about_rejects, warnings_about_arms
from workbench.readers.files.disk import STANDARD_INPUT
from workbench.readers.sources import Preset, Source
from workbench.store.database import Database
from workbench.store.files import sha256_of
from workbench.store.layout import INDEX
from workbench.store.manifest import Arm, Corpus, Manifest
from workbench.store.publishing import import_lock, publish
from workbench.store.store import Store
from workbench.store.texts import volume_name
from workbench.words import some


@dataclass
class ImportSteps:
    store: Store
    options: ImportOptions
    scratch: Path
    paths: Sequence[Path]
    """As the user gave them."""
    notices: list[Notice]

    def run(self, sources: Sequence[Source], progress: Progress) -> Imported:
        notices_before_reading = list(self.notices)
        staged_sources = self._stage(sources, progress)
        db = scratch_database(self.scratch)
        with closing(db):
            incoming = type_records(db, staged_sources, self.options)
            shared_id = find_shared_id(self.store, db, incoming, self.options)
            if shared_id:
                self._pair_by(shared_id)
                self.notices = [*notices_before_reading, shared_id.notice]
                staged_sources = self._stage(sources, progress, without_ids=shared_id.field is None)
                incoming = type_records(db, staged_sources, self.options)
            index = self._index_and_publish(db, incoming)
            only_ids = _only_ids(db, incoming, index.corpus) if self.options.rows else None
        rejects = all_rejects(staged_sources)
        if rejects:
            self.notices.append(warning_about_rejects(rejects))
        recipe = None
        if self.options.dry_run and self.options.recipe is None:
            recipe = recipe_text(staged_sources, incoming, index.arms, self.options)
        return Imported(
            corpus=index.corpus,
            arms=index.arms,
            unchanged=[arm.name for arm in index.arms if arm not in index.new_arms],
            changed=index.changes_store,
            sources=[_describe(staged, incoming, index.arms) for staged in staged_sources],
            rejected=rejects,
            dry_run=self.options.dry_run,
            warnings=self.notices,
            only_ids=only_ids,
            recipe=recipe,
        )

    def _pair_by(self, shared_id: SharedId) -> None:
        """Go on as if the user had given the options."""
        if shared_id.field:
            self.options = replace(self.options, id=(shared_id.field,))
        if shared_id.has_repeats and self.options.duplicates is None:
            self.options = replace(self.options, duplicates="repeats")

    def _stage(self, sources: Sequence[Source], progress: Progress, *, without_ids: bool = False) -> list[StagedSource]:
        reader = SourceReader(self.options, self.store.catalogue(), self.scratch, progress, without_ids=without_ids)
        staged_sources = reader.read(sources)
        self.notices += reader.notices
        if staged_sources:
            return staged_sources
        # The warnings say which files were passed over.
        passed_over = [notice.message for notice in self.notices]
        cause = joined(" ", ["it holds no results.", *passed_over])
        remedy = Message("Name a file, and give {option} if need be.", option=Option("format"))
        raise WorkbenchError(cause, place=some(map(str, self.paths)), remedy=remedy)

    def _index_and_publish(self, db: Database, incoming: list[TypedRecords]) -> WrittenIndex:
        folder = self.scratch / "import"
        folder.mkdir()
        as_read = [copy(records) for records in incoming]
        # The index builds on what the store holds, so no other import may publish in the meantime.
        lock = nullcontext() if self.options.dry_run else import_lock(self.store)
        with lock:
            were_mended = partial(totals_were_mended, db, as_read, self.options)
            writer = IndexWriter(self.store, db, incoming, self.options, were_mended)
            index = writer.write(folder / INDEX, default_corpus_name=stem(self.paths[0]))
            self.notices += index.notices
            self.notices += warnings_about_arms(db, index.arms, incoming, self.options)
            index = self._check_totals(db, as_read, index)
            if index.changes_store and not self.options.dry_run:
                has_context_spans = any_context_span(db, incoming)
                if has_context_spans:
                    # Version 0.1 would show them in the row's text.
                    self.store.require_format(2)
                self._publish(index, folder, incoming)
                if has_context_spans:
                    self.notices += warn_of_spans_outside(self.store, index.new_arms)
        return index

    def _check_totals(self, db: Database, as_read: list[TypedRecords], index: WrittenIndex) -> WrittenIndex:
        """Warn of totals that differ, and store the warning with each new arm."""
        differing = totals_that_differ(db, as_read, index.arms, self.options)
        self.notices += [each.notice for each in differing]
        new_arms = {arm.uid: with_totals_warnings(arm, differing) for arm in index.new_arms}
        arms = [new_arms.get(arm.uid, arm) for arm in index.arms]
        return replace(index, arms=arms, new_arms=list(new_arms.values()))

    def _publish(self, index: WrittenIndex, folder: Path, incoming: list[TypedRecords]) -> None:
        volume_sizes = self._move_volumes(index, folder)
        checksums: dict[int, int] = {}
        for records in incoming:
            for staged in records.sources:
                checksums |= staged.volume_checksums
        manifest = Manifest(
            uid=index.uid,
            number=self.store.catalogue().last_number + 1,
            corpus=index.corpus if index.corpus_is_new else None,
            arms=index.new_arms,
            index_sha256=sha256_of(folder / INDEX),
            volumes=volume_sizes,
            volume_checksums={volume: checksums[volume] for volume in volume_sizes},
        )
        named = [Path("/dev/stdin") if path == STANDARD_INPUT else path for path in self.paths]
        self.notices += publish(self.store, folder, manifest, named)

    def _move_volumes(self, index: WrittenIndex, folder: Path) -> dict[int, int]:
        """Move the text files that the new index points to beside it, and return their sizes."""
        volumes = set(index.corpus.volumes)
        for arm in index.new_arms:
            volumes.update(arm.volumes)
        sizes = {}
        for volume in sorted(volumes):
            path = self.scratch / volume_name(volume)
            # The others belong to earlier imports.
            if path.exists():
                sizes[volume] = path.stat().st_size
                path.rename(folder / path.name)
        return sizes


def _only_ids(db: Database, incoming: list[TypedRecords], corpus: Corpus) -> list[str] | None:
    """The ids that were imported, unless they are all of the corpus's."""
    if not incoming:
        return None
    ids = " UNION ".join(f"SELECT DISTINCT id FROM {records.sql}" for records in incoming)
    if db.value(f"SELECT count(*) FROM ({ids})") >= corpus.rows:
        return None
    return db.column(ids)


def _describe(staged: StagedSource, incoming: list[TypedRecords], arms: list[Arm]) -> ImportedSource:
    names = [records.arm for records in incoming if staged in records.sources]
    own_arms = [arm for arm in arms if arm.name in names]
    roles = dict(staged.roles)
    if own_arms and own_arms[0].verdict:
        roles["verdict"] = own_arms[0].verdict
    source = staged.source
    # A recipe's fields are its own making, and would be gone once an option had it stand aside.
    examples = staged.survey.examples() if staged.preset == Preset() else {}
    return ImportedSource(source.path, source.format, roles, [arm.name for arm in own_arms], examples)
