"""Time every command that reads a log, and its Python function: commands.py FOLDER.

The folder has a large rm.log with a finding, and its configuration. The small input is bundled.
"""

import sys
import tempfile
import time
from pathlib import Path

import capledger
from timing import CAPLEDGER, EXAMPLE, cost


def jobs(folder, out):
    """Each one's arguments on the command line, and its call."""
    conf, log = folder / "capacity-scheduler.xml", folder / "rm.log"
    size = "memory=32768000,vcores=16000"
    html, fixture, events = out / "report.html", out / "fixture", out / "events.jsonl"
    steps = out / "steps.jsonl"
    yield ["replay", folder], lambda: capledger.replay(folder)
    yield ["replay", folder, "--save", steps], lambda: capledger.replay(folder, save=steps)
    yield ["audit", folder], lambda: capledger.audit(folder)
    yield ["why", folder, "root"], lambda: capledger.why(folder, subject="root")
    yield ["history", folder], lambda: capledger.history(folder)
    yield ["diff", folder, "--to-at", "peak"], lambda: capledger.diff(folder, to_at="peak")
    yield ["report", folder, "-o", html], lambda: capledger.report(folder, out=html)
    yield ["shrink", folder, "-o", fixture], lambda: capledger.shrink(folder, out=fixture)
    yield ["import", folder, "-o", events], lambda: capledger.import_events(folder, out=events)
    yield ["watch", log, "--once"], lambda: list(capledger.watch(log, until=lambda: True))
    yield (
        ["capacities", conf, "--cluster", size],
        lambda: capledger.capacities(conf, cluster=[size]),
    )
    yield ["rules"], capledger.rules


def name_of(arguments):
    return arguments[0] + " --save" * ("--save" in arguments)


def each(folder, measure):
    with tempfile.TemporaryDirectory() as scratch:
        return {name_of(job[0]): measure(*job) for job in jobs(folder, Path(scratch))}


def as_command(arguments, _call):
    return cost([CAPLEDGER, *arguments])


def in_python(_arguments, call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


if __name__ == "__main__":
    folders = EXAMPLE, Path(sys.argv[1])
    # Commands go first: a child's peak memory starts at its parent's.
    small, large = (each(folder, as_command) for folder in folders)
    small_call, large_call = (each(folder, in_python) for folder in folders)
    print("| command | small | from Python | large | from Python | MB, large |")
    for name in small:
        times = small[name].seconds, small_call[name], large[name].seconds, large_call[name]
        cells = " | ".join(f"{one:.2f}" for one in times)
        print(f"| `{name}` | {cells} | {large[name].megabytes:.0f} |")
