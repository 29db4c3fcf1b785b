"""RM logs among the inputs: rotated, with an audit log apart, and of both RMs of a pair."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice

from msgspec import Struct

from capledger import events as ev
from capledger.events.codec import AnyEvent
from capledger.events.rm_log.audit_log import AuditLog
from capledger.events.rm_log.reader import RmLogReader
from capledger.events.rm_log.scanner import Scanned
from capledger.events.timestamps import instant
from capledger.inputs.files import File
from capledger.inputs.helpers import Helper, HelperLostError, spare_cores
from capledger.inputs.rotation import by_rm, in_order, skips_a_file
from capledger.inputs.scanning import scanned

_SIGNS_OF_LIFE = ev.NodeAdded, ev.AppSubmitted, ev.Found
_EVENTS_IN_A_PARCEL = 500


class Parcel(Struct, array_like=True):
    events: list[AnyEvent]
    read_so_far: dict[str, int]  # In bytes, of each file that has been read on.
    remarks: list[str]  # All so far.


class RmLogs:
    def __init__(self, files: list[File], release: str | None, *, may_grow: bool) -> None:
        self._remarks: list[str] = []
        self._release, self._may_grow = release, may_grow
        self._read_so_far: dict[str, int] = {}
        self._audit_logs = in_order([file for file in files if _is_audit_log(file)])
        others = [file for file in files if file not in self._audit_logs]
        self._logs = [
            file for file in others if len(others) == 1 or not _is_of_another_daemon(file)
        ]
        if left_out := [file.name for file in others if file not in self._logs]:
            self._remarks.append(f"Left out, as other daemons' logs: {', '.join(left_out[:5])}.")
        for file in files:
            if "\r" in file.head.rstrip() and "\n" not in file.head.rstrip():
                raise ev.InputError("its lines end in CR alone; convert them to LF", file.name)
        if self._audit_logs and not self._logs:
            raise ev.InputError(
                "an audit log is read only beside the RM's own log", self._audit_logs[0].name
            )

    def parcels(self) -> Iterator[Parcel]:
        """Large logs are read on another core, while this one folds their events."""
        done = 0
        if spare_cores(self._logs):
            with suppress(HelperLostError), Helper(self._parcels, Parcel) as helper:
                for parcel in helper.items:
                    yield parcel
                    done += 1
                return
        yield from islice(self._parcels(), done, None)

    def _parcels(self) -> Iterator[Parcel]:
        streams = [self._read(files) for files in by_rm(in_order(self._logs))]
        for events in streams[0] if len(streams) == 1 else _as_they_were_active(streams):
            yield Parcel(events, self._read_so_far, self._remarks)
            self._read_so_far = {}
        yield Parcel([], {}, self._remarks)

    def _read(self, files: list[File]) -> Iterator[list[ev.Event]]:
        audited = (block for file in self._audit_logs for block in self._scan(file))
        reader = RmLogReader(self._release, AuditLog(audited) if self._audit_logs else None)
        for earlier, file in zip([None, *files], files, strict=False):
            before = reader.messages_read
            yield reader.begin_file(file.name, after_gap=skips_a_file(earlier, file))
            yield from map(reader.feed, self._scan(file))
            if reader.messages_read == before:
                self._remarks.append(f"{file.name} has no line of a ResourceManager's scheduler.")
        yield reader.finish(may_grow=self._may_grow)
        self._remarks += reader.remarks

    def _scan(self, file: File) -> Iterator[Scanned]:
        return scanned(file, lambda at: self._read_so_far.update({file.name: at}))


def _as_they_were_active(streams: list[Iterator[list[ev.Event]]]) -> Iterator[list[ev.Event]]:
    """A standby's run begins long before it takes over, and may never do so."""
    waiting = [run for stream in streams if (run := _NextRun(chain.from_iterable(stream))).head]
    while waiting:
        rest = min(waiting, key=lambda run: run.active_from).rest()
        while events := list(islice(rest, _EVENTS_IN_A_PARCEL)):
            yield events
        waiting = [run for run in waiting if run.head]


class _NextRun:
    """One RM's next run in which it was active, read up to the first sign of that."""

    def __init__(self, stream: Iterator[ev.Event]) -> None:
        self._stream = stream
        self._find([])

    def _find(self, start: list[ev.Event]) -> None:
        self.head: list[ev.Event] = []
        begun: list[ev.Event] = []
        for event in chain(start, self._stream):
            begun = [event] if type(event) is ev.RmStarted else [*begun, event]
            if isinstance(event, _SIGNS_OF_LIFE):
                self.head, self.active_from = begun, instant(event.time) or datetime.min
                return

    def rest(self) -> Iterator[ev.Event]:
        yield from self.head
        for event in self._stream:
            if type(event) is ev.RmStarted:
                self._find([event])
                return
            yield event
        self.head = []


def _is_audit_log(file: File) -> bool:
    lines = file.head.strip().splitlines()[:-1]
    return (
        bool(lines)
        and all("OPERATION=" in line for line in lines if "USER=" in line or "INFO" in line)
        and "OPERATION=" in file.head
    )


def _is_of_another_daemon(file: File) -> bool:
    daemons = r"(?i)node_?manager|namenode|datanode|historyserver|timelineserver"
    return not re.search(r"(?i)resource_?manager|Scheduler", file.head) and bool(
        re.search(daemons, file.head)
    )
