"""replay's table: the cluster, then the queue tree on each partition."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console

from capledger import Capacities, Replay
from capledger.cli.render.columns import Cell, cell, print_columns
from capledger.cli.render.terminal import counted, print_remarks, table, text
from capledger.projections.figures import look_up
from capledger.projections.projection import Figures
from capledger.projections.wording import gigabytes

_MOST_SHOWN = 20


def print_books(out: Console, replay: Replay) -> None:
    figures = replay.figures
    place = f"At {replay.at}" + (f" ({replay.at.time})" if replay.at.time else "")
    release = f", on Hadoop {replay.release}" if replay.release else ""
    out.print(text(f"{place}{release}; rules: {replay.rules}", "bold"), soft_wrap=True)
    _print_cluster(out, figures)
    for partition in _at(figures, "partitions") or [""]:
        out.print()
        _print_queue_tree(out, figures["queues"], partition)
        if not _at(figures, "queues", "root", "usage"):
            break  # The Fair Scheduler knows no partitions.
    out.print()
    out.print(text("Queues are in GB of memory. ? is what the input does not tell.", "dim"))
    if replay.release_shows:
        _print_own_release(out, replay)
    print_remarks(out, replay.remarks)


def print_capacities(out: Console, capacities: Capacities) -> None:
    queues = capacities.figures["queues"]
    for partition in _at(capacities.figures, "partitions") or [""]:
        columns = ["of parent", "of all", "min GB", "min vcores", "max GB", "max vcores"]
        columns += [] if partition else ["apps", "for a user", "AM GB"]
        rows = []
        for branch, path in _branches(queues):
            queue, shares = queues[path], _at(queues[path], "capacities", partition)
            weight = _at(shares, "weight") or -1
            cells = [
                cell(f"{weight:g}w") if weight > 0 else _percent(_at(shares, "capacity")),
                _percent(_at(shares, "absoluteCapacity")),
            ]
            for bound in ("effectiveMinResource", "effectiveMaxResource"):
                cells += (
                    _gigabytes(_at(shares, bound, "memory")),
                    _count(_at(shares, bound, "vCores")),
                )
            if not partition and "maxApplications" in queue:
                cells += _count(queue["maxApplications"]), _count(queue["maxApplicationsPerUser"])
                cells.append(_gigabytes(_at(queue, "usage", "", "amLimit", "memory")))
            rows.append([cell(branch), *cells])
        print_columns(out, [_heading(partition), *columns], rows)
        out.print()
    out.print(text(f"The RM would accept this file; rules: {capacities.rules}", "green"))
    print_remarks(out, capacities.remarks)


def _print_cluster(out: Console, figures: Figures) -> None:
    kinds = ("total", "allocated", "reserved", "available", "pending")
    metrics = _at(figures, "clusterMetrics") or {}
    rows = [
        [cell("memory, GB"), *(_gigabytes(metrics.get(f"{kind}MB")) for kind in kinds)],
        [cell("vcores"), *(_count(metrics.get(f"{kind}VirtualCores")) for kind in kinds)],
        [cell("containers"), *(_count(metrics.get(f"containers{k.title()}", "")) for k in kinds)],
    ]
    apps = ", ".join(
        f"{metrics.get(f'apps{state.title()}')} {state}"
        for state in ("running", "pending", "completed", "failed", "killed")
    )
    out.print(text(f"{counted(len(figures['nodes']), 'node')}; apps: {apps}"))
    out.print()
    print_columns(out, ["cluster", *kinds], rows)


def _heading(partition: str) -> str:
    return f"queue, on {partition}" if partition else "queue"


def _print_queue_tree(out: Console, queues: Figures, partition: str) -> None:
    columns, rows = ("capacity", "min", "max", "used", "reserved", "of min", "apps"), []
    for branch, path in _branches(queues):
        queue = queues[path]
        shares, usage = _at(queue, "capacities", partition), _at(queue, "usage", partition)
        used, reserved = _at(usage, "used", "memory"), _at(usage, "reserved", "memory")
        apps = queue.get("numApplications")
        if usage is None:
            used, reserved = (
                _at(queue, "metrics", "AllocatedMB"),
                _at(queue, "metrics", "ReservedMB"),
            )
            apps = _at(queue, "metrics", "AppsRunning")
        row = [
            cell(branch),
            _percent(_at(shares, "capacity")),
            _gigabytes(_at(shares, "effectiveMinResource", "memory")),
            _gigabytes(_at(shares, "effectiveMaxResource", "memory")),
            _gigabytes(used),
            _gigabytes(reserved),
            _percent(_at(shares, "usedCapacity")),
            _count(apps),
        ]
        rows.append(row)
    print_columns(out, [_heading(partition), *columns], rows)


def _branches(queues: Figures) -> Iterator[tuple[str, str]]:
    children: dict[str, list[str]] = {}
    for path in queues:
        children.setdefault(path.rpartition(".")[0], []).append(path)

    def below(parent: str, stem: str) -> Iterator[tuple[str, str]]:
        for child in children.get(parent, ()):
            last = child == children[parent][-1]
            yield stem + ("└ " if last else "├ ") + child.rpartition(".")[2], child
            yield from below(child, stem + ("  " if last else "│ "))

    for root in children.get("", ()):
        yield root, root
        yield from below(root, "")


def _print_own_release(out: Console, replay: Replay) -> None:
    shown = table(f"where Hadoop {replay.release} would differ", numbers=("here", "there"))
    for difference in replay.release_shows[:_MOST_SHOWN]:
        shown.add_row(
            text(difference.figure), text(difference.left), text(difference.right, "yellow")
        )
    out.print()
    out.print(shown)
    if more := replay.release_shows[_MOST_SHOWN:]:
        out.print(text(f"and {len(more)} more, which `diff --to-rules {replay.release}` lists"))


def _at(figures: Any, *keys: str) -> Any:
    return look_up(figures, keys)


def _gigabytes(megabytes: object) -> Cell:
    if not isinstance(megabytes, int):
        return cell(None, "dim")
    return cell(gigabytes(megabytes), "red" if megabytes < 0 else "")


def _percent(fraction: object) -> Cell:
    return (
        cell(f"{fraction:.1%}".replace(".0%", "%"))
        if isinstance(fraction, float)
        else cell(None, "dim")
    )


def _count(number: object) -> Cell:
    return cell(
        f"{number:,}" if isinstance(number, int) else number, "dim" if number is None else ""
    )
