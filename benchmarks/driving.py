"""Time the commands that drive or ask the real RM, and their Python functions. It needs Java.

driving.py [RELEASE]
"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import capledger
from capledger.hadoop import RealRm
from timing import CAPLEDGER, cost

HERE = Path(__file__).parent
SMALL = HERE.parent / "scenarios" / "move-with-reservation.jsonl"


def churn(path, nodes, completions):
    arguments = f"--nodes={nodes}", f"--completions={completions}"
    path.write_bytes(subprocess.check_output([sys.executable, HERE / "churn.py", *arguments]))
    return path


def row(job, arguments, call, *given, **options):
    began = time.perf_counter()
    call(*given, **options)
    in_python = time.perf_counter() - began
    print(f"| {job} | {cost([CAPLEDGER, *arguments]).seconds:.2f} | {in_python:.2f} |", flush=True)


def main(release, scratch):
    build, fresh = capledger.Build(release), (scratch / str(n) for n in itertools.count())
    build.java_classpath  # noqa: B018  Fetching and compiling are not timed.
    print("| job | seconds | from Python |\n|---|---|---|")
    for scenario in SMALL, churn(scratch / "middling.jsonl", 100, 400):
        job = f"`record` of {len(scenario.read_text().splitlines())} commands"
        arguments = "record", scenario, "--hadoop", release, "-o", next(fresh)
        row(job, arguments, capledger.record, scenario, build=build, out=next(fresh))
    for scenario in SMALL, churn(scratch / "large.jsonl", 1000, 4):
        with RealRm(build, log="WARN", web=True, timed=True) as rm:
            commands = [json.loads(line) for line in scenario.read_text().splitlines()]
            for command in commands:
                rm.play(command)
            capledger.collect(rm.url, out=next(fresh))  # The RM's first answers are slow.
            job = f"`collect` from {sum(one['do'] == 'add_node' for one in commands):,} nodes"
            arguments = "collect", rm.url, "-o", next(fresh)
            row(job, arguments, capledger.collect, rm.url, out=next(fresh))
    for option, side in ("--rules", release), ("--hadoop", build):
        for scenarios, commands in (1, 20), (5, 400):
            job = f"`hunt {option} --no-shrink`, {scenarios} x {commands} commands"
            sizes = "--scenarios", scenarios, "--commands", commands
            arguments = "hunt", option, release, "--no-shrink", *sizes
            options = {"scenarios": scenarios, "commands": commands, "shrinks": False}
            row(job, arguments, capledger.hunt, side, **options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else "3.5.0", Path(folder))
