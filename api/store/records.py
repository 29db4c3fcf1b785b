"""How events and snapshots become the library's rows."""

import zlib
from typing import Any

import msgspec
from eventsourcing.persistence import Mapper, StoredEvent

from capledger import events as ev
from capledger.events.codec import EVENT_TYPES, decode_event, encode_event, event_name
from capledger.projections.ledger_state import LedgerState
from capledger.projections.moments import Bookmark

RUNS = "runs"


class Checkpoint(msgspec.Struct):
    """How far `watch` had read when the store held this many events."""

    number: int
    event: int
    head: str  # A digest of the file's first bytes, which rotation does not change.
    offset: int
    reader: bytes


_SNAPSHOT_TYPES: dict[str, Any] = {
    "bookmark": Bookmark,
    "ledger_state": LedgerState,
    "checkpoint": Checkpoint,
}


class Record(msgspec.Struct, frozen=True):
    """Its version is the event's number in the whole store, which also orders each stream."""

    originator_id: str
    originator_version: int
    body: Any


class Row(msgspec.Struct, gc=False, array_like=True):
    """A `StoredEvent` that is quicker to make."""

    originator_id: str
    originator_version: int
    topic: str
    state: bytearray  # sqlite3 binds it as it is, where for bytes it would look for an adapter.


class Batch(msgspec.Struct):
    events: list[Row] = []
    snapshot: list[Row] = []  # As of the last of them, if one is due.


_KINDS = {
    kind: (event_name(kind), [f for f in ("app", "node", "queue") if f in kind.__struct_fields__])
    for kind in EVENT_TYPES
}


def row_of(event: ev.Event, number: int) -> Row:
    """In the stream of the aggregate that it belongs to."""
    topic, owners = _KINDS[type(event)]
    stream = RUNS if type(event) is ev.RmStarted else "cluster"
    for kind in owners:
        if name := getattr(event, kind):
            stream = f"{kind}/{name}"
            break
    return Row(stream, number, topic, bytearray(encode_event(event)))


def snapshot_row(stream: str, number: int, body: object) -> Row:
    topic = next(name for name, kind in _SNAPSHOT_TYPES.items() if type(body) is kind)
    ordered = msgspec.to_builtins(body, str_keys=True, order="deterministic")
    return Row(stream, number, topic, bytearray(zlib.compress(msgspec.json.encode(ordered), 1)))


class RecordMapper(Mapper[str]):
    """Reads rows. Topics are the names of the event log, so that no module's path is stored."""

    def __init__(self) -> None:
        pass

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        if kind := _SNAPSHOT_TYPES.get(stored_event.topic):
            body = msgspec.json.decode(zlib.decompress(stored_event.state), type=kind)
        else:
            body = decode_event(stored_event.state)
        return Record(str(stored_event.originator_id), stored_event.originator_version, body)
