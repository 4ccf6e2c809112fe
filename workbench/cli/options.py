"""The arguments and options that several commands take."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.model import JsonObject
    from workbench.store.store import Store


def text_option(name: str, metavar: str, description: str, *other_names: str) -> object:
    return typer.Option(name, *other_names, metavar=metavar, help=description, show_default=False)


def flag(name: str, description: str) -> object:
    return typer.Option(name, help=description)


def open_store(given: Path | None) -> "Store":
    from workbench.store.store import find_store

    return find_store(given)


def _complete(names: str, context: typer.Context, incomplete: str) -> list[str]:
    try:
        things = getattr(open_store(context.params.get("store")).catalogue(), names)
    except WorkbenchError:
        return []
    return [thing.name for thing in things if thing.name.startswith(incomplete) and thing.name.isprintable()]


def complete_arm(context: typer.Context, incomplete: str) -> list[str]:
    return _complete("arms", context, incomplete)


def complete_queue(context: typer.Context, incomplete: str) -> list[str]:
    return _complete("queues", context, incomplete)


StoreDir = Annotated[
    Path | None, text_option("--store", "DIR", "The store. Default: $WORKBENCH_STORE, else the nearest .workbench.")
]
Reviewer = Annotated[
    str | None, text_option("--reviewer", "NAME", "Default: $WORKBENCH_REVIEWER, the user config, the login name.")
]
AsJson = Annotated[bool, flag("--json", "Print one JSON object.")]
AsMarkdown = Annotated[bool, flag("--markdown", "Print Markdown, for a pull request.")]
InCorpus = Annotated[str | None, text_option("--corpus", "NAME", "The corpus, where an arm's name is ambiguous.")]
Arms = Annotated[list[str], typer.Argument(metavar="ARM...", autocompletion=complete_arm, show_default=False)]
OptionalArms = Annotated[
    list[str] | None, typer.Argument(metavar="[ARM...]", autocompletion=complete_arm, show_default=False)
]
QueueName = Annotated[str, typer.Argument(metavar="NAME", autocompletion=complete_queue, show_default=False)]

On = Annotated[str | None, text_option("--on", "MEASURE", "The measure. Default: the verdict.")]
Only = Annotated[
    str | None,
    text_option(
        "--only", "OUTCOME", "changed, gained, lost, same, unmeasured or all. Default: changed; all for one arm."
    ),
]
Where = Annotated[str | None, text_option("--where", "SQL", "Only rows where this holds, over row.F, a.F and b.F.")]
Grep = Annotated[str | None, text_option("--grep", "REGEX", "Only rows whose text or outputs match.")]
IdsFile = Annotated[Path | None, text_option("--ids", "FILE", "Only the rows listed, one id a line.")]
Tolerance = Annotated[float, text_option("--tolerance", "X", "Numbers that differ by X or less are the same.")]
AllowDifferentInputs = Annotated[
    bool, flag("--allow-different-inputs", "Go on even if the arms were given different texts.")
]


def assignments(pairs: Iterable[str] | None, option: str) -> dict[str, str]:
    found = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not (key := key.strip()) or not equals:
            raise WorkbenchError(f"{pair!r} has no name or no '='", place=option, remedy="Write it as NAME=VALUE.")
        if key in found:
            raise WorkbenchError(f"{key!r} is given twice", place=option, remedy="Give it once.")
        found[key] = value
    return found


def settings(pairs: Iterable[str] | None) -> "JsonObject":
    """The values of --set: JSON where they parse as that, else strings."""

    def parsed(value: str) -> object:
        try:
            return json.loads(json.dumps(json.loads(value), allow_nan=False))
        except ValueError:
            return value

    return {key: parsed(value) for key, value in assignments(pairs, "--set").items()}


def comma_list(values: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(part.strip() for value in values or () for part in value.split(",") if part.strip())


def read_ids(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    import sys

    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise WorkbenchError(str(error), place="--ids", remedy="Give a UTF-8 file with one id a line.") from error
    return [row_id for line in text.split("\n") if (row_id := line.removesuffix("\r"))]
