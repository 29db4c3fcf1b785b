"""RM logs among the inputs: rotated, with an audit log apart, and of both RMs of a pair."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain

from capledger import events as ev
from capledger.events.rm_log import AuditLog, RmLogReader, Scanned
from capledger.events.timestamps import instant
from capledger.inputs.files import File
from capledger.inputs.scanning import scanned

_ROTATION = re.compile(r"(?:\.(\d{1,4})|[.-]\d{4}-?\d\d-?\d\d[\d_.-]*)?(?:\.(?:gz|zst|bz2|xz))?$")
_SIGNS_OF_LIFE = ev.NodeAdded, ev.AppSubmitted, ev.Found
OnRead = Callable[[File, int], None]


def rotation_of(file: File) -> tuple[str, int | None]:
    """The name that it was written under, and its number since, if it goes by numbers."""
    suffix = _ROTATION.search(file.name)
    assert suffix
    is_dated = not suffix[1] and re.search(r"\d{4}", suffix[0])
    return file.name[: suffix.start()], None if is_dated else int(suffix[1] or 0)


def in_order(files: list[File]) -> list[File]:
    """By their timestamps, whatever their names. Of copies, only the longest counts."""
    if not all(file.begins for file in files):
        stems = {rotation_of(file)[0] for file in files}
        return sorted(files, key=lambda f: -(rotation_of(f)[1] or 0)) if len(stems) == 1 else files
    ordered: list[File] = []
    for file in sorted(files, key=lambda file: (file.begins, -(rotation_of(file)[1] or 0))):
        twins = [other for other in ordered if other.begins == file.begins]
        copy = next((other for other in twins if _is_copy(other, file)), None)
        if copy is None:
            later = [
                other
                for other in twins
                if (other.ends or datetime.min) > (file.ends or datetime.min)
            ]
            ordered.insert(ordered.index(later[0]) if later else len(ordered), file)
        elif (file.ends or datetime.min, len(file.head)) > (
            copy.ends or datetime.min,
            len(copy.head),
        ):
            ordered[ordered.index(copy)] = file
    return ordered


def _is_copy(one: File, other: File) -> bool:
    return one.head.startswith(other.head) or other.head.startswith(one.head)


class RmLogs:
    def __init__(
        self, files: list[File], release: str | None, on_read: OnRead, *, may_grow: bool
    ) -> None:
        self.remarks: list[str] = []
        self._release, self._on_read, self._may_grow = release, on_read, may_grow
        self._audit_logs = in_order([file for file in files if _is_audit_log(file)])
        others = [file for file in files if file not in self._audit_logs]
        self._logs = [
            file for file in others if len(others) == 1 or not _is_of_another_daemon(file)
        ]
        if left_out := [file.name for file in others if file not in self._logs]:
            self.remarks.append(f"Left out, as other daemons' logs: {', '.join(left_out[:5])}.")
        for file in files:
            if "\r" in file.head.rstrip() and "\n" not in file.head.rstrip():
                raise ev.InputError("its lines end in CR alone; convert them to LF", file.name)
        if self._audit_logs and not self._logs:
            raise ev.InputError(
                "an audit log is read only beside the RM's own log", self._audit_logs[0].name
            )

    def events(self) -> Iterator[ev.Event]:
        series = _by_rm(in_order(self._logs))
        streams = [self._read(files) for files in series]
        return streams[0] if len(streams) == 1 else self._as_they_were_active(streams)

    def _read(self, files: list[File]) -> Iterator[ev.Event]:
        audited = (block for file in self._audit_logs for block in self._scan(file))
        reader = RmLogReader(self._release, AuditLog(audited) if self._audit_logs else None)
        for earlier, file in zip([None, *files], files, strict=False):
            before = reader.messages_read
            yield from reader.read(
                self._scan(file), file.name, after_gap=_skips_a_file(earlier, file)
            )
            if reader.messages_read == before:
                self.remarks.append(f"{file.name} has no line of a ResourceManager's scheduler.")
        yield from reader.finish(may_grow=self._may_grow)
        self.remarks += reader.remarks

    def _scan(self, file: File) -> Iterator[Scanned]:
        return scanned(file, lambda at: self._on_read(file, at))

    def _as_they_were_active(self, streams: list[Iterator[ev.Event]]) -> Iterator[ev.Event]:
        """A standby's run begins long before it takes over, and may never do so."""
        waiting = [run for stream in streams if (run := _NextRun(stream)).head]
        while waiting:
            run = min(waiting, key=lambda run: run.active_from)
            yield from run.rest()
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


def _by_rm(files: list[File]) -> list[list[File]]:
    """Files under other names are another RM's, if their times overlap."""
    series: list[list[File]] = []
    for file in files:
        namesakes = (one for one in series if rotation_of(one[-1])[0] == rotation_of(file)[0])
        before = (
            one
            for one in series
            if not (file.begins and one[-1].ends and one[-1].ends > file.begins)
        )
        if own := next(chain(namesakes, before), None):
            own.append(file)
        else:
            series.append([file])
    return series


def _skips_a_file(earlier: File | None, file: File) -> bool:
    if earlier is None:
        return False
    (name, number), (other, older) = rotation_of(file), rotation_of(earlier)
    return name == other and number is not None and older is not None and older - number > 1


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
