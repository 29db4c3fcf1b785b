"""A table of thousands of one-line rows, which rich's own would take seconds to lay out."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from capledger.cli.render.text import printable


class Cell(NamedTuple):
    text: str
    style: str = ""


def cell(value: object, style: str = "") -> Cell:
    return Cell("?" if value is None else printable(value), style)


def print_columns(
    out: Console, header: Sequence[str], rows: Sequence[Sequence[Cell]], gap: int = 2
) -> None:
    """The first column names the row, and the others hold numbers. A row may end early."""
    stacks = [reversed(name.split("\n")) for name in header]
    names = reversed(list(zip_longest(*stacks, fillvalue="")))
    lines = [*([cell(name, "bold") for name in line] for line in names), *rows]
    widths = [
        max(cell_len(line[column].text) for line in lines if column < len(line))
        for column in range(len(header))
    ]
    out.print(
        Segments([part for line in lines for part in _laid_out(line, widths, gap)]), crop=False
    )


def _laid_out(line: Sequence[Cell], widths: list[int], gap: int) -> Iterator[Segment]:
    for column, (text, style) in enumerate(line):
        padding = " " * (widths[column] - cell_len(text))
        yield Segment(" " * gap + padding + text if column else text + padding, Style.parse(style))
    yield Segment.line()
