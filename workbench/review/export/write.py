"""Exporting a queue's labels, with the provenance that lets anyone check what is claimed of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.document.blocks import Block
from workbench.document.messages import Message, Option, option_message
from workbench.errors import Notice, WorkbenchError, unknown_name
from workbench.model import JsonObject
from workbench.review.export.bulk_lines import can_encode_in_bulk, encoded_lines
from workbench.review.export.files import LineWriter, format_of, label_columns, provenance_path
from workbench.review.export.matched_entries import MatchedEntries
from workbench.review.export.plan import Plan
from workbench.review.export.provenance import write_provenance
from workbench.review.export.rows import rows_of
from workbench.review.export.secret_check import SecretCheck
from workbench.review.export.shaped_file import ShapedFile
from workbench.review.export.shapes import check_shape
from workbench.review.export.target import check_target
from workbench.review.labels.effective import OpenQueue
from workbench.review.questions import Question
from workbench.review.report.build import Report, make_report
from workbench.store.files import replacing_pair
from workbench.store.journal.events import Queue
from workbench.store.store import Store
from workbench.words import count, some


@dataclass(frozen=True)
class Exported:
    """What `export` wrote."""

    path: Path
    provenance: Path
    lines: int
    report: Report
    warnings: list[Notice]
    statement: str

    def to_json(self) -> JsonObject:
        return {
            "file": str(self.path),
            "provenance": str(self.provenance),
            "lines": self.lines,
            "evidence": self.report.summary.evidence,
            "statement": self.statement,
        }

    def blocks(self) -> list[Block]:
        return [f"Wrote {count(self.lines, 'line')} to {self.path}, and {self.provenance}.", self.statement]


def export_queue(
    store: Store,
    queue: Queue | str,
    reviewer: str,
    path: Path,
    *,
    labels: Sequence[str] = (),
    everything: bool = False,
    shape: str | None = None,
    named: bool = False,
) -> Exported:
    """Every reviewer's labels go out. `reviewer` and `named` choose whose report leads, as in `make_report`."""
    suffix = format_of(path)
    check_target(store, path, "output", is_ours=provenance_path(path).exists())
    if labels and everything:
        cause = Message("{label} narrows an export and {all} widens it", label=Option("label"), all=Option("all"))
        raise WorkbenchError(cause, remedy="Give one of them.")
    report = make_report(store, queue, reviewer, named=named)
    plan = _plan(report, labels, everything)
    shaped = None
    matched = MatchedEntries(report.opened.frame)
    if shape is None:
        writer = LineWriter(label_columns(plan.list_columns) | matched.columns)
        lines = _lines(report.opened, plan, matched)
    else:
        check_shape(shape, plan)
        shaped = ShapedFile(shape, report.opened, plan, suffix)
        writer = LineWriter(shaped.columns, for_a_spreadsheet=shape == "table")
        lines = shaped.lines()
    secrets = SecretCheck()
    with replacing_pair(path, provenance_path(path)) as (new_data, new_provenance):
        if suffix == ".jsonl" and shape is None and can_encode_in_bulk(report.opened, plan, matched):
            writer.write_encoded(new_data, encoded_lines(report.opened, plan, secrets))
        else:
            writer.write(new_data, suffix, secrets.watching(lines))
        data = {
            "name": path.name,
            "sha256": writer.sha256,
            "lines": writer.lines,
            "labels": plan.labels,
            "all": everything,
            "subset": plan.subset,
        }
        write_provenance(new_provenance, report, plan, data, shaped, matched)
    warnings = [*report.warnings, *_warnings(plan, writer), *secrets.warnings()]
    if shaped:
        warnings += shaped.warnings()
    return Exported(path, provenance_path(path), writer.lines, report, warnings, plan.statement())


def _plan(report: Report, labels: Sequence[str], everything: bool) -> Plan:
    question = Question.of(report.queue)
    offered = question.labels_and_unsure
    for label in labels:
        if label not in offered:
            raise unknown_name(question.noun, label, offered, place=option_message("label"))
    return Plan(
        lead=report.summary,
        summaries=report.reviewers,
        answers=report.answers,
        rulings={ruling.id: ruling.label for ruling in report.rulings},
        labels=list(labels),
        everything=everything,
        keys=report.opened.population.column("key"),
        groups=report.opened.population.column("copy_of"),
    )


def _lines(opened: OpenQueue, plan: Plan, matched: MatchedEntries) -> Iterator[JsonObject]:
    planned = list(plan.lines())
    for line, row in zip(planned, rows_of(opened, planned, matched), strict=True):
        members = row | plan.cells(line)
        # It comes last, as in every release's lines.
        members["context_digest"] = members.pop("context_digest")
        yield members


def _warnings(plan: Plan, writer: LineWriter) -> Iterator[Notice]:
    if plan.subset:
        yield Notice("subset", f"This export has {plan.subset}.")
    if writer.altered_ids:
        lines = count(len(writer.altered_ids), "line")
        ids = some(dict.fromkeys(writer.altered_ids))
        message = f"In {lines} ({ids}), half of a surrogate pair became U+FFFD. A .jsonl export keeps it."
        yield Notice("lone-surrogate", message)
    if not writer.lines and plan.labels:
        yield Notice("empty-export", "No row has that label.")
    elif not writer.lines and any(plan.lines()):
        yield Notice("empty-export", "None of the labelled rows makes a line of this shape.")
    elif not writer.lines:
        message = Message("No row has a label yet. Include the unread rows with {option}.", option=Option("all"))
        yield Notice("empty-export", message)
