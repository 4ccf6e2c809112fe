"""Asking the table's readers, in order, which of them takes a file."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from workbench.document.messages import Message, Option
from workbench.errors import WorkbenchError
from workbench.readers.files.streams import read_start
from workbench.readers.formats import FORMATS
from workbench.readers.sources import ReadOptions, Recognised, Source, Table
from workbench.readers.table_reader import Candidate, TableReader
from workbench.readers.tool_reader import FileSet, FileStart, ToolReader

_TOOLS = {format.name: format for format in FORMATS if format.signs is not None}
_TABLES = {format.name: format for format in FORMATS if format.signs is None and not format.marks}


@cache
def load_reader(name: str) -> object:
    return resolve_name(f"workbench.readers.{name}")


def _table_reader(format: str) -> TableReader:
    reader = load_reader(_TABLES[format].reader)
    assert isinstance(reader, TableReader)
    return reader


def _tool_reader(format: str) -> ToolReader:
    reader = load_reader(_TOOLS[format].reader)
    assert isinstance(reader, ToolReader)
    return reader


def open_table(candidate: Candidate) -> Table:
    """The file as a table. Raises `NotResults` for a file of some other kind, and `WorkbenchError` if it is broken."""
    format = table_format_of(candidate)
    if format is None:
        raise candidate.refusal()
    return _table_reader(format).open(candidate)


def table_format_of(candidate: Candidate) -> str | None:
    if candidate.options.format:
        return candidate.options.format
    for name in _TABLES:
        reader = _table_reader(name)
        if reader.recognises and reader.recognises(candidate):
            return name
    return None


def find_tool_sources(files: Sequence[Path], root: Path, options: ReadOptions) -> tuple[list[Source], list[Path]]:
    """The sources that tool readers find among `files`, which are `root` or lie under it, and the files that are left.

    A format that the user named is taken at its word for a single file. In a folder it picks out its own files.
    """
    forced = options.format
    if options.recipe or (forced is not None and forced not in _TOOLS):
        return [], list(files)
    formats, readers = _recognise(files, root, options)
    sources: list[Source] = []
    taken: set[Path] = set()
    for name, reader in readers.items():
        if forced not in (None, name):
            continue
        given = FileSet(root, formats, frozenset(taken), forced=forced is not None, encoding=options.encoding)
        if reader.recognises and not given.files_of(name):
            continue
        found = reader.find_sources(given)
        sources += found.sources
        taken.update(found.used)
    if forced and not sources:
        remedy = Message("Check the path, or leave {option} out.", option=Option("format"))
        raise WorkbenchError(f"no file in it is in the {forced} format", place=str(root), remedy=remedy)
    for source in sources:
        if isinstance(source, Recognised):
            source.encoding = options.encoding
    return sources, [path for path in files if path not in taken]


def tool_format_of(file: Path) -> str | None:
    """The other tool's format that a file is recognised as, if any."""
    formats, _readers = _recognise([file], file, ReadOptions())
    return formats[file]


def _recognise(
    files: Sequence[Path], root: Path, options: ReadOptions
) -> tuple[dict[Path, str | None], dict[str, ToolReader]]:
    """Each file's format, and the readers that any of them may concern, in the table's order."""
    formats: dict[Path, str | None] = {}
    concerned = {options.format}
    for path in files:
        if options.format and path == root:
            formats[path] = options.format
            continue
        try:
            start = read_start(path, encoding=options.encoding)
        except WorkbenchError:
            start = b""  # Whichever reader is left with the file refuses it.
        file = FileStart(path, start, alone=path == root)
        formats[path] = None
        for name, reader in _readers_to_ask(file, options):
            concerned.add(name)
            if reader.recognises and reader.recognises(file):
                formats[path] = name
                break
    return formats, {name: _tool_reader(name) for name in _TOOLS if name in concerned}


def _readers_to_ask(file: FileStart, options: ReadOptions) -> Iterator[tuple[str, ToolReader]]:
    is_plain_data = options.format is None and options.says_how_to_read
    for name, format in _TOOLS.items():
        if any(sign in file.path.name or sign.encode() in file.start for sign in format.signs or ()):
            reader = _tool_reader(name)
            if not (is_plain_data and reader.stands_aside):
                yield name, reader


def is_tool_format(name: str | None) -> bool:
    return name in _TOOLS
