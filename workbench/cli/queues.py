"""`queue`, `queues`, `review`, `label` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    AllowDifferentInputs,
    AsJson,
    AsMarkdown,
    Encoding,
    Grep,
    IdsFile,
    InContext,
    InCorpus,
    On,
    Only,
    OptionalArms,
    QueueName,
    Reviewer,
    StoreDir,
    Tolerance,
    Where,
    comma_list,
    flag,
    open_context,
    read_ids,
    text_option,
)
from workbench.cli.output import print_blocks, print_result, print_warnings

Name = str | None
Size = Annotated[int | None, text_option("--size", "N", "Declare how many rows will be read. It can grow later.")]


def queue(
    name: QueueName,
    arms: OptionalArms = None,
    only: Only = None,
    on: On = None,
    where: Where = None,
    grep: Grep = None,
    in_context: InContext = False,
    ids: IdsFile = None,
    tolerance: Tolerance = 0,
    order: Annotated[str, text_option("--order", "ORDER", "random (the default) or source.")] = "random",
    seed: Annotated[Name, text_option("--seed", "S", "Default: a fresh one, or these rows' earlier one.")] = None,
    size: Size = None,
    by: Annotated[Name, text_option("--by", "SQL", "Serve the values of this field or expression in turn.")] = None,
    each_output: Annotated[bool, flag("--each-output", "Label single outputs, blind to their arm.")] = False,
    distinct: Annotated[bool, flag("--distinct", "Show rows of the same content once.")] = False,
    distinct_by: Annotated[Name, text_option("--distinct-by", "FIELD", "Show rows equal in this field once.")] = None,
    conflicts: Annotated[Name, text_option("--conflicts", "QUEUE", "The rows that its reviewers disagree on.")] = None,
    judge: Annotated[Name, text_option("--judge", "NAME", "With --conflicts: those of this judge.")] = None,
    labels: Annotated[Name, text_option("--labels", "a,b,c", "The labels on offer, besides unsure.")] = None,
    tags: Annotated[Name, text_option("--tags", "a,b,c", "Any number a row, in place of a label. May be ''.")] = None,
    about: Annotated[str, text_option("--about", "row", "Ask about the row: answers outlast the arms.")] = "arms",
    question: Annotated[Name, text_option("--question", "TEXT", "What the labels answer.")] = None,
    blind: Annotated[bool, flag("--blind", "Hide which arm is which while reading.")] = False,
    highlight: Annotated[Name, text_option("--highlight", "REGEX", "Mark these matches while reading.")] = None,
    allow_different_inputs: AllowDifferentInputs = False,
    corpus: InCorpus = None,
    store: StoreDir = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """Freeze a set of rows to read, and their order.

    \b
    Examples:
      workbench queue first-look C1 C4
      workbench queue spot C5 --where blind_spot --distinct --labels genuine,noise
      workbench queue errors C1 C4 --only lost --tags ''
      workbench queue first-look --size 100      (grow it)
    """
    from workbench.api.queues import queue
    from workbench.query.row_set import RowSet
    from workbench.review.queues.options import QueueOptions

    row_set = RowSet(
        corpus=corpus,
        arms=tuple(arms or ()),
        only=only,
        on=on,
        where=where,
        grep=grep,
        in_context=in_context,
        ids=read_ids(ids),
        tolerance=tolerance,
        allow_different_inputs=allow_different_inputs,
    )
    options = QueueOptions(
        order=order,
        seed=seed,
        size=size,
        by=by,
        each_output=each_output,
        distinct=distinct,
        distinct_by=distinct_by,
        labels=None if labels is None else comma_list([labels]),
        tags=None if tags is None else comma_list([tags]),
        about=about,
        question=question,
        blind=blind,
        highlight=highlight,
    )
    context = open_context(store, reviewer)
    made = queue(context, name, row_set, options, conflicts=conflicts, judge=judge)
    print_result(made, context, as_json=as_json)


def queues(store: StoreDir = None, reviewer: Reviewer = None, as_json: AsJson = False) -> None:
    """List every queue and its progress.

    \b
    Example:
      workbench queues
    """
    from workbench.api.queues import queues

    context = open_context(store, reviewer)
    print_result(queues(context), context, as_json=as_json)


def review(
    name: QueueName,
    recheck: Annotated[bool, flag("--recheck", "Only the rows answered before a label or tag was on offer.")] = False,
    store: StoreDir = None,
    reviewer: Reviewer = None,
) -> None:
    """Read and label a queue, from where it was left.

    \b
    Example:
      workbench review first-look
    """
    context = open_context(store, reviewer)
    context.store.catalogue().queue(name)  # Refuses a misspelt name before the app is loaded.

    from concurrent.futures import ThreadPoolExecutor

    from workbench.review.labels.reading.provisional import first_session

    # DuckDB finds the first row on another core, while this one loads the app.
    with ThreadPoolExecutor(1) as thread:
        session = thread.submit(first_session, context.store, name, context.reviewer, recheck=recheck)
        from workbench.tui.app import run_app

    run_app(context.store, context.reviewer, session=session)


def label(
    name: QueueName,
    source: Annotated[Path, typer.Option("--from", metavar="FILE", help="A table of id, label or tags, and note.")],
    reviewer: Annotated[Name, text_option("--reviewer", "NAME", "Who or what made the labels.")] = None,
    model: Annotated[bool, flag("--model", "A model made them.")] = False,
    assist: Annotated[bool, flag("--assist", "Let them narrow the bounds on your own labels.")] = False,
    encoding: Encoding = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Bring in labels made elsewhere. They never count as read.

    \b
    Example:
      workbench label first-look --from graded.csv --reviewer grader-v2 --model
    """
    from workbench.api.queues import label

    context = open_context(store, reviewer)
    print_result(label(context, name, source, model=model, assist=assist, encoding=encoding), context, as_json=as_json)


def report(
    name: QueueName,
    width: Annotated[
        float, text_option("--width", "SHARE", "Say how many more rows reach this width. Default: 0.1.")
    ] = 0.1,
    examples: Annotated[int, text_option("--examples", "N", "Show so many rows of each label. Default: 3.")] = 3,
    markdown: AsMarkdown = False,
    html: Annotated[
        Path | None, text_option("--html", "FILE", "Write one page, whose rows open to their whole text.")
    ] = None,
    store: StoreDir = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """Say what was found, with examples, and how the rows were chosen.

    \b
    Examples:
      workbench report first-look --markdown
      workbench report first-look --html findings.html
    """
    from workbench.api.context import Result
    from workbench.api.queues import report

    context = open_context(store, reviewer)
    made = report(context, name, width=width, examples=examples)
    result: Result = made
    if html:
        from workbench.api.pages import report_page

        result = report_page(context, made, html)
    if markdown and not as_json:
        print_blocks(made.blocks(), markdown=True)
        print_warnings(result.warnings, context)
    else:
        print_result(result, context, as_json=as_json, markdown=markdown)
