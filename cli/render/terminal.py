"""What the tables have in common."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from capledger.cli.render.columns import cell
from capledger.cli.render.text import printable
from capledger.projections.ledger_state import Position

_WIDTH_IN_A_PIPE = 120


@contextmanager
def console() -> Iterator[Console]:
    """Colours only a terminal, and leaves no padding at the ends of lines."""
    width = None if sys.stdout.isatty() or "COLUMNS" in os.environ else _WIDTH_IN_A_PIPE
    out = Console(highlight=False, markup=False, emoji=False, width=width)
    with out.capture() as printed:
        yield out
    sys.stdout.write(re.sub(r" +$", "", printed.get(), flags=re.MULTILINE))


def table(*columns: str, numbers: Sequence[str] = ()) -> Table:
    made = Table(box=None, pad_edge=False, header_style="bold")
    for name in columns:
        made.add_column(Text(printable(name)), overflow="fold")
    for name in numbers:
        made.add_column(Text(printable(name)), justify="right", overflow="fold")
    return made


def labelled(rows: Iterable[tuple[str, str | None]]) -> Table:
    """Those that have something to say."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, detail in rows:
        if detail:
            grid.add_row(Text(label), text(detail))
    return grid


def place(at: Position) -> str:
    return f"{at.time}, {at}" if at.time else str(at)


def text(value: object, style: str = "") -> Text:
    return Text(*cell(value, style))


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def print_remarks(out: Console, remarks: Sequence[str], *, spaced: bool = True) -> None:
    if remarks and spaced:
        out.print()
    for remark in remarks:
        out.print(text(remark, "dim"), overflow="fold")
