"""Time each command beside its peer, in one run: run.py RM_LOG [--repeat N]. Needs gawk.

Each figure is the median wall time of a whole process.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import capledger

HERE = Path(__file__).parent
SMALL_LOG = Path(capledger.__file__).parent / "example" / "rm.log"
CAPLEDGER = shutil.which("capledger", path=Path(sys.executable).parent)


def seconds(command, repeat, *, fresh=None, locale="C.UTF-8"):
    times = []
    for _ in range(repeat):
        if fresh:
            fresh.unlink(missing_ok=True)
        began = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            env=os.environ | {"LC_ALL": locale},
            check=False,
        )
        times.append(time.perf_counter() - began)
        if done.returncode not in ((0, 1) if command[0] == CAPLEDGER else (0,)):
            sys.exit(f"{command} failed")
    return statistics.median(times)


def row(job, ours, peer="", theirs=None):
    beside = f"{theirs:.2f} | {theirs / ours:.2f}" if theirs else " | "
    print(f"| {job} | {ours:.2f} | {peer} | {beside} |", flush=True)


def main(log, repeat, scratch):
    def ours(*arguments, fresh=None):
        return seconds([CAPLEDGER, *arguments], repeat, fresh=fresh)

    events, store, stock = scratch / "events.jsonl", scratch / "history.db", scratch / "stock.db"
    count = capledger.import_events(log, out=events).total
    print(f"{log.stat().st_size / 1e6:.0f} MB of log, {count:,} events, {os.cpu_count()} cores\n")
    print("| job | seconds | beside | its seconds | our speed, times its |\n|---|---|---|---|---|")

    audit, awk = ours("audit", log), ["gawk", "-f", HERE / "allocated_by_queue.awk", log]
    row("`audit` of the log", audit, "gawk", seconds(awk, repeat))
    row("`audit` of the log", audit, "gawk, `LC_ALL=C`", seconds(awk, repeat, locale="C"))

    def peer(action, fresh=None):
        command = [sys.executable, HERE / "stock_aggregate.py", action, stock, count]
        return seconds(command, repeat, fresh=fresh)

    writes, reads = peer("write", stock), peer("read")
    replay = ours("replay", events)
    row("`replay` of the event log", replay, "stock aggregate, reading", reads)
    imported = ours("import", events, "-o", store, fresh=store)
    row("`import` of it into a store", imported, "stock aggregate, writing", writes)
    whole = ours("replay", store, "--conf", log.with_name("capacity-scheduler.xml"))
    row("`replay` of the store, without snapshots", whole, "stock aggregate, reading", reads)
    row("`replay --at` in the store", ours("replay", store, "--at", f"event:{count // 2}"))
    diff = ours("diff", events, "--rules", "3.3.6", "--to-rules", "3.4.1")
    row("`diff` of two releases", diff, "our `replay`", replay)
    row("`audit` of a small log", ours("audit", SMALL_LOG))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(args.log, args.repeat, Path(folder))
