"""Finding the files that another tool wrote, by their content."""

from collections.abc import Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.readers import claude_code
from workbench.readers.known_files import size_of
from workbench.readers.sources import Recognised
from workbench.readers.streams import peek

KNOWN_FORMATS: tuple[str, ...] = ("inspect", "lm-eval", "promptfoo", "junit", "claude-code", "checkpoints")


def claim(files: Sequence[Path], root: Path, format: str | None) -> tuple[list[Recognised], list[Path]]:
    """The sources among `files`, which are `root` or lie under it, and the files that are left."""
    if format not in (None, "claude-code"):
        return [], list(files)
    found = [path for path in files if claude_code.is_transcript(_head(path))]
    sources: list[Recognised] = []
    if found:
        sources.append(claude_code.Transcripts(root, "claude-code", sum(map(size_of, found)), files=found))
    taken = set(found)
    return sources, [path for path in files if path not in taken]


def _head(path: Path) -> bytes:
    try:
        return peek(path)
    except WorkbenchError:
        return b""
