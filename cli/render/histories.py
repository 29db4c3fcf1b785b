"""history's table: a small chart for each queue, then the totals."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import plotext  # type: ignore[import-untyped]
from rich.console import Console
from rich.text import Text

from capledger import History, Series, Usage
from capledger.cli.render.columns import Cell, cell, print_columns
from capledger.cli.render.terminal import print_remarks, text
from capledger.events import ROOT
from capledger.projections.timeline import MEASURES
from capledger.projections.timeline.wording import amount_in_words, seconds_in_words, time_labels

_BUSIEST = 3
_HEIGHT = 10
_WIDEST = 120
_LABEL_WIDTH = 7  # The same in every chart, so that their times line up.
# Each has its own character, as a pipe or a ticket keeps no colours.
_MARKS = ("█", "cyan"), ("▒", "magenta"), ("•", "green")
_LIMIT_MARKS = ("╌", "yellow"), ("═", "red")


def print_history(out: Console, history: History, *, every_queue: bool) -> None:
    by_queue = {queue: list(own) for queue, own in groupby(history.series, lambda one: one.queue)}
    charted = list(by_queue) if every_queue else _busiest(by_queue)
    for queue in charted:
        for unit in dict.fromkeys(MEASURES[one.figure].unit for one in by_queue[queue]):
            alike = [one for one in by_queue[queue] if MEASURES[one.figure].unit == unit]
            _print_chart(out, history, alike, unit)
    totals, is_timed = history.totals, history.clock == "time"
    rows: list[tuple[Cell, Usage]] = []
    for queue, usage in totals.queues.items():
        rows.append((cell(queue, "cyan"), usage))
        rows += ((cell(f"  {user}"), own) for user, own in totals.users.get(queue, {}).items())
    if rows:
        _print_totals(out, "queue, user", rows, is_timed)
    else:
        out.print("No app was submitted.")
    if totals.apps:
        out.print()
        apps = ((cell(app.removeprefix("application_")), one) for app, one in totals.apps.items())
        _print_totals(out, "app", ((name, one.usage) for name, one in apps), is_timed)
    remarks = (
        ["A chart's column is the peak of its time, or ? if that is not told."] if charted else []
    )
    if len(charted) < len(by_queue):
        remarks.append(f"Of {len(by_queue)} queues the busiest are charted; --queue picks others.")
    print_remarks(out, remarks + history.remarks)


def _busiest(by_queue: dict[str, list[Series]]) -> list[str]:
    parents = {queue.rpartition(".")[0] for queue in by_queue}
    load = {
        leaf: sum(filter(None, own[0].mean))
        for leaf, own in by_queue.items()
        if leaf not in parents
    }
    busy = sorted(filter(load.__getitem__, load), key=load.__getitem__, reverse=True)[:_BUSIEST]
    if len(busy) != 1:  # Or else the root would repeat that leaf.
        busy.append(ROOT)
    return [queue for queue in by_queue if queue in busy]


def _print_chart(out: Console, history: History, series: Sequence[Series], unit: str) -> None:
    width = max(min(out.width, _WIDEST), 40)
    columns = width - _LABEL_WIDTH - 2
    label = f" on {series[0].partition}" if series[0].partition and unit != "count" else ""
    title, figure = text(series[0].queue + label, "bold"), plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, _HEIGHT)
    marks = {False: iter(_MARKS), True: iter(_LIMIT_MARKS)}
    colours, levels = {}, {0}
    for one in series:
        is_limit = MEASURES[one.figure].is_limit
        mark, colours[mark] = next(marks[is_limit])
        peaks = _resampled(one.peak, columns)
        if all(peak is None for peak in peaks):
            title.append(f"   {one.figure} is not told", "dim")
            continue
        title.append(f"   {mark} {one.figure}", colours[mark])
        if points := {column: peak for column, peak in enumerate(peaks) if peak}:
            levels.update(points.values())
            signal = figure.signal(list(points), list(points.values()), marker=mark)
            figure.draw(signal if is_limit or mark == "•" else signal.fillx())
        if not is_limit and (blind := [at for at, peak in enumerate(peaks) if peak is None]):
            figure.draw(figure.signal(blind, [0] * len(blind), marker="?"))
    out.print(title)
    if any(levels):
        _set_axes(figure, history, columns, min(levels), max(levels), unit)
        chart = Text(figure.build().string(colorless=True).rstrip(), no_wrap=True)
        for mark, colour in colours.items():
            chart.highlight_regex(f"{mark}+", colour)
        out.print(chart)
    elif any(peak is not None for one in series for peak in one.peak):
        out.print("  always 0")
    out.print()


def _set_axes(
    figure: Any, history: History, columns: int, bottom: int, top: int, unit: str
) -> None:
    halfway = [top // 2] if top % 2 == 0 and not bottom else []
    levels = sorted({bottom, 0, *halfway, top})  # Broken books go below 0.
    names = [amount_in_words(level, unit).rjust(_LABEL_WIDTH) for level in levels]
    figure.ruler("y").lim(bottom, top).ticks(levels, names)
    places = [0, columns // 2, columns - 1]
    times = [history.times[place * len(history.times) // columns] for place in places]
    figure.ruler("x").lim(0, columns - 1).ticks(places, time_labels(times))


def _resampled(peaks: Sequence[int | None], columns: int) -> list[int | None]:
    def peak_of(column: int) -> int | None:
        first = column * len(peaks) // columns
        covered = peaks[first : max((column + 1) * len(peaks) // columns, first + 1)]
        return max((peak for peak in covered if peak is not None), default=None)

    return [peak_of(column) for column in range(columns)]


def _print_totals(
    out: Console, owners: str, rows: Iterable[tuple[Cell, Usage]], is_timed: bool
) -> None:
    per = "seconds" if is_timed else "events"
    headers = f"MB-\n{per}", f"vcore-\n{per}", "nodes\nreserved", "mean\nwait", "longest\nwait"
    lines = []
    for name, usage in rows:
        amounts = {
            "mb_seconds": _rounded(usage.told("mb_seconds")),
            "vcore_seconds": _rounded(usage.told("vcore_seconds")),
            "reserved_seconds": seconds_in_words(usage.told("reserved_seconds"), is_timed),
        }
        waits = usage.mean_wait_seconds, usage.longest_wait_seconds
        shown = (
            f"{usage.apps:,}",
            *(_bounded(usage, figure, amount) for figure, amount in amounts.items()),
            *("-" if wait is None else seconds_in_words(wait, is_timed) for wait in waits),
            f"{usage.unserved:,}",
        )
        lines.append([name, *map(cell, shown)])
    print_columns(out, [owners, "apps", *headers, "never\nserved"], lines, gap=1)


def _rounded(amount: float) -> str:
    return f"{amount:,.1f}" if 0 < amount < 10 else f"{amount:,.0f}"


def _bounded(usage: Usage, figure: str, shown: str) -> str:
    if figure not in usage.at_least:
        return shown
    return f"≥{shown}" if usage.at_least[figure] else "?"
