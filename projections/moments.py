"""WHEN: the moment at which a replay stops."""

import re
from datetime import datetime
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from capledger.events import InputError
from capledger.events.timestamps import instant


class Bookmark(Struct):
    """Enough about the events so far to tell whether a moment lies among them."""

    event: int = 0
    run: int = 0
    latest: datetime | None = None
    last_lines: dict[str, int] = {}  # By file.
    peak_memory: int = -1
    peak_event: int = 0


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
