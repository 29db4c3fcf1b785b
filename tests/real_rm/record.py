"""Record a seeded random scenario on the real RM: record.py RELEASE SEED FOLDER [--gentle]."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from random_scenario import RandomScenario

DRIVER = Path(__file__).with_name("real-rm")


def record_random(release, seed, folder, *, commands, gentle):
    scenario = RandomScenario(seed, release, gentle=gentle)
    folder.mkdir(parents=True, exist_ok=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with (
        subprocess.Popen([sys.executable, DRIVER, release, folder], **pipes) as rm,
        (folder / "scenario.jsonl").open("w") as played,
        (folder / "figures.jsonl").open("w") as answers,
    ):

        def play(command):
            for stream in (rm.stdin, played):
                print(json.dumps(command), file=stream)
            answer = rm.stdout.readline()
            answers.write(answer)
            scenario.observe(json.loads(answer))

        for command in scenario.opening():
            play(command)
        for _ in range(commands):
            play(scenario.next_command())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commands", type=int, default=400)
    parser.add_argument("--gentle", action="store_true")
    args = parser.parse_args()
    record_random(args.release, args.seed, args.folder, commands=args.commands, gentle=args.gentle)
