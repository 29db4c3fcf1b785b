"""Turns the messages of one RM's log into events, a block at a time."""

from typing import Final

from msgspec.structs import force_setattr
from mypy_extensions import mypyc_attr

from capledger.events import Event, RmStarted
from capledger.events.rm_log import (
    allocations,
    runs,
    strays,
)
from capledger.events.rm_log.audit_log import AuditLog
from capledger.events.rm_log.messages import Message, messages_in
from capledger.events.rm_log.run import HELD_BACK, Run
from capledger.events.rm_log.scanner import Scanned

_READ_OUTSIDE_A_RUN: Final = {shape.read for shape in runs.shapes.known}
_SURPRISES_OF_A_GAP: Final = 2  # One alone may be a race, or a fault.
_LINES_AFTER_A_STEP: Final = 60
_MESSAGES_ON_TRIAL: Final = 300


@mypyc_attr(serializable=True)
class RmLogReader:
    """Reads files in the order written. A run may go on from one file into the next."""

    def __init__(self, release: str | None = None, audit_log: AuditLog | None = None) -> None:
        """`release` holds until the log names one."""
        self._events: list[Event] = []
        self._run = Run(self._events)
        self._run.release = release
        self._audit_log = audit_log
        self.file = ""
        self.files_begun = self.lines_read = 0
        self._named = self._after_gap = False
        self._on_trial: list[Message] | None = None  # Since the file began, while a gap may show.
        self._scheduler = ""
        self.messages_read = 0
        self.remarks: list[str] = []  # On where the input ends, which a store must not keep.

    def begin_file(self, file: str, *, after_gap: bool = False) -> list[Event]:
        events = self._end_file()
        self.file, self.lines_read, self._named = file, 0, False
        self.files_begun += 1
        if self._run.scheduler in ("capacity", "fair"):
            self._on_trial, self._run.surprises, self._run.on_trial = [], set(), set()
            if after_gap:
                self._forget_run()
        return events

    def feed(self, block: Scanned) -> list[Event]:
        messages = messages_in(block.cells, self.lines_read)
        if self._audit_log:
            messages = self._audit_log.joined_with(messages)
        self.messages_read += len(messages)
        self._scheduler = block.scheduler or self._scheduler
        if self._on_trial is not None:
            messages = self._try(messages)
        self._read(messages)
        self.lines_read += block.lines
        if block.cut_off:
            self.remarks.append(
                f"{self.file}: Line {self.lines_read + 1} is cut off, and is left out."
            )
        return [] if self._on_trial is not None else self._take_events(but_for=HELD_BACK)

    def pause(self) -> list[Event]:
        """The events that were held back for later lines to amend, now that none has come."""
        self._on_trial = self._run.on_trial = None
        return self._take_events()

    @property
    def at_rest(self) -> bool:
        """Whether it is between steps, and so holds nothing but data."""
        run = self._run
        return not (run.conclude or run.postponed or run.after_move)

    def finish(self, *, may_grow: bool = False) -> list[Event]:
        """Concludes the step that the last lines left open, unless more of it may come."""
        run = self._run
        if may_grow and self.lines_read - run.line < _LINES_AFTER_A_STEP:
            if run.conclude or run.opening:
                self.remarks.append(f"{self.file}: Its last step waits for the next import.")
            return self._end_file()
        run.stop_waiting()
        if run.opening:
            allocations.announce(run)
        return self._end_file()

    def _try(self, messages: list[Message]) -> list[Message]:
        """Returns the rest. A file that does not follow the last is read again, after a gap."""
        run, tried = self._run, self._on_trial
        assert tried is not None
        for number, message in enumerate(messages):
            if len(tried) == _MESSAGES_ON_TRIAL or message.shape.read in _READ_OUTSIDE_A_RUN:
                self._on_trial = run.on_trial = None
                return messages[number:]
            tried.append(message)
            self._read([message])
            if len(run.surprises) >= _SURPRISES_OF_A_GAP:
                self._forget_run()
                self._read(tried)
                return messages[number + 1 :]
        return []

    def _forget_run(self) -> None:
        self._events.clear()
        self._run.restart()
        self._on_trial, self._after_gap = None, True

    def _read(self, messages: list[Message]) -> None:
        run = self._run
        for message in messages:
            shape = message.shape
            if run.waiting_for and shape.topic not in (run.waiting_for, strays.ANY_TOPIC):
                run.stop_waiting()
            run.line, run.time = message.line, message.time or run.time
            if run.scheduler is None and shape.begins_step:
                runs.join(run, self._scheduler, after_gap=self._after_gap)
            if run.scheduler in ("capacity", "fair") or shape.read in _READ_OUTSIDE_A_RUN:
                shape.read(run, *message.fields)

    def _end_file(self) -> list[Event]:
        self._on_trial = self._run.on_trial = None
        return self._take_events()

    def _take_events(self, but_for: int = 0) -> list[Event]:
        """Names the file on its first event and on each run's, so that a run stands alone."""
        events = self._events[: max(len(self._events) - but_for, 0)]
        del self._events[: len(events)]
        for event in events:
            if not self._named or type(event) is RmStarted:
                force_setattr(event, "file", self.file)
                self._named = True
        return events
