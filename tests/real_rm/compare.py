"""Hold a replay of each recording to the RM's own figures, after every command.

compare.py FOLDER...   Each folder has rm.log, capacity-scheduler.xml and figures.jsonl.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from xopen import xopen

from capledger import read_events
from capledger.events import RmStarted
from capledger.events.floats import float32
from capledger.plugins import Plugins
from capledger.projections.diff import Replayed
from capledger.projections.figures import flatten
from capledger.projections.rule_sets import rule_set


def replay_by_command(folder):
    """The RM's answer to each command, beside the replay of what it had logged by then."""
    (log,), (answers,) = folder.glob("rm.log*"), folder.glob("figures.jsonl*")
    with xopen(log, "rb") as stream:
        text = stream.read()
    events = list(read_events(log, conf=[folder / "capacity-scheduler.xml"]))
    release = next(event.release for event in events if isinstance(event, RmStarted))
    ledger = Plugins().ledger()
    side = Replayed(ledger, rule_set(release, ledger.quirks).quirks)
    events.reverse()
    with xopen(answers) as lines:
        for answer in map(json.loads, lines):
            last_line = answer.get("logLines") or text.count(b"\n", 0, answer["logBytes"])
            while events and events[-1].line <= last_line:
                ledger.apply(events.pop())
            yield answer, side.whole()


def compare(folder):
    """The figures that differ, and how many of each name were equal or unknown."""
    wrong, equal, unknown = [], Counter(), Counter()
    for answer, replayed in replay_by_command(folder):
        for path, theirs in flatten(answer).items():
            if len(path) == 1 or theirs is None or not _is_held(path, answer):
                continue
            ours = _look_up(replayed, path)
            if ours == "absent" and not replayed["nodes"] and "/" in path[-1]:
                ours = None  # A resource type becomes known with the first node that has it.
            if ours is None:
                unknown[_name(path)] += 1
            elif _same(path, ours, theirs):
                equal[_name(path)] += 1
            else:
                wrong.append((answer["step"], path, ours, theirs))
        for group in ("queues", "nodes", "apps"):
            wrong += [
                (answer["step"], (group, name), "present", "absent")
                for name in replayed[group].keys() - answer[group].keys()
                if answer["queues"]["root"].get("usage")
            ]
    return wrong, equal, unknown


def _is_held(path, answer):
    """The Fair Scheduler's log does not name the queues that its rules choose."""
    fair = "usage" not in answer["queues"]["root"]
    return not fair or not (path[-1] == "queue" or (path[0] == "queues" and path[1] != "root"))


def _look_up(figures, path):
    for key in path:
        if figures is None:
            return None
        figures = figures.get(key, "absent") if isinstance(figures, dict) else "absent"
    return figures


def _same(path, ours, theirs):
    if isinstance(ours, float):
        return float32(ours) == float32(theirs)
    if path[-1] == "queue":  # Older releases give the short name.
        return ours.rpartition(".")[2] == theirs.rpartition(".")[2]
    return ours == theirs


def _name(path):
    keys = path[2:] if path[0] in ("queues", "nodes", "apps") else path[1:]
    if keys[0] in ("users", "containers", "reservations") and len(keys) > 2:
        keys = (keys[0], *keys[2:])
    return ".".join((path[0], *(keys[:-1] if keys[-1] in ("memory", "vCores") else keys)))


if __name__ == "__main__":
    failed = False
    for name in sys.argv[1:]:
        wrong, equal, unknown = compare(Path(name))
        print(f"{name}: {equal.total()} equal, {unknown.total()} null, {len(wrong)} wrong")
        for step, path, ours, theirs in wrong[:5]:
            print(f"  command {step}: {'.'.join(path)} is {ours}; the RM has {theirs}")
        failed |= bool(wrong)
    sys.exit(failed)
