"""What tests share: where things are, and a short way to write events."""

import json
import lzma
from pathlib import Path

from capledger import events as ev
from capledger.events import Resource
from capledger.events.log_file import write_event_log
from capledger.events.properties import PREFIX
from capledger.plugins import Plugins
from capledger.projections.diff import Replayed
from capledger.projections.figures import figure_name, flatten
from capledger.projections.rule_sets import rule_set

PROJECT = Path(__file__).parent.parent
FIXTURES = PROJECT / "fixtures"
RECORDINGS = PROJECT / "tests" / "recordings"
PLAYED = PROJECT / "tests" / "played"  # Scenarios, with what the real RM answered.
INCIDENTS = PROJECT / "tests" / "incidents"  # Recordings with the RM's replies, or other settings.
SCENARIOS = PROJECT / "scenarios"
TWO_QUEUES = {"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50"}


def gb(amount, vcores=1):
    return Resource(amount * 1024, vcores)


def opening(properties=TWO_QUEUES, release=None):
    """Two nodes of 8 GB, and alice's app1 in root.a, whose AM has 1 GB of n2."""
    return [
        ev.RmStarted(release),
        ev.QueuesConfigured(properties),
        ev.NodeAdded("n1", gb(8, 8)),
        ev.NodeAdded("n2", gb(8, 8)),
        *running("app1", "root.a", "alice", "n2"),
    ]


def running(app, queue, user, node):
    return [
        ev.AppSubmitted(app, queue, user, gb(1)),
        ev.AttemptStarted(app),
        ev.AppActivated(app),
        ev.ContainerAllocated(app, f"{app}-am", node, gb(1)),
    ]


def folded(events):
    ledger = Plugins().ledger()
    ledger.fold(events)
    return ledger


def figures_after(events, rules="correct"):
    ledger = folded(events)
    side = Replayed(ledger, rule_set(rules, ledger.quirks).quirks)
    return side.whole()


def by_name(figures):
    return {figure_name(path): value for path, value in flatten(figures).items()}


def written(path, events):
    with path.open("wb") as out:
        write_event_log(events, out)
    return path


def log_of(recording):
    return unpacked(RECORDINGS / recording / "rm.log.xz")


def unpacked(path):
    return lzma.decompress(path.read_bytes()).decode()


def saved(path, text):
    path.write_bytes(text.encode())
    return path


def scenario_file(folder, commands):
    """Under two equal queues."""
    start = {"do": "configure", "properties": {PREFIX + k: v for k, v in TWO_QUEUES.items()}}
    return saved(folder / "scenario.jsonl", "\n".join(map(json.dumps, [start, *commands])))


def conf_file(path, keys):
    entry = "<property><name>{}</name><value>{}</value></property>"
    entries = "".join(entry.format(PREFIX + key, value) for key, value in keys.items())
    return saved(path, f"<configuration>{entries}</configuration>")


def helper_that_dies_after(items):
    """Its program. After none, it does not even take its job."""
    program = f"""
import os
from capledger.inputs import helpers
sends = iter([helpers._send] * {items})
helpers._send = lambda *told: next(sends, lambda *_: os._exit(1))(*told)
helpers.serve()
"""
    return program if items else "pass"
