"""The store: events in an `eventsourcing` application, on SQLite or PostgreSQL."""

from capledger.store.application import Store
from capledger.store.filling import fill
from capledger.store.writer import Writer

__all__ = ["Store", "Writer", "fill"]
