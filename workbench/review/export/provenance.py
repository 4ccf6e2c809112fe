"""Writing the provenance file: all that `verify` needs to check an export, and where its rows came from."""

import json
from pathlib import Path

import msgspec
from msgspec.structs import replace

from workbench import __version__
from workbench.model import JsonObject
from workbench.review.answers import Labeller
from workbench.review.export import format_2
from workbench.review.export.matched_entries import DIGESTS, MatchedEntries
from workbench.review.export.plan import Plan
from workbench.review.export.shaped_file import ShapedFile
from workbench.review.queues.rows_digest import full_digest
from workbench.review.report.build import Report
from workbench.store.deferred_order import has_quick_digest
from workbench.store.files import now
from workbench.store.manifest import Arm

# These grow with the queue, or are of no interest to people, so each is kept on one line.
_NOT_INDENTED = ("wording", "labels", "shown", "population", "line_digests", "attached_judges", DIGESTS)


def write_provenance(
    path: Path, report: Report, plan: Plan, data: JsonObject, shaped: ShapedFile | None, matched: MatchedEntries
) -> None:
    """`data` describes the data file."""
    provenance = _provenance(report, plan, data)
    if report.assistance.judges:
        provenance["features"].append("assisted")
        provenance["attached_judges"] = [judge.to_json() for judge in report.assistance.judges]
    if shaped:
        provenance["data"] = data | shaped.description()
        provenance["features"].append("as")
        provenance["line_digests"] = shaped.digests
    elif matched.is_used:
        provenance["features"].append("context-spans")
        provenance[DIGESTS] = matched.digests
    with path.open("w", encoding="ascii") as file:
        separator = "{"
        for key, value in provenance.items():
            indent = None if key in _NOT_INDENTED else 1
            file.write(f"{separator}\n{json.dumps(key)}: ")
            file.write(json.dumps(value, indent=indent, allow_nan=False))
            separator = ","
        file.write("\n}\n")


def _provenance(report: Report, plan: Plan, data: JsonObject) -> JsonObject:
    opened = report.opened
    queue = report.queue
    if has_quick_digest(queue):
        queue = replace(queue, population_digest=full_digest(opened.store.db, opened.population.members))
    corpus = opened.frame.corpus
    return {
        "format": format_2.FORMAT,
        "features": _features(plan),
        "workbench": __version__,
        "exported_at": now(),
        "statement": plan.statement(),
        "data": data,
        "report": report.to_json(),
        "selection": queue.selection,
        "queue": msgspec.to_builtins(queue),
        "corpus": {"name": queue.corpus_name, "rows": corpus.rows, "rejected": _without_folders(corpus.rejected)},
        "arms": [_arm(arm, measure) for arm, measure in zip(opened.frame.arms, opened.measures, strict=True)],
        "claim": plan.claim(),
        "wording": format_2.wording_json(),
        "labels": _labels(report),
        "shown": {name: sorted(opened.log.of(queue.uuid, Labeller(name)).shown) for name in report.answers},
        "population": {
            "digest": queue.population_digest,
            "ids": plan.keys,
            "strata": opened.population.column("stratum"),
            "copies": plan.groups,
            "arms": opened.population.column("side") if queue.each_output else None,
        },
    }


def _features(plan: Plan) -> list[str]:
    queue = plan.lead.queue
    features = list(plan.list_columns)
    if queue.categories:
        features.append("categories")
    if queue.about == "row":
        features.append("about-row")
    return features


def _arm(arm: Arm, measure: str | None) -> JsonObject:
    repair = None
    if arm.repair:
        repair = {"where": arm.repair.where, "because": arm.repair.because, "outputs": arm.repair.outputs}
    return {
        "name": arm.name,
        "config": arm.config,
        "digest": arm.digest,
        "measure": measure,
        "origin": arm.origin,
        "files": [Path(source).name for source in arm.sources],
        "rejected": _without_folders(arm.rejected),
        "repair": repair,
    }


def _labels(report: Report) -> list[JsonObject]:
    entries = []
    for reviewer, answers in report.answers.items():
        for group in sorted(answers):
            entries.append({"reviewer": reviewer} | answers[group].to_json())
    return entries


def _without_folders(rejected: list[JsonObject]) -> list[JsonObject]:
    """An export is for sending on, and a folder's name may be private."""
    return [record | {"file": Path(record["file"]).name} for record in rejected]
