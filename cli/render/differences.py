"""diff's table: the figures that part, under the line at which they do."""

import re
from itertools import groupby

from rich.console import Console

from capledger import Diff
from capledger.cli.render.terminal import counted, print_remarks, table, text

_MOST_SHOWN = 200


def print_diff(out: Console, diff: Diff) -> None:
    by_place = groupby(diff.differences[:_MOST_SHOWN], lambda d: (d.file, d.line, d.time))
    for (file, line, time), parted in by_place:
        place = f"from {file}:{line}" + (f"  {time}" if time else "") if line else "figure"
        rows = table(place, numbers=("left", "right", *(["at the end"] if line else [])))
        for section, together in groupby(parted, lambda one: _split(one.figure)[0]):
            if section:
                rows.add_row(text(section, "cyan"))
            for one in together:
                name = ("  " if section else "") + _split(one.figure)[1]
                ending = f"{text(one.left_at_end)}, {text(one.right_at_end)}"
                cells = text(name), text(one.left), text(one.right, "yellow")
                rows.add_row(*cells, *([text(ending if one.at_end else "equal")] if line else []))
        out.print(rows)
        out.print()
    number, lasting = len(diff.differences), sum(one.at_end for one in diff.differences)
    summary = (
        f"{counted(number, 'difference')}, {lasting:,} at the end." if number else "No differences."
    )
    if number > _MOST_SHOWN:
        summary += f" These are the first {_MOST_SHOWN}; --format csv or json lists all."
    out.print(text(summary, "bold" if number else "green"), soft_wrap=True)
    print_remarks(out, diff.remarks)


def _split(figure: str) -> tuple[str, str]:
    """The queue, node or app, and the figure's name within it."""
    parts = re.fullmatch(r'(?:queues|nodes|apps)(?:\["(.*?)"\]|\.(\w+))\.(.*)', figure)
    return (parts[1] or parts[2], parts[3]) if parts else ("", figure)
