"""The application that holds the events, and snapshots of the ledger."""

import hashlib
import re
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.persistence import IntegrityError, PersistenceError, ProcessRecorder, Tracking

from capledger import core, events, projections
from capledger.events import Event, InputError, RmStarted
from capledger.events.codec import FORMAT_VERSION, decode_event, event_name
from capledger.inputs.files import Progress, is_postgres, reporting_errors, without_password
from capledger.projections.ledger import Ledger
from capledger.projections.moments import Bookmark, Moment
from capledger.store.databases import is_in_wal_mode, postgres_settings, sqlite_settings
from capledger.store.records import RUNS, Batch, Checkpoint, RecordMapper, Row, snapshot_row

_FORMAT = "capledger format"
_IMPORT = "import"
_FEW = 100


class Store(Application[str]):
    log_section_size = 500  # So that a section stays in the processor's cache.
    is_snapshotting_enabled = True
    recorder: ProcessRecorder

    def __init__(self, place: Path | str, file: str, *, create: bool = False) -> None:
        """`place` is an SQLite file, or the URL of a PostgreSQL database."""
        self.place, self.file = place, file
        database = sqlite_settings(place) if isinstance(place, Path) else postgres_settings(place)
        super().__init__(
            database | {"ORIGINATOR_ID_TYPE": "text", "CREATE_TABLE": "yes" if create else "no"}
        )

    def construct_mapper(self) -> RecordMapper:
        return RecordMapper()

    def construct_recorder(self) -> ProcessRecorder:
        return self.factory.process_recorder()

    @classmethod
    def open(cls, place: Path | str, file: str) -> "Store":
        version = None
        if not isinstance(place, Path) or is_in_wal_mode(place, file):
            with _reporting_failures(file):
                store = cls(place, file)
                try:
                    version = store.recorder.max_tracking_id(_FORMAT)
                except PersistenceError as error:
                    store.close()
                    if not re.search("no such|relation .* does not exist", str(error)):
                        raise
        if version is None:
            raise InputError("this is not a capledger store, or it is compressed", file)
        if version != FORMAT_VERSION:
            raise InputError(f"this store has version {version}; we read {FORMAT_VERSION}", file)
        return store

    @classmethod
    def open_or_create(cls, name: str) -> "Store":
        """A file is made aside, so that a kill leaves a whole store or none."""
        if is_postgres(name):
            cls._create(name, without_password(name))
            return cls.open(name, without_password(name))
        if not (path := Path(name)).exists() or path.stat().st_size == 0:
            with (
                reporting_errors(name),
                tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as aside,
            ):
                cls._create(draft := Path(aside) / path.name, name)
                if path.exists() and path.stat().st_size == 0:
                    path.unlink()
                with suppress(FileExistsError):  # Another writer was quicker.
                    path.hardlink_to(draft)
        return cls.open(path, name)

    @classmethod
    def _create(cls, place: Path | str, file: str) -> None:
        with _reporting_failures(file), cls(place, file, create=True) as store:
            if store.recorder.max_tracking_id(_FORMAT) is None:
                store.recorder.insert_tracking(Tracking(_FORMAT, FORMAT_VERSION))

    @property
    def size(self) -> int:
        with _reporting_failures(self.file):
            newest = self.recorder.max_notification_id()
            return self.notification_log.select(newest, 1)[0].originator_version if newest else 0

    def read(
        self, after: int = 0, last: int | None = None, progress: Progress | None = None
    ) -> Iterator[Event]:
        """A notification's id is never below its event's number: a failed write skips ids."""
        last, start = self.size if last is None else last, after + 1
        while after < last:
            with _reporting_failures(self.file):
                section = self.notification_log.select(start, self.log_section_size)
                if not section:
                    raise InputError(f"the store is damaged: it lacks event {after + 1}", self.file)
                decoded = [
                    decode_event(one.state)
                    for one in section
                    if after < one.originator_version <= last
                ]
            yield from decoded
            start, after = section[-1].id + 1, after + len(decoded)
            if progress:
                progress(after / last)

    def count(self, kind: type[Event]) -> int:
        found, start, topics = 0, 1, [event_name(kind)]
        with _reporting_failures(self.file):
            while section := self.notification_log.select(start, _FEW, topics=topics):
                found, start = found + len(section), section[-1].id + 1
        return found

    def runs(self) -> list[tuple[int, RmStarted]]:
        """Each run's first event, with its number."""

        def collect(_: Any, records: Any) -> Any:
            return [(record.originator_version, record.body) for record in records] or None

        with _reporting_failures(self.file), suppress(AggregateNotFoundError):
            return list(self.repository.get(RUNS, projector_func=collect))
        return []

    def append(self, batch: Batch) -> None:
        """All its events or none. Of two writers that append at one point, the second fails."""
        rows: Any = batch.events
        with _reporting_failures(self.file):
            if rows:
                first = Tracking(_IMPORT, rows[0].originator_version)
                self.recorder.insert_events(rows, tracking=first)
        self._keep(batch.snapshot)

    def keep_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._keep([snapshot_row(_stream("checkpoint"), checkpoint.number, checkpoint)])

    def _keep(self, rows: Any) -> None:
        assert self.snapshots
        with _reporting_failures(self.file), suppress(IntegrityError):
            if rows:
                self.snapshots.recorder.insert_events(rows)

    def last_checkpoint(self) -> Checkpoint | None:
        assert self.snapshots
        with _reporting_failures(self.file), suppress(msgspec.DecodeError, zlib.error):
            records: Iterator[Any] = self.snapshots.get(_stream("checkpoint"), desc=True, limit=1)
            return next((record.body for record in records), None)
        return None

    def restore(self, ledger: Ledger, moment: Moment) -> Bookmark:
        """Takes the ledger to the last snapshot before the moment. A damaged one is passed over."""
        assert self.snapshots
        with _reporting_failures(self.file), suppress(msgspec.DecodeError, zlib.error):
            marks: Iterator[Any] = self.snapshots.get(_stream("bookmark"), desc=True)
            for mark in (record.body for record in marks):
                if moment.lies_ahead_of(mark):
                    states: Any = self.snapshots.get(_stream("ledger"), gt=mark.event - 1, limit=1)
                    for state in states:
                        ledger.restore(state.body)
                        return mark  # type: ignore[no-any-return]
        return Bookmark()


def snapshot_of(ledger: Ledger, bookmark: Bookmark) -> list[Row]:
    parts = ("bookmark", bookmark), ("ledger", ledger.state())
    return [snapshot_row(_stream(name), bookmark.event, body) for name, body in parts]


def _stream(name: str) -> str:
    return f"{name}/{_code_fingerprint()}"


@cache
def _code_fingerprint() -> str:
    """A snapshot holds only for the code that made it."""
    folders = [Path(package.__path__[0]) for package in (events, core, projections)]
    sources = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


@contextmanager
def _reporting_failures(file: str) -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise InputError(
            "another import or watch is writing to this store; try again later", file
        ) from None
    except (PersistenceError, sqlite3.Error, msgspec.DecodeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the store has failed, and keeps what it had: {cause}", file) from None
