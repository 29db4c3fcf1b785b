"""Folds what it stores, so that no impossible event gets in and snapshots can be taken."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from capledger.events import Event
from capledger.inputs.helpers import Helper, HelperLostError, orders
from capledger.plugins import Plugins
from capledger.projections.moments import Moment
from capledger.projections.stops import Bookmarker
from capledger.store.application import Store, snapshot_of
from capledger.store.records import Batch, Row, row_of

BATCH = 50_000  # A commit rewrites a page of the index for each node and app that it touches.
SNAPSHOT_EVERY = BATCH


class Writer(ExitStack):
    def __init__(self, store: Store, *, helped: bool = False) -> None:
        """If `helped`, another core writes each batch while this one folds the next."""
        super().__init__()
        self._store, self.ledger = store, Plugins().ledger()
        self._bookmark = store.restore(self.ledger, Moment())
        self._rows: list[Row] = []
        self._underway: Batch | None = None
        Bookmarker(self.ledger, self._bookmark)
        for event in store.read(after=self._bookmark.event):
            self.ledger.apply(event)
            if self.ledger.applied % SNAPSHOT_EVERY == 0:
                store.append(self._taken(with_snapshot=True))
        job = partial(_write_each, store.place, store.file)
        self._helper = self.enter_context(Helper(job, bool)) if helped else None
        self.callback(self._wait)  # Bad input further on is no reason to drop a whole batch.

    def add(self, event: Event) -> None:
        self.ledger.apply(event)
        self._rows.append(row_of(event, number := self.ledger.applied))
        if number % BATCH == 0:
            self._write(self._taken(with_snapshot=number % SNAPSHOT_EVERY == 0))

    def commit(self, *, with_snapshot: bool = False) -> None:
        """The store then has every event that was added."""
        self._write(self._taken(with_snapshot=with_snapshot))
        self._wait()

    def _taken(self, *, with_snapshot: bool) -> Batch:
        rows, self._rows = self._rows, []
        return Batch(rows, snapshot_of(self.ledger, self._bookmark) if with_snapshot else [])

    def _write(self, batch: Batch) -> None:
        self._wait()
        if self._helper:
            self._helper.order(batch)
            self._underway = batch
        else:
            self._store.append(batch)

    def _wait(self) -> None:
        batch, self._underway = self._underway, None
        if batch is None or self._helper is None:
            return
        try:
            next(self._helper.items)
        except HelperLostError:
            self._helper = None
            if batch.events and self._store.size == batch.events[-1].originator_version:
                batch.events = []  # It has died after its commit.
            self._store.append(batch)


def _write_each(place: Path | str, file: str) -> Iterator[bool]:
    with Store.open(place, file) as store:
        for batch in orders(Batch):
            store.append(batch)
            yield True
