"""The event log: JSON Lines, one event a line."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec.structs import force_setattr

from capledger.events import Event, ImpossibleEventError, InputError
from capledger.events.codec import FORMAT_VERSION, Header, decode_event, encode_event


def read_event_log(lines: Iterable[str], file: str) -> Iterator[Event]:
    """An event that names no line of a source is placed at its own line.

    An `ImpossibleEventError` thrown into the iterator comes out placed at the line just read.
    """
    source = None
    for number, line in enumerate(lines, 1):
        try:
            event = decode_event(line)
        except (msgspec.DecodeError, RecursionError) as error:
            _expect_no_event(line, error, file, number)
            continue
        if event.file:
            source = event.file
        elif source != file and (not event.line or source is None):
            source = file
            force_setattr(event, "file", file)
        if not event.line:
            force_setattr(event, "line", number)
        try:
            yield event
        except ImpossibleEventError as error:
            raise ImpossibleEventError(error.cause, file, number) from None


def _expect_no_event(line: str, error: Exception, file: str, number: int) -> None:
    """Lets empty lines, comments and a header that we can read pass."""
    if line.lstrip()[:1] in ("", "#"):
        return
    try:
        header = msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, RecursionError):
        raise InputError(f"not an event: {error}", file, number) from None
    if header.version != FORMAT_VERSION:
        cause = f"this is version {header.version} of the event log; we read {FORMAT_VERSION}"
        raise InputError(f"{cause}. Upgrade capledger", file, number)


def write_event_log(events: Iterable[Event], out: BinaryIO) -> int:
    out.write(encode_event(Header("events", FORMAT_VERSION)) + b"\n")
    written = 0
    for event in events:
        out.write(encode_event(event) + b"\n")
        written += 1
    return written
