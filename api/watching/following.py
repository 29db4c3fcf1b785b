"""Reads a log as it grows, and goes on into the next file when it is rotated."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from xopen import xopen

from capledger.events import InputError
from capledger.events.rm_log.text import MAX_LINE_BYTES
from capledger.inputs.files import File, reporting_errors
from capledger.inputs.rotation import in_order, rotation_of

_BLOCK_BYTES = 2**18
_HEAD_BYTES = 1024
_LINE_BY_LINE_BYTES = 4096


class Place(NamedTuple):
    head: str  # Tells the file, whatever it is called by now.
    offset: int


class Piece(NamedTuple):
    text: bytes  # Whole lines.
    begins_file: str | None
    after: Place


def _digest(head: bytes, offset: int) -> str:
    return hashlib.sha256(head[: min(offset, _HEAD_BYTES)]).hexdigest()


def _head(file: File) -> bytes:
    with file.binary() as stream:
        return stream.read(_HEAD_BYTES)


class Follower:
    def __init__(self, path: Path) -> None:
        with reporting_errors(str(path)):
            path.stat()
        self._path = path

    def rotated(self) -> list[File]:
        """Oldest first. The live file is not among them."""
        with reporting_errors(str(self._path.parent)):
            files = [File(str(path), path) for path in self._path.parent.iterdir()]
        kin = [f for f in files if rotation_of(f)[0] == str(self._path) and f.path != self._path]
        return in_order([file for file in kin if file.path.is_file() and file.head])

    def holds(self, place: Place) -> bool:
        return self._find(place) is not None

    def _find(self, place: Place) -> list[File] | None:
        """The file that has this place, and those after it."""
        live = [File(str(self._path), self._path)] if self._path.exists() else []
        files = [*self.rotated(), *live]
        found = (
            n for n, file in enumerate(files) if _digest(_head(file), place.offset) == place.head
        )
        start = max(found, default=None)
        return None if start is None else files[start:]

    def pieces(self, start: Place | None) -> Iterator[Piece | None]:
        """From `start`, or else from the oldest file. None says that there is nothing new."""
        place = start
        while True:
            progressed = False
            with suppress(FileNotFoundError), ExitStack() as cleanup:  # It is being rotated.
                for file, stream, offset in self._opened_from(place, cleanup):
                    for piece in self._of_file(file, stream, offset):
                        place, progressed = (piece.after, True) if piece else (place, progressed)
                        yield piece
            if not progressed:
                yield None

    def _opened_from(
        self, place: Place | None, cleanup: ExitStack
    ) -> list[tuple[File, IO[bytes], int]]:
        """All at once, as the next rotation renames each of them."""
        before = self._names()
        try:
            ahead = self._find(place) if place else None
            files = ahead or [*([] if place else self.rotated()), File(str(self._path), self._path)]
        except InputError:
            if self._names() == before:
                raise
            return []
        streams = [cleanup.enter_context(file.path.open("rb")) for file in files]
        offsets = [place.offset if place and ahead else 0, *[0] * len(files)]
        return list(zip(files, streams, offsets, strict=False)) if self._names() == before else []

    def _names(self) -> set[tuple[str, int]]:
        entries = os.scandir(self._path.parent)
        return {(one.name, one.inode()) for one in entries if one.name.startswith(self._path.name)}

    def _of_file(self, file: File, raw: IO[bytes], offset: int) -> Iterator[Piece | None]:
        with ExitStack() as cleanup:
            is_live = file.path == self._path
            stream = raw if is_live else cleanup.enter_context(xopen(raw, "rb", threads=0))
            head = _read(stream, _HEAD_BYTES, file)
            unread = head[offset:]
            for skipped in range(len(head), offset, _BLOCK_BYTES):
                _read(stream, min(_BLOCK_BYTES, offset - skipped), file)
            while True:
                has_ended = not is_live or self._has_moved_on(raw, head)
                block = (
                    b""
                    if is_live and self._was_emptied(raw, head)
                    else _read(stream, _BLOCK_BYTES, file)
                )
                head, unread = head + block[: _HEAD_BYTES - len(head)], unread + block
                is_final = (
                    has_ended and not block and not (is_live and self._was_emptied(raw, head))
                )
                lines = unread if is_final else unread[: unread.rfind(b"\n") + 1]
                if len(unread) - len(lines) > MAX_LINE_BYTES:
                    raise InputError("a line may have at most 16 MB", file.name)
                if (
                    offset < _LINE_BY_LINE_BYTES
                ):  # So that a checkpoint can soon fall between steps.
                    lines = lines[: lines.find(b"\n") + 1] or lines
                if lines:
                    begins, offset, unread = offset == 0, offset + len(lines), unread[len(lines) :]
                    after = Place(_digest(head, offset), offset)
                    yield Piece(lines, file.name if begins else None, after)
                elif not block and has_ended:
                    return
                elif not block:
                    yield None

    def _has_moved_on(self, raw: IO[bytes], head: bytes) -> bool:
        try:
            now = self._path.stat()
        except FileNotFoundError:
            return False
        is_replaced = not os.path.samestat(now, os.fstat(raw.fileno())) and now.st_size > 0
        return is_replaced or self._was_emptied(raw, head)

    def _was_emptied(self, raw: IO[bytes], head: bytes) -> bool:
        """By rotation that copies."""
        return os.pread(raw.fileno(), len(head), 0) != head


def _read(stream: IO[bytes], size: int, file: File) -> bytes:
    try:
        return stream.read(size)
    except Exception as error:
        raise InputError(f"damaged or cut off: {error}", file.name) from None
