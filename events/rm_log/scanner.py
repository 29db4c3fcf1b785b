"""Boils a block of a log down to the fields that we read. It keeps no state, so any core can.

PCRE2 does it in one substitution, which is five times as quick as a loop over `re`'s matches.
Each line becomes a row of cells: its shape's number, its time and its fields. Other lines become
one empty cell.
"""

from functools import cache
from typing import Any

import pcre2
from msgspec import Struct

from capledger.events import InputError
from capledger.events.patterns import compiled
from capledger.events.rm_log.messages import MOST_FIELDS, SEPARATOR, SHAPES
from capledger.events.rm_log.text import is_last
from capledger.events.timestamps import TIMESTAMP

# A message starts after the first ": " or " - " of its line. Whatever looks like a message
# further on, in an app's name for instance, is only text.
_HEADER = rf"""(?x:
    (?:[^\n]{{0,120}}?({TIMESTAMP}))?+
    (?> [ ][A-Z]++[ ][^ \n]*+(?<=:)[ ]      # Hadoop's own layout, tried first for speed
      | [\d:\t -]*+(?=\w++[ ]=[ ])          # a setting on a line of its own
      | [^\n]{{0,400}}?(?::|[ ]-)[ ] )
    [ ]*+
)"""
_SCHEDULERS_BY_SIGN = {
    b"CapacityScheduler": "CapacityScheduler",
    b"ParentQueue": "CapacityScheduler",
    b"FairScheduler": "FairScheduler",
    b"FSAppAttempt": "FairScheduler",
    b"FSSchedulerNode": "FairScheduler",
    b"FifoScheduler": "FifoScheduler",
}
_EARLY_BYTES = 2**16
_WHOLE_ENDINGS = b">", b"]", b"after allocation", b"COMPLETED", b"KILLED"
_BYTE_ORDER_MARK, _NO_BREAK_SPACE = "\ufeff".encode(), "\N{NO-BREAK SPACE}".encode()

# Group 1 is set if a shape fits, and group 2 is the time.
_CELLS = "".join(f"${group}{SEPARATOR}" for group in range(2, MOST_FIELDS + 3))
_ROW = f"${{*MARK}}{SEPARATOR}${{1:+{_CELLS}}}".encode()


class Scanned(Struct, array_like=True):
    cells: bytes
    lines: int
    scheduler: str  # The first whose class the block names, if it names one early.
    cut_off: bool  # Its last line has no end, and may have lost part of a figure.
    is_last: bool  # Of its file as it was then, though that may grow.


@cache
def _line() -> Any:
    shapes = "|".join(f"{shape.pattern}(*:{number})" for number, shape in enumerate(SHAPES))
    return compiled(rf"\n(?:(){_HEADER}(?|{shapes}))?[^\n]*+".encode())


@cache
def _sign() -> Any:
    return compiled(b"(%b)[: ]" % b"|".join(_SCHEDULERS_BY_SIGN))


def scan(block: bytes, file: str) -> Scanned:
    text = _tidied(block)
    end = text.rindex(b"\n") + 1
    cut_off = bool(text[end:]) and _may_be_cut_off(text[end:], file)
    cells, breaks = _rows(text[:end] if cut_off else text, file)
    sign = _sign().search(text, endpos=_EARLY_BYTES)
    scheduler = _SCHEDULERS_BY_SIGN[sign[1]] if sign else ""
    return Scanned(cells, breaks - 1, scheduler, cut_off, is_last(block))


def _rows(lines: bytes, file: str) -> tuple[bytes, int]:
    try:
        return _line().subn(_ROW, lines)  # type: ignore[no-any-return]
    except pcre2.LibraryError as error:
        raise InputError(f"a line is too tangled to read: {error}", file) from None


def _may_be_cut_off(line: bytes, file: str) -> bool:
    is_message = _rows(b"\n" + line, file)[0] != SEPARATOR.encode()
    return is_message and not line.rstrip().endswith(_WHOLE_ENDINGS)


def _tidied(block: bytes) -> bytes:
    """A crash can leave NULs before a line. Each line is to begin with its break."""
    if b"\0" in block:
        block = block.replace(b"\0", b"")
    if _NO_BREAK_SPACE[0] in block:
        block = block.replace(_NO_BREAK_SPACE, b" ")
    return b"\n" + block.removeprefix(_BYTE_ORDER_MARK)
