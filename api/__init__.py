"""Replay, audit and diff the books of Hadoop YARN's scheduler."""

from capledger.auditing import audit
from capledger.core.dispatch import after, on
from capledger.diffing import Diff, diff
from capledger.events import ImpossibleEventError, InputError
from capledger.importing import Imported, import_events, read_events
from capledger.listing import QuirkFacts, Rules, rules
from capledger.projections.audit import Audit, Entry
from capledger.projections.diff import Difference
from capledger.projections.projection import Projection
from capledger.projections.quirk import Quirk
from capledger.replaying import Replay, replay

__all__ = [
    "Audit",
    "Diff",
    "Difference",
    "Entry",
    "Imported",
    "ImpossibleEventError",
    "InputError",
    "Projection",
    "Quirk",
    "QuirkFacts",
    "Replay",
    "Rules",
    "after",
    "audit",
    "diff",
    "import_events",
    "on",
    "read_events",
    "replay",
    "rules",
]
