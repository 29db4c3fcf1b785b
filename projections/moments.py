"""WHEN: the moment at which a replay stops."""

import re
from datetime import datetime
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from capledger import events as ev
from capledger.core.dispatch import after, on
from capledger.events import Event, InputError
from capledger.events.timestamps import instant
from capledger.projections.accounts import USED
from capledger.projections.ledger import Ledger


def _begins_run(event: Event) -> bool:
    return type(event) is ev.RmStarted and event.opening != "gap"


class Bookmark(Struct):
    """Enough about the events so far to tell whether a moment lies among them."""

    event: int = 0
    run: int = 0
    latest: datetime | None = None
    last_lines: dict[str, int] = {}  # By file.
    peak_memory: int = -1
    peak_event: int = 0


class Bookmarker:
    """Keeps a bookmark up to date. The peak is the first moment of most memory used."""

    def __init__(self, ledger: Ledger, bookmark: Bookmark) -> None:
        self._ledger, self.bookmark = ledger, bookmark
        self._time: str | None = None
        ledger.observe(self)

    @on(ev.RmStarted)
    def note_run(self, started: ev.RmStarted) -> None:
        self.bookmark.run += _begins_run(started)

    @on(Event)
    def note_place(self, event: Event) -> None:
        mark, file = self.bookmark, self._ledger.file or ""
        mark.event += 1
        if event.line > mark.last_lines.get(file, 0):
            mark.last_lines[file] = event.line
        if event.time != self._time and (moment := instant(event.time)):
            self._time, mark.latest = event.time, max(moment, mark.latest or moment)

    @after(ev.ContainerAllocated, ev.ContainerReserved, ev.ReservationIdentified, ev.NodeAdded)
    def note_peak(self, event: Event) -> None:
        view, mark = self._ledger.correct, self.bookmark
        used = 0
        for at in view.every_partition():
            used += view.tally((USED, ev.ROOT, at, "")).memory
        if used > mark.peak_memory or used == mark.peak_memory == 0:
            mark.peak_memory, mark.peak_event = used, mark.event


class Moment(Struct, frozen=True):
    unit: Literal["end", "peak", "time", "line", "event", "run"] = "end"
    number: int = 0
    file: str | None = None
    time: datetime = datetime.max

    @classmethod
    def parse(cls, when: str | None) -> "Moment":
        text = "" if when is None else when.strip()
        if when is None or text.lower() == "peak":
            return cls("end" if when is None else "peak")
        if time := instant(text):
            return cls("time", time=time)
        match = re.fullmatch(r"(.*[^\d\s].*?)\s*:\s*([1-9]\d{0,17})", text)
        if match is None or re.match(r"[\d/ T:-]+$", text):
            raise InputError(
                f"{when!r} is no moment: give a timestamp as the log writes it, line:N, FILE:N,"
                " event:N, run:N or peak"
            )
        unit, number = match[1].lower(), int(match[2])
        if unit in ("line", "event", "run"):
            return cls(unit, number)  # type: ignore[arg-type]
        return cls("line", number, match[1])

    def lies_ahead_of(self, mark: Bookmark) -> bool:
        """Whether a replay up to this moment applies all the events that the bookmark covers."""
        if self.unit == "time":
            return mark.latest is not None and mark.latest <= self.time
        if self.unit == "line":
            lines = [line for file, line in mark.last_lines.items() if self.means(file)]
            return not lines or (len(mark.last_lines) == 1 and lines[0] <= self.number)
        return self.unit == "end" or getattr(mark, self.unit) <= self.number

    def means(self, file: str | None) -> bool:
        return self.file is None or self.file in (file, PurePath(file or "").name)


class Stop:
    """Tells the first event that lies past a moment."""

    def __init__(self, moment: Moment, ledger: Ledger) -> None:
        self._moment, self._ledger = moment, ledger
        self.reached = False
        self._met = moment.unit == "time" and ledger.position.time is not None
        self._file = ledger.file if moment.means(ledger.file) else None

    def lies_beyond(self, event: Event) -> bool:
        self.reached = self._is_past(event)
        return not self.reached

    def _is_past(self, event: Event) -> bool:
        moment, ledger = self._moment, self._ledger
        if moment.unit == "event":
            return ledger.applied >= moment.number
        if moment.unit == "run":
            return _begins_run(event) and ledger.run >= moment.number
        if moment.unit == "time":
            time = instant(event.time)
            self._met |= time is not None
            return time is not None and time > moment.time
        return moment.unit == "line" and self._is_past_line(event.file or ledger.file, event.line)

    def _is_past_line(self, file: str | None, line: int) -> bool:
        moment = self._moment
        if self._file not in (None, file):
            if moment.file is None:
                raise InputError(f"the input has several files: write FILE:{moment.number}")
            return True
        if moment.means(file):
            self._file = file
        return self._file is not None and line > moment.number

    def confirm(self) -> None:
        """Refuses a moment that the input turned out not to have."""
        moment, ledger = self._moment, self._ledger
        if moment.unit == "event" and ledger.applied < moment.number:
            raise InputError(f"there is no event {moment.number}; the last is {ledger.applied}")
        if moment.unit == "run" and ledger.run < moment.number:
            raise InputError(f"there is no run {moment.number}; the last is {ledger.run}")
        if moment.unit == "time" and not self._met:
            raise InputError("the input has no timestamps; give line:N or event:N")
        if moment.file and self._file is None:
            raise InputError(f"no event of the input is from a file {moment.file}")
        if not ledger.run:
            raise InputError("that moment lies before the first start of the RM in the input")
