"""Results to standard output; progress, warnings and errors to standard error."""

import codecs
import io
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from workbench.errors import Notice, WorkbenchError
from workbench.model import JsonObject

if TYPE_CHECKING:
    from workbench.api.context import Context, Result
    from workbench.document.blocks import Block

_ASCII_FOR_SIGN = {
    "→": "->",
    "−": "-",
    "–": "-",
    "—": "-",
    "·": "|",
    "…": "...",
    "»": ">>",
    "«": "<<",
    "±": "+/-",
    "×": "x",
    "─": "-",
    "≤": "<=",
    "≥": ">=",
}
_WIDEST_TEXT = 120


def prepare_streams() -> None:
    """Whatever the locale can't encode is spelt out, never dropped and never an error."""

    def spell_out(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        characters = error.object[error.start : error.end]
        spelt = [_ASCII_FOR_SIGN.get(character, ascii(character)[1:-1]) for character in characters]
        return "".join(spelt), error.end

    codecs.register_error("spell-out", spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell-out")


def print_result(result: "Result", context: "Context | None", *, as_json: bool, markdown: bool = False) -> None:
    """Print a command's result in the form asked for, then its warnings."""
    if as_json and markdown:
        raise WorkbenchError("--json and --markdown are two forms of one result", remedy="Give one of them.")
    if as_json:
        print_json(result.to_json(), result.warnings, context)
    else:
        print_blocks(result.blocks(), markdown=markdown)
    print_warnings(result.warnings, context)


def print_json(data: JsonObject, warnings: Iterable[Notice], context: "Context | None") -> None:
    from workbench.api.context import warnings_json

    listed = warnings_json(_with_damage(warnings, context))
    print(json.dumps(data | {"warnings": listed}, allow_nan=False))


def print_blocks(blocks: Sequence["Block"], *, markdown: bool = False) -> None:
    from workbench.document.markdown import as_markdown
    from workbench.document.terminal import as_text

    text = as_markdown(blocks) if markdown else as_text(blocks, width_of(sys.stdout))
    if text:
        print(text)


def print_warnings(warnings: Iterable[Notice], context: "Context | None") -> None:
    sys.stdout.flush()  # So that warnings follow the result where both streams go to one place.
    for notice in _with_damage(warnings, context):
        tell(f"warning ({notice.code}): {notice.message}")


def _with_damage(warnings: Iterable[Notice], context: "Context | None") -> list[Notice]:
    from workbench.api.context import with_damage

    return with_damage(warnings, context.store if context else None)


def tell(message: str) -> None:
    from workbench.document.terminal import as_text

    print(as_text([message], width_of(sys.stderr)), file=sys.stderr)


def width_of(stream: object) -> int | None:
    """The width to wrap to: the terminal's, or None for a pipe, where a sentence stays on one line."""
    if isinstance(stream, io.IOBase) and stream.isatty():
        return min(shutil.get_terminal_size().columns, _WIDEST_TEXT)
    return None


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes how much is done, and of how much. It draws only on a terminal."""
    with titled_progress_bar(doing) as show:
        yield lambda done, total: show(doing, done, total)


@contextmanager
def titled_progress_bar(doing: str) -> Iterator[Callable[[str, int, int], None]]:
    """The same, for work in stages: the function first takes what is being done now."""
    if not sys.stderr.isatty():
        yield lambda _doing, _done, _total: None
        return
    from workbench.cli.progress import ProgressBar

    with closing(ProgressBar(doing)) as bar:
        yield bar.show
