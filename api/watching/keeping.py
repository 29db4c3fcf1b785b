"""A watch's store: what it has read, and where to go on."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice

from capledger.events import Event, InputError
from capledger.events.codec import same_but_for_place
from capledger.events.rm_log.reader import RmLogReader
from capledger.events.timestamps import seconds_between
from capledger.watching.checkpoints import frozen, thawed
from capledger.watching.following import Follower, Place

_CHECKPOINT_EVERY_EVENTS = 200_000
_CHECKPOINT_EVERY_SECONDS = 600


class Keeping(ExitStack):
    def __init__(self, name: str) -> None:
        from capledger.store import Store, Writer  # eventsourcing is slow to load.

        super().__init__()
        self._store = self.enter_context(Store.open_or_create(name))
        self._writer = Writer(self._store)
        self._checkpoint = self._store.last_checkpoint()
        self._kept_at = time.monotonic()
        self._kept_in = 0  # Which of the reader's files.
        self._has_caught_up = False
        self._repeated = deque[Event]()  # Stored events that the reader will give again.
        self._stored: Iterator[Event] = iter(())
        self._newest: Event | None = None  # Of the store, until the log has passed it.

    def resumption(self, follower: Follower) -> tuple[RmLogReader, Place | None]:
        """Without a checkpoint whose file is still there, whatever files there are get read."""
        saved = self._checkpoint
        reader = saved and thawed(saved.reader)
        if saved and reader and follower.holds(place := Place(saved.head, saved.offset)):
            self._stored = self._store.read(saved.event, self._store.size)
            self._kept_in = reader.files_begun
            return reader, place
        if size := self._store.size:
            self._newest = next(self._store.read(after=size - 1))
        return RmLogReader(), None

    def last_run(self) -> Iterator[Event]:
        runs = self._store.runs()
        return self._store.read(after=runs[-1][0] - 1) if runs else iter(())

    def keep(self, events: list[Event], reader: RmLogReader, place: Place | None) -> list[Event]:
        """Stores those that are new, and returns them."""
        fresh = [event for event in events if self._is_new(event)]
        for event in fresh:
            self._writer.add(event)
        self._writer.commit()
        if not self._has_caught_up and not self._newest and not self._repeated:
            self._repeated += islice(self._stored, 1)
            self._has_caught_up = not self._repeated
        if place and self._has_caught_up and reader.at_rest and self._is_due(reader):
            from capledger.store.records import Checkpoint

            number, applied = (
                self._checkpoint.number if self._checkpoint else 0,
                self._writer.ledger.applied,
            )
            self._checkpoint = Checkpoint(number + 1, applied, *place, frozen(reader))
            self._store.keep_checkpoint(self._checkpoint)
            self._kept_at, self._kept_in = time.monotonic(), reader.files_begun
        return fresh

    def _is_new(self, event: Event) -> bool:
        if self._newest:
            self._align(event)
        stored = self._repeated.popleft() if self._repeated else next(self._stored, None)
        if stored is not None and not same_but_for_place(stored, event):
            raise InputError(
                f"it holds other events than line {event.line} of the log gives; use a new store",
                self._store.file,
            )
        return stored is None

    def _align(self, first: Event) -> None:
        """The log starts where a stored run does, or after the last."""
        newest, self._newest = self._newest, None
        for number, started in self._store.runs():
            if same_but_for_place(started, first):
                self._stored = self._store.read(number - 1, self._store.size)
                return
        if newest and (seconds_between(newest.time, first.time) or 0) < 0:
            raise InputError(
                f"it goes on to {newest.time}, and no checkpoint of this capledger tells where that"
                " is in the log; use a new store",
                self._store.file,
            )

    def _is_due(self, reader: RmLogReader) -> bool:
        """In each file, since the one before it may be deleted."""
        last, waited = self._checkpoint, time.monotonic() - self._kept_at
        if last is None or reader.files_begun != self._kept_in:
            return True
        behind = self._writer.ledger.applied - last.event
        return behind > _CHECKPOINT_EVERY_EVENTS or waited > _CHECKPOINT_EVERY_SECONDS
