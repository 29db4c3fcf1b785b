"""Turns the text of an RM log into events, a block at a time."""

from collections.abc import Iterator
from functools import cache
from typing import TextIO

from msgspec.structs import force_setattr

from capledger.events import Event, RmStarted
from capledger.events.rm_log import (
    apps,
    completion_totals,
    containers,
    fair,
    moves,
    nodes,
    queues,
    reservations,
    resizes,
    runs,
)
from capledger.events.rm_log.run import HELD_BACK, Run
from capledger.events.rm_log.shapes import Scanner

_BLOCK_CHARACTERS = 2**18


@cache
def _scanner() -> Scanner:
    commonest_first = containers, reservations, apps, nodes, moves, fair, runs, completion_totals
    return Scanner(
        shape for module in (*commonest_first, queues, resizes) for shape in module.shapes
    )


class RmLogReader:
    """Reads files in the order written. A run may go on from one file into the next."""

    def __init__(self) -> None:
        self._events: list[Event] = []
        self._run = Run(self._events)
        self._file: str | None = None
        self._named = False
        self.messages_read = 0

    def read(self, text: TextIO, file: str) -> Iterator[Event]:
        self._file, self._named = file, False
        line = 1
        for block in _blocks(text):
            self._read_block(block, line)
            line += block.count("\n") - 1
            yield from self._take_events(but_for=HELD_BACK)
        runs.remark_on_lines_passed_over(self._run)
        yield from self._take_events()

    def finish(self) -> Iterator[Event]:
        """Concludes the step that the last lines left open."""
        self._run.stop_waiting()
        if self._run.opening:
            containers.announce(self._run)
        yield from self._take_events()

    def _read_block(self, block: str, first_line: int) -> None:
        run = self._run
        for shape, line, (_, time, *fields) in _scanner().scan(block, first_line):
            self.messages_read += 1
            if run.waiting_for and run.waiting_for != shape.topic:
                run.stop_waiting()
            run.line, run.time = line, time or run.time
            if run.scheduler or shape in runs.shapes:
                shape.read(run, *fields)
            else:
                first, _, count = run.passed_over or (line, line, 0)
                run.passed_over = [first, line, count + 1]

    def _take_events(self, but_for: int = 0) -> list[Event]:
        """Names the file on its first event and on each run's, so that a run stands alone."""
        events = self._events[: max(len(self._events) - but_for, 0)]
        del self._events[: len(events)]
        for event in events:
            if not self._named or type(event) is RmStarted:
                force_setattr(event, "file", self._file)
                self._named = True
        return events


def _blocks(text: TextIO) -> Iterator[str]:
    """Whole lines, each block led by a line break. A crash can leave NULs before a line."""
    while block := text.read(_BLOCK_CHARACTERS):
        block += text.readline(_BLOCK_CHARACTERS)
        while _ends_in_mid_message(block) and (line := text.readline(_BLOCK_CHARACTERS)):
            block += line
        yield "\n" + block.replace("\0", "").replace("\N{NO-BREAK SPACE}", " ")


def _ends_in_mid_message(block: str) -> bool:
    """Two of our shapes are told by the line that follows them."""
    last_line = block[block.rfind("\n", 0, -1) + 1 :]
    return len(block) < 2 * _BLOCK_CHARACTERS and (
        "Initializing " in last_line or "Starting " in last_line
    )
