"""The `workbench` command. Each command imports what it needs when it runs, which keeps start-up short."""

import os
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from workbench import __version__
from workbench.cli.options import InCorpus, Reviewer, StoreDir, open_context
from workbench.cli.output import prepare_streams, tell
from workbench.cli.usage import Command
from workbench.errors import WorkbenchError

# Each is `MODULE:FUNCTION`, in this folder.
COMMANDS = {
    "demo": "demo:demo",
    "open": "importing:open_files",
    "import": "importing:import_files",
    "arms": "compare:arms",
    "compare": "compare:compare",
    "why": "why:why",
    "rows": "rows:rows",
    "show": "rows:show",
    "queue": "queues:queue",
    "queues": "queues:queues",
    "review": "queues:review",
    "label": "queues:label",
    "judge": "judge:judge",
    "report": "queues:report",
    "export": "exports:export",
    "verify": "exports:verify",
    "run": "run:run",
    "ship": "audit:ship",
    "audit": "audit:audit",
    "expect": "expectations:expect",
    "check": "expectations:check",
    "sql": "sql:sql",
    "merge": "maintenance:merge",
    "doctor": "maintenance:doctor",
    "remove": "maintenance:remove",
    "rename": "maintenance:rename",
}


def workbench(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    store: StoreDir = None,
    reviewer: Reviewer = None,
    corpus: InCorpus = None,
) -> None:
    """Compare arms over one corpus, read where they disagree, and export how much was read.

    With no command, opens the app on the current store.

    \b
    Example:
      workbench open a.jsonl b.jsonl
    """
    if version:
        print(f"workbench {__version__}")
        raise typer.Exit
    if context.invoked_subcommand:
        # Options that are typed before the command count as its own.
        options = {"store": store, "reviewer": reviewer, "corpus": corpus}
        given = {name: value for name, value in options.items() if value is not None}
        context.default_map = {context.invoked_subcommand: given}
        return

    from workbench.tui.app import run_app

    opened = open_context(store, reviewer)
    run_app(opened.store, opened.reviewer, corpus=corpus)


def build_app(only: str | None = None) -> typer.Typer:
    """With `only`, the other commands are left out, which saves the time of loading them."""
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(workbench)
    for name, command in COMMANDS.items():
        if only not in COMMANDS or name == only:
            app.command(name, cls=Command)(resolve_name(f"workbench.cli.{command}"))
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
    prepare_streams()
    app = build_app(only=arguments[0] if arguments else None)
    try:
        app(arguments, prog_name="workbench")
    except WorkbenchError as error:
        tell(f"error: {error}")
        sys.exit(2)
    except BrokenPipeError:
        # As after `| head`. Python would complain again when it flushes standard output on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
