"""The store: events in an `eventsourcing` application, on SQLite."""

from capledger.store.application import Store
from capledger.store.filling import fill

__all__ = ["Store", "fill"]
