"""An import's records put together with what the store holds, into one index and the versions that describe it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from workbench.document.messages import Message, Option
from workbench.errors import Notice, WorkbenchError
from workbench.importing.indexing.arm_digest import arm_digest
from workbench.importing.indexing.arm_tables import volumes_in, write_arm_tables
from workbench.importing.indexing.corpus_table import CorpusTable
from workbench.importing.indexing.naming import unused_name
from workbench.importing.indexing.pairing.choose_corpus import choose_corpus
from workbench.importing.indexing.pairing.duplicates import settle_duplicates
from workbench.importing.indexing.pairing.missing_ids import supply_ids
from workbench.importing.indexing.pairing.near_misses import pair_near_misses
from workbench.importing.indexing.suspect_verdicts import suspect_verdict
from workbench.importing.indexing.typed_records import TypedRecords
from workbench.importing.indexing.verdicts import CORRECT
from workbench.importing.options import ImportOptions
from workbench.importing.staging.staged_source import all_rejects, rejects_json, stored_paths
from workbench.model import JsonObject
from workbench.readers.tools.secrets import redact
from workbench.store.database import Database
from workbench.store.files import new_uid, now
from workbench.store.import_warnings import ArmReplaced, notices_of
from workbench.store.manifest import Arm, Corpus, ImportWarning
from workbench.store.store import Store
from workbench.words import some


@dataclass(frozen=True)
class WrittenIndex:
    uid: str
    corpus: Corpus
    corpus_is_new: bool
    """Whether `corpus` is a version that this import adds."""
    arms: list[Arm]
    new_arms: list[Arm]
    """Those of `arms` that the store does not already have, just so."""
    notices: list[Notice]

    @property
    def changes_store(self) -> bool:
        return self.corpus_is_new or bool(self.new_arms)


class IndexWriter:
    def __init__(
        self,
        store: Store,
        db: Database,
        incoming: list[TypedRecords],
        options: ImportOptions,
        totals_were_mended: Callable[[Arm], bool],
    ) -> None:
        self.db = db
        self._totals_were_mended = totals_were_mended
        self.incoming = incoming
        self.incoming_arms = [records for records in incoming if records.arm is not None]
        self.options = options
        self.catalogue = store.catalogue()
        self.uid = new_uid()
        self.notices: list[Notice] = []

        self.old_corpus, notice = choose_corpus(store, db, incoming, options.corpus)
        if notice:
            self.notices.append(notice)
        old_table = store.table(self.old_corpus, db) if self.old_corpus else None
        self.corpus_table = CorpusTable(db, self.old_corpus, old_table, allow_replacing=options.replace)

    def write(self, index_path: Path, default_corpus_name: str) -> WrittenIndex:
        self._add_rows_to_corpus()
        with self.db.creating(index_path) as index:
            corpus = self.old_corpus
            if corpus is None or self.corpus_table.changed:
                self.corpus_table.write(index)
                corpus = self._new_corpus_version(default_corpus_name)
            arms = self._write_arms(index, corpus)

        notices = []
        for records in self.incoming:
            notices += records.notices
        notices += self.corpus_table.notices
        notices += self.notices
        return WrittenIndex(
            uid=self.uid,
            corpus=corpus,
            corpus_is_new=corpus is not self.old_corpus,
            arms=arms,
            new_arms=[arm for arm in arms if arm.import_uid == self.uid],
            notices=list(dict.fromkeys(notices)),
        )

    def _add_rows_to_corpus(self) -> None:
        for records in sorted(self.incoming, key=_order_of_adding):
            duplicates = self.options.duplicates or records.sources[0].preset.options.get("duplicates")
            supply_ids(self.db, records, self.corpus_table, duplicates)
            records.aligned = self.corpus_table.is_aligned_with(records)
            records.paired = records.aligned or self.corpus_table.has_one_row_for_each_of(records)
            if self.corpus_table.rows and not records.paired:
                has_text = "text" in self.corpus_table.texts
                pair_near_misses(self.db, records, str(self.corpus_table.table), corpus_has_text=has_text)
            settle_duplicates(self.db, records, duplicates)
            self.corpus_table.add(records)

    def _new_corpus_version(self, default_name: str) -> Corpus:
        table = self.corpus_table
        old = self.old_corpus
        uid = f"{self.uid}/corpus"
        corpus_files = []
        for records in self.incoming:
            if records.arm is None:
                corpus_files += records.sources
        paths = stored_paths(corpus_files)
        rejected = rejects_json(all_rejects(corpus_files))
        if old:
            lineage = old.lineage
            name = old.name
            paths = list(dict.fromkeys(old.sources + paths))
            rejected = old.rejected + rejected
        else:
            lineage = uid
            taken = {corpus.name for corpus in self.catalogue.corpora}
            name = self.options.corpus or unused_name(default_name, taken)
        return Corpus(
            uid=uid,
            lineage=lineage,
            name=name,
            fields=table.fields,
            texts=table.texts,
            volumes=volumes_in(self.db, str(table.table), table.texts),
            sources=paths,
            rows=table.rows,
            epoch=table.epoch,
            grouped=table.grouped,
            rejected=rejected,
        )

    def _write_arms(self, index: str, corpus: Corpus) -> list[Arm]:
        """Each arm's new version or, where nothing has changed, the one that the store has."""
        old_arms = {arm.name: arm for arm in self.catalogue.arms_of(corpus)}
        about_row = self._fields_about_row()
        apart = self._arms_share_no_row()
        arms = []
        doubts: list[tuple[str, ImportWarning]] = []
        for number, records in enumerate(self.incoming_arms):
            name = str(records.arm)
            config = self._config(records)
            digest = arm_digest(self.db, records, config, self.options)
            old = old_arms.get(name)
            if old and self._is_unchanged(old, records, digest):
                warnings = self._warnings(records, old.verdict)
                # Naming the verdict that was guessed changes no value, but settles the doubt.
                if warnings or not _has_suspect_verdict(old):
                    doubts += [(name, warning) for warning in warnings]
                    arms.append(old)
                    continue
            if old:
                self._check_replacing(old, records, config)

            written = write_arm_tables(f"{index}.arm{number}", records, self.corpus_table, self.options, about_row)
            self.notices += written.notices
            roles: JsonObject = dict(records.sources[0].roles)
            if written.verdict:
                roles["verdict"] = written.verdict
            warnings = self._warnings(records, written.verdict)
            doubts += [(name, warning) for warning in warnings]
            uid = f"{self.uid}/arm{number}"
            arm = Arm(
                uid=uid,
                lineage=old.lineage if old else uid,
                name=name,
                fields=written.fields,
                run_fields=tuple(written.run_fields),
                texts=written.texts,
                volumes=written.volumes,
                sources=stored_paths(records.sources),
                corpus=corpus.uid,
                config=config,
                origin=records.info.origin,
                verdict=written.verdict,
                roles=roles,
                pairing=records.pairing,
                digest=digest,
                rows=written.counts.rows,
                outputs=written.counts.outputs,
                measured_outputs=written.counts.measured_outputs,
                rows_with_output=written.counts.rows_with_output,
                repeats=records.repeats,
                has_spans=records.has("spans"),
                apart=apart,
                rejected=rejects_json(all_rejects(records.sources)),
                repair=written.repair,
                imported_at=now(),
                warnings=tuple(map(_in_plain_text, warnings)),
            )
            arms.append(arm)
        self.notices += notices_of(doubts)
        return arms

    def _warnings(self, records: TypedRecords, verdict: str | None) -> list[ImportWarning]:
        return suspect_verdict(records, verdict, self.incoming_arms, self.corpus_table, self.options)

    def _config(self, records: TypedRecords) -> JsonObject:
        """The format's config, then what the records state, then the user's."""
        stated = records.staged.configs
        if len(stated) > 1:
            raise _configs_differ(records, stated[0], stated[1])
        config = dict(records.info.config)
        if stated:
            config.update(stated[0])
        config.update(self.options.config)
        # A manifest is strict JSON, so NaN and Infinity become strings.
        strict: JsonObject = json.loads(json.dumps(redact(config)), parse_constant=str)
        return strict

    def _is_unchanged(self, old: Arm, records: TypedRecords, digest: str) -> bool:
        if self.catalogue.corpus_version(old.corpus).epoch != self.corpus_table.epoch:
            return False
        if old.digest != digest:
            return False
        # The digest has the field that is held against the gold one, but not which of the two is the verdict.
        if self.options.gold and old.verdict != (records.verdict if self.options.verdict else CORRECT):
            return False
        # Correcting a file's totals changes no value, but settles the doubt about them.
        may_replace = self.options.replace or _is_from_same_files(old, records)
        if may_replace and self._totals_were_mended(old):
            return False
        # A file that lost or gained only bad records has the same digest, but its provenance must say so.
        if _is_from_same_files(old, records):
            return len(old.rejected) == len(all_rejects(records.sources))
        return True

    def _check_replacing(self, old: Arm, records: TypedRecords, config: JsonObject) -> None:
        """A new version from the same files needs no permission."""
        if not self.options.replace and not _is_from_same_files(old, records):
            origin = some(old.sources) or "a stream or from Python"
            remedy = Message(
                "Give {arm} to keep both, or {replace} to make this its new version.",
                arm=Option("arm", "NAME"),
                replace=Option("replace"),
            )
            cause = f"there is already another arm named {old.name!r}, from {origin}"
            raise WorkbenchError(cause, place=records.place, remedy=remedy, code="arm-exists")
        message = f"{old.name} has a new version. Queues made before now keep the old one."
        lost_keys = [key for key in old.config if key not in config]
        if lost_keys:
            message += f" Its config no longer has {some(lost_keys)}."
        self.notices.append(ArmReplaced("arm-replaced", message, old.name))

    def _fields_about_row(self) -> set[str]:
        """Categories in which no arm differs from another, such as a topic that each file repeats."""
        arms = self.incoming_arms
        if len(arms) < 2 or all(records.verdict for records in arms):
            return set()
        checksums = [self._category_checksums(records) for records in arms]
        return {name for name, _ in set.intersection(*checksums)}

    def _category_checksums(self, records: TypedRecords) -> set[tuple[str, int]]:
        """The name of each category, with a checksum of which row has which value."""
        categories = [field for field in records.arm_fields if field.kind == "category"]
        if not categories:
            return set()
        sums = ", ".join(f"sum(hash(id, {field.column}))" for field in categories)
        checksums = self.db.row(f"SELECT {sums} FROM {records.sql}")
        return set(zip((field.name for field in categories), checksums, strict=True))

    def _arms_share_no_row(self) -> bool:
        """Whether the arms split the corpus between them, as separate runs with ids of their own do."""
        arms = self.incoming_arms
        corpus_rows = self.corpus_table.rows
        came_with_corpus_file = len(arms) < len(self.incoming)
        if len(arms) < 2 or came_with_corpus_file:
            return False
        # The counts settle most cases, without a query.
        counts = [records.staged.count for records in arms]
        if 0 in counts or sum(counts) < corpus_rows:
            return False
        if any(records.staged.count == corpus_rows and records.repeats == 1 for records in arms):
            return False
        ids = " UNION ALL ".join(f"SELECT DISTINCT id FROM {records.sql}" for records in arms)
        total, different = self.db.row(f"SELECT count(*), count(DISTINCT id) FROM ({ids})")
        return bool(total == different == corpus_rows)


def _order_of_adding(records: TypedRecords) -> tuple[bool, bool, bool]:
    """A corpus file comes first, then files with ids, then files with texts, so that the rows keep their order."""
    return records.arm is not None, not records.has("id"), not records.has("text")


def _has_suspect_verdict(arm: Arm) -> bool:
    return any(warning.code == "suspect-verdict" for warning in arm.warnings)


def _in_plain_text(warning: ImportWarning) -> ImportWarning:
    """A manifest holds no `Message`."""
    return ImportWarning(warning.code, str(warning.text), warning.measure)


def _is_from_same_files(old: Arm, records: TypedRecords) -> bool:
    paths = stored_paths(records.sources)
    return bool(paths) and paths == old.sources


def _configs_differ(records: TypedRecords, first: JsonObject, second: JsonObject) -> WorkbenchError:
    keys = [key for key in first | second if first.get(key) != second.get(key)]
    return WorkbenchError(
        f"the records of arm {records.arm} state different configs (in {some(keys)})",
        place=records.place,
        remedy=Message("If they are several arms, give {option}.", option=Option("arm-field")),
    )
