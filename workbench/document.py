"""A report's headings, sentences and tables, written once and rendered for a terminal or as Markdown."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.model import Json
from workbench.visible import one_line

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.|@")
_LIST_OPENING = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=])")
_OWN_SIGNS = str.maketrans("", "", "−—±×→↓…")
"""One cell wide each, so measuring them need not load Rich."""
_FIGURE = re.compile(r"[-+−±]?[\d.,]+(e[-+]\d+)?%?|—|")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A table. Columns that hold only figures are aligned right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Bullets | Grid | str
"""A string is a paragraph. All text is taken literally, so users' data can go anywhere."""


def figure(value: float | None, *, signed: bool = False) -> str:
    """A number for people, and a dash where there is none."""
    if value is None:
        return "—"
    sign = "+" if signed and value else ""
    if abs(value) < 1e15 and value == int(value):
        text = f"{int(value):{sign},}"
    elif 1 <= abs(value) < 1e15:
        text = f"{value:{sign},.{2 if abs(value) >= 10 else 3}f}".rstrip("0").rstrip(".")
    else:
        text = f"{value:{sign}.3g}"
    return re.sub("^-", "−", text)


def percent(share: float | None) -> str:
    """Never rounded to 0% or 100% unless it is that."""
    if share is None:
        return "—"
    if 0 < share < 0.001:
        return f"{100 * share:.2g}%" if share >= 1e-6 else "<0.0001%"
    return ">99.9%" if 0.999 < share < 1 else f"{100 * share:.1f}".removesuffix(".0") + "%"


def shown_value(value: Json) -> str:
    """A field's value on one line."""
    if isinstance(value, float):
        return figure(value)
    return "—" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_text(blocks: Sequence[Block], width: int | None = None) -> str:
    """Paragraphs are wrapped to `width` if it is given. Tables never are."""

    def wrap(text: str, first: str = "") -> str:
        if width is None:
            return first + one_line(text)
        indents = {"initial_indent": first, "subsequent_indent": " " * len(first)}
        return textwrap.fill(one_line(text), width, break_on_hyphens=False, **indents)  # type: ignore[arg-type]

    def render(block: Block) -> str:
        if isinstance(block, Grid):
            return _grid_text(block)
        if isinstance(block, Bullets):
            return "\n".join(wrap(item, "- ") for item in block.items)
        return wrap(block.text if isinstance(block, Heading) else block)

    return "\n\n".join(filter(None, map(render, blocks)))


def as_markdown(blocks: Sequence[Block]) -> str:
    def render(block: Block) -> str:
        if isinstance(block, Grid):
            rule = ["--:" if right else "---" for right in _right_aligned(block)]
            header, *rows = ([_escaped(cell) for cell in row] for row in (block.header, *block.rows))
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        if isinstance(block, Bullets):
            return "\n".join(f"- {_escaped(item)}" for item in block.items)
        return f"### {_escaped(block.text)}" if isinstance(block, Heading) else _escaped(block)

    return "\n\n".join(filter(None, map(render, blocks)))


def _escaped(text: str) -> str:
    return _LIST_OPENING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text).strip()))


def _right_aligned(grid: Grid) -> list[bool]:
    return [all(_FIGURE.fullmatch(row[at]) for row in grid.rows) for at in range(len(grid.header))]


def _grid_text(grid: Grid) -> str:
    rows = [[one_line(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(_cells, column)) for column in zip(*rows, strict=True)]
    alignments = _right_aligned(grid)

    def padded(cell: str, width: int, right: bool) -> str:
        gap = " " * (width - _cells(cell))
        return gap + cell if right else cell + gap

    return "\n".join("  ".join(map(padded, row, widths, alignments)).rstrip() for row in rows)


def _cells(text: str) -> int:
    if text.isascii() or text.translate(_OWN_SIGNS).isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
