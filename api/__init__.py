"""Replay, audit and diff the books of Hadoop YARN's scheduler."""

from capledger.auditing import audit
from capledger.core.dispatch import after, on
from capledger.diffing import Diff, diff
from capledger.events import ImpossibleEventError, InputError
from capledger.hadoop import Build
from capledger.hunting import Fault, Hunt, hunt
from capledger.importing import Imported, import_events, read_events
from capledger.listing import QuirkFacts, Rules, rules
from capledger.projections.audit import Audit, Entry
from capledger.projections.diff import Difference
from capledger.projections.projection import Projection
from capledger.projections.quirk import Quirk
from capledger.recording import Recording, record
from capledger.replaying import Replay, replay
from capledger.simulating import Step, simulate
from capledger.sizing import Capacities, capacities

__all__ = [
    "Audit",
    "Build",
    "Capacities",
    "Diff",
    "Difference",
    "Entry",
    "Fault",
    "Hunt",
    "Imported",
    "ImpossibleEventError",
    "InputError",
    "Projection",
    "Quirk",
    "QuirkFacts",
    "Recording",
    "Replay",
    "Rules",
    "Step",
    "after",
    "audit",
    "capacities",
    "diff",
    "hunt",
    "import_events",
    "on",
    "read_events",
    "record",
    "replay",
    "rules",
    "simulate",
]
