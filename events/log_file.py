"""The event log: JSON Lines, one event a line."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Final, NoReturn, TextIO

import msgspec
from msgspec.structs import force_setattr

from capledger.events import Event, InputError
from capledger.events.codec import FORMAT_VERSION, Header, decode_event, encode_event

MAX_LINE_CHARACTERS: Final = 64 * 2**20
_BLOCK_CHARACTERS: Final = 2**16


class EventLogReader:
    """An event that names no line of a source is placed at its own line."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.line = 0  # The one just read.

    def read(self, text: TextIO) -> Iterator[Event]:
        source = None
        for line in chain.from_iterable(_blocks_of_lines(text)):
            self.line += 1
            try:
                event = decode_event(line)
            except (msgspec.DecodeError, RecursionError) as error:
                self._expect_no_event(line, error, in_title=source is None)
                continue
            if event.file:
                source = event.file
            elif source != self.file and (not event.line or source is None):
                source = self.file
                force_setattr(event, "file", source)
            if not event.line:
                force_setattr(event, "line", self.line)
            yield event

    def _expect_no_event(self, line: str, error: Exception, *, in_title: bool) -> None:
        """Lets empty lines, comments, a title and a header that we can read pass."""
        if len(line) >= MAX_LINE_CHARACTERS:
            self._refuse(f"a line may have at most {MAX_LINE_CHARACTERS // 2**20} MB")
        if line.lstrip()[:1] in ("", "#", "`") or (
            in_title and "{" not in line and '"' not in line
        ):
            return
        if '"event"' in line or '"capledger"' not in line:
            self._refuse(f"not an event: {error}")
        try:
            header = msgspec.json.decode(line, type=Header)
        except (msgspec.DecodeError, RecursionError) as flaw:
            self._refuse(f'expected the header {{"capledger": "events", "version": 1}}: {flaw}')
        if header.version != FORMAT_VERSION:
            self._refuse(f"this log has version {header.version}; we read {FORMAT_VERSION}")

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(cause, self.file, self.line) from None


def _blocks_of_lines(text: TextIO) -> Iterator[list[str]]:
    while block := text.read(_BLOCK_CHARACTERS):
        yield (block + text.readline(MAX_LINE_CHARACTERS)).removesuffix("\n").split("\n")


def write_event_log(events: Iterable[Event], out: IO[bytes]) -> int:
    out.write(encode_event(Header("events", FORMAT_VERSION)) + b"\n")
    written = 0
    for event in events:
        out.write(encode_event(event) + b"\n")
        written += 1
    return written
