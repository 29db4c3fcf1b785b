"""Time `simulate` beside the real scheduler, in one run: simulate.py SCENARIO [--hadoop RELEASE].

It needs Java and Maven. The real RM logs at WARN, and reads no figures.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import capledger
from capledger.events import ContainerAllocated
from capledger.hadoop import RealRm


def real(scenario, release):
    with RealRm(capledger.Build(release), log="WARN", timed=True) as rm:
        for line in scenario.read_text().splitlines():
            answer = rm.play(json.loads(line))
    return answer


def api(scenario, release):
    steps = capledger.simulate(scenario, rules=release)
    return sum(type(event) is ContainerAllocated for step in steps for event in step.events)


def command_line(scenario, release):
    command = [sys.executable, "-m", "capledger.cli", "simulate", scenario, "--rules", release]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def timed(job, *arguments):
    began = time.perf_counter()
    return job(*arguments), time.perf_counter() - began


def main(scenario, release):
    capledger.Build(release).java_classpath  # noqa: B018  Fetching and compiling are not timed.
    answer, whole = timed(real, scenario, release)
    containers, through_api = timed(api, scenario, release)
    if containers != answer["containers"]:
        sys.exit(f"we granted {containers} containers, and the RM {answer['containers']}")
    rows = {
        "the real RM, with its driver": whole,
        "inside its scheduler alone": answer["schedulerSeconds"],
        "`capledger.simulate`": through_api,
        "`capledger simulate`": timed(command_line, scenario, release)[1],
    }
    print(f"{containers:,} containers\n\n| who | seconds | allocations a second |\n|---|---|---|")
    for who, seconds in rows.items():
        print(f"| {who} | {seconds:.2f} | {containers / seconds:,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--hadoop", default="3.5.0")
    args = parser.parse_args()
    main(args.scenario, args.hadoop)
