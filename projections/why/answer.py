"""What `why` reports."""

from msgspec import Struct

from capledger.projections.audit import Entry
from capledger.projections.ledger_state import Position


class Reason(Struct):
    limit: str
    arithmetic: str
    key: str | None = None  # The configuration key to change.
    remedy: str | None = None
    queue: str | None = None  # Whose limit it is.
    partition: str = ""
    user: str | None = None
    app: str | None = None  # That has reserved the node.


class Holder(Struct):
    """An app, and what it has of that which is limited."""

    app: str
    user: str | None
    queue: str | None
    memory: int | None
    containers: int | None
    reserved_memory: int | None
    since: Position | None  # Its oldest container there.


class Trace(Struct):
    at: Position
    what: str


class Answer(Struct, kw_only=True):
    subject: str
    kind: str
    verdict: str
    binds: Reason | None = None
    next: Reason | None = None  # What would bind once that is lifted.
    others: list[Reason] = []  # For other apps of the queue, or on other partitions.
    holders: list[Holder] = []
    story: list[Trace] = []
    findings: list[Entry] = []  # Those of the audit that bear on it.
    at: Position = Position()
    remarks: list[str] = []
