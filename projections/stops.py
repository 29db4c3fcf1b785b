"""Follows a ledger to a moment, and notes on the way where moments lie."""

from capledger import events as ev
from capledger.core.dispatch import after, on
from capledger.events import Event, InputError
from capledger.events.timestamps import instant
from capledger.projections.accounts import USED
from capledger.projections.ledger import Ledger
from capledger.projections.moments import Bookmark, Moment


def _begins_run(event: Event) -> bool:
    return type(event) is ev.RmStarted and event.opening != "gap"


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


class Stop:
    """Tells the first event that lies past a moment."""

    def __init__(self, moment: Moment, ledger: Ledger) -> None:
        self._moment, self._ledger = moment, ledger
        self.reached = False
        self._met = moment.unit == "time" and ledger.position.time is not None
        self._file = ledger.file if moment.means(ledger.file) else None

    def admits(self, event: Event) -> bool:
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
