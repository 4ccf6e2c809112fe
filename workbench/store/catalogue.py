"""What a store holds now: its imports and its decisions, folded."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from workbench.errors import Notice, WorkbenchError, some, unknown_name
from workbench.store.events import DecisionEvent, LabelAdded, Queue, QueueGrown, QueueMade, Removed, Renamed, Shipped
from workbench.store.manifest import Arm, Corpus, Manifest

MANIFEST = "manifest.json"
IMPORTS = "imports"
MERGED = "merged"
"""Imports that came with another copy's queues. They serve those queues and add no arm here."""


class Catalogue:
    """A snapshot. `corpora`, `arms` and `queues` are the current ones, under their current names, oldest first."""

    def __init__(self, root: Path, decisions: Sequence[DecisionEvent]) -> None:
        self.decisions = decisions
        self.damage: list[Notice] = []
        self.folders: dict[str, Path] = {}
        self.manifests: dict[str, Manifest] = {}
        own = self._load(root / IMPORTS)
        self._load(root / MERGED)
        self.last_number = max((manifest.number for manifest in own), default=0)

        names = {event.target: event.name for event in decisions if isinstance(event, Renamed)}
        self.removed = {event.target for event in decisions if isinstance(event, Removed)}
        self._corpus_versions = {
            corpus.uid: replace(corpus, name=names.get(corpus.lineage, corpus.name))
            for manifest in self.manifests.values()
            if (corpus := manifest.corpus)
        }
        self._arm_versions = {
            arm.uid: replace(arm, name=names.get(arm.lineage, arm.name))
            for manifest in self.manifests.values()
            for arm in manifest.arms
        }
        corpora = {m.corpus.lineage: self._corpus_versions[m.corpus.uid] for m in own if m.corpus}
        self._corpora = {lineage: corpus for lineage, corpus in corpora.items() if lineage not in self.removed}
        self.corpora = list(self._corpora.values())
        arms = {arm.lineage: self._arm_versions[arm.uid] for manifest in own for arm in manifest.arms}
        self.arms = [
            arm for arm in arms.values() if arm.lineage not in self.removed and self._lineage_of(arm) in self._corpora
        ]
        self.all_queues = _fold_queues(decisions, names)
        """Removed ones too: what was shown in them still bears on seeds and draws."""
        self.queues = _name_apart(queue for queue in self.all_queues if queue.uuid not in self.removed)

    def corpus(self, name: str) -> Corpus:
        for corpus in self.corpora:
            if corpus.name == name:
                return corpus
        raise unknown_name("corpus", name, (corpus.name for corpus in self.corpora))

    def corpus_of(self, arm: Arm) -> Corpus:
        """The current version of an arm's corpus."""
        ran_on = self.corpus_version(arm.corpus)
        return self._corpora.get(ran_on.lineage, ran_on)

    def arms_of(self, corpus: Corpus) -> list[Arm]:
        return [arm for arm in self.arms if self._lineage_of(arm) == corpus.lineage]

    def find_arms(self, names: Sequence[str], corpus: str | None = None, *, across: bool = False) -> list[Arm]:
        """The arms of these names, from the one corpus that has them all or, if `across`, from any."""
        pool = self.arms if corpus is None else self.arms_of(self.corpus(corpus))
        found = [[arm for arm in pool if arm.name == name] for name in names]
        for name, arms in zip(names, found, strict=True):
            if not arms:
                raise unknown_name("arm", name, (arm.name for arm in pool))
        homes = [{self.corpus_of(arm).name for arm in arms} for arms in found]
        shared = set.intersection(*homes) if homes else set()
        if len(shared) == 1:
            return [next(arm for arm in arms if self.corpus_of(arm).name in shared) for arms in found]
        if any(len(arms) > 1 for arms in found):
            choices = some(sorted(shared or set.union(*homes)))
            cause = f"{some(map(repr, names))} could be from several corpora: {choices}"
            raise WorkbenchError(cause, remedy="Give --corpus NAME.", code="ambiguous")
        if names and not across:
            places = some(f"{name} is in {home.pop()}" for name, home in zip(names, homes, strict=True))
            raise WorkbenchError(
                f"these arms share no row, being of different corpora ({places})",
                remedy="Compare them with --unpaired or, if they did run on the same rows, import them with the same "
                "--corpus NAME.",
                code="no-shared-rows",
            )
        return [arms[0] for arms in found]

    def queue(self, name: str) -> Queue:
        for queue in self.queues:
            if name in (queue.name, queue.uuid):
                return queue
        raise unknown_name("queue", name, (queue.name for queue in self.queues))

    def corpus_version(self, uid: str) -> Corpus:
        if uid not in self._corpus_versions:
            raise _missing_import(uid)
        return self._corpus_versions[uid]

    def arm_version(self, uid: str) -> Arm:
        if uid not in self._arm_versions:
            raise _missing_import(uid)
        return self._arm_versions[uid]

    def shipped(self, corpus: Corpus) -> Shipped | None:
        marks = {event.corpus: event for event in self.decisions if isinstance(event, Shipped)}
        return marks.get(corpus.lineage) or marks.get(None)

    def _lineage_of(self, arm: Arm) -> str | None:
        corpus = self._corpus_versions.get(arm.corpus)
        return corpus.lineage if corpus else None

    def _load(self, parent: Path) -> list[Manifest]:
        loaded = []
        for folder in sorted(parent.glob("[0-9]*-*")):
            try:
                manifest = msgspec.convert(json.loads((folder / MANIFEST).read_bytes()), Manifest, str_keys=True)
            except (OSError, ValueError, msgspec.ValidationError) as error:
                message = f"{folder / MANIFEST} is damaged, so its arms are left out: {error}. Run `workbench doctor`."
                self.damage.append(Notice("damaged-import", message))
                continue
            self.folders.setdefault(manifest.uid, folder)
            self.manifests[manifest.uid] = manifest
            loaded.append(manifest)
        return sorted(loaded, key=lambda manifest: manifest.number)


def _fold_queues(decisions: Sequence[DecisionEvent], names: dict[str, str]) -> list[Queue]:
    queues: dict[str, Queue] = {}
    for event in decisions:
        if isinstance(event, QueueMade):
            queues[event.queue.uuid] = replace(event.queue, name=names.get(event.queue.uuid, event.queue.name))
        elif isinstance(event, QueueGrown) and (queue := queues.get(event.queue)):
            queues[queue.uuid] = replace(queue, size=max(event.size, queue.size or 0))
        elif isinstance(event, LabelAdded) and (queue := queues.get(event.queue)) and event.label not in queue.labels:
            queues[queue.uuid] = replace(queue, labels=[*queue.labels, event.label])
    return list(queues.values())


def _name_apart(queues: Iterable[Queue]) -> list[Queue]:
    """Two copies of a store can each make a queue of one name. The later gets a suffix."""
    named: dict[str, Queue] = {}
    for queue in queues:
        name = queue.name if queue.name not in named else f"{queue.name}-{queue.uuid[:6]}"
        named[name] = replace(queue, name=name)
    return list(named.values())


def _missing_import(uid: str) -> WorkbenchError:
    return WorkbenchError(
        f"the import {uid.partition('/')[0]} is not in this store",
        remedy="If its queue came from another copy, `workbench merge` that copy. Otherwise run `workbench doctor`.",
        code="damaged-import",
    )
