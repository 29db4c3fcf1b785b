"""Scans a large log on every core, and hands its blocks on in order.

Each helper reads the file for itself, and scans every Nth block. They are plain subprocesses:
`multiprocessing` would fork a caller's threads, or run its script again.
"""

import gc
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count, cycle, islice, repeat
from pathlib import Path
from typing import IO

import msgspec

from capledger.events.rm_log import Scanned, blocks, scan
from capledger.inputs.files import File

_MOST_HELPERS = 8  # More would only wait for the fold.
_HEAD_START = 24  # Blocks that we scan ourselves while the helpers start.
_WORTH_HELPERS = 2**25
_TYPICAL_COMPRESSION = 16
_HELP = "from capledger.inputs.scanning import serve; serve()"
_LENGTH_BYTES = 8
_Sent = tuple[int, Scanned | None]  # How far the file has been read. None at its end.


def scanned(file: File, on_read: Callable[[int], None]) -> Iterator[Scanned]:
    """Whatever a helper fails at is done here, which also raises what is wrong with the file."""
    with ExitStack() as cleanup:
        own = blocks(cleanup.enter_context(file.binary(on_read)), file.name)
        pipes = _start_helpers(file, cleanup)
        for block in map(scan, islice(own, _HEAD_START), repeat(file.name)):
            yield block
            if block.is_last:
                return
        for done, pipe in zip(count(), cycle(pipes)):
            if (sent := _receive(pipe)) is None:
                own = islice(own, done, None)
                break
            if sent[1] is None:
                return
            on_read(sent[0])
            yield sent[1]
            if sent[1].is_last:
                return
        yield from map(scan, own, repeat(file.name))


def helpers_for(file: File) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = file.path.stat().st_size * (_TYPICAL_COMPRESSION if file.is_compressed else 1)
    return min(cores, _MOST_HELPERS) if cores and cores > 1 and size > _WORTH_HELPERS else 0


def _start_helpers(file: File, cleanup: ExitStack) -> list[IO[bytes]]:
    pipes, helpers = [], helpers_for(file) if sys.executable else 0
    for number in range(helpers):
        share = file.path, file.path.stat().st_ino, _HEAD_START + number, helpers
        helper = subprocess.Popen(
            [sys.executable, "-P", "-c", _HELP, *map(str, share)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=2**20,  # So that it can work ahead.
        )
        cleanup.enter_context(helper)
        cleanup.callback(helper.kill)
        pipes += [helper.stdout] if helper.stdout else []
    return pipes


def _receive(pipe: IO[bytes]) -> _Sent | None:
    try:
        length = int.from_bytes(pipe.read(_LENGTH_BYTES))
        return msgspec.msgpack.decode(pipe.read(length), type=_Sent)
    except (msgspec.DecodeError, MemoryError, OverflowError):
        return None


def serve() -> None:
    """A helper's whole life."""
    path, (inode, first, step) = Path(sys.argv[1]), map(int, sys.argv[2:])
    positions = deque([0], maxlen=1)

    def send(block: Scanned | None) -> None:
        message = msgspec.msgpack.encode((positions[0], block))
        sys.stdout.buffer.write(len(message).to_bytes(_LENGTH_BYTES) + message)
        sys.stdout.buffer.flush()

    gc.disable()  # Scanning makes no cycles.
    with File(str(path), path).binary(positions.append) as stream:
        if path.stat().st_ino == inode:  # Or it has been rotated meanwhile.
            for block in islice(blocks(stream, str(path)), first, None, step):
                send(scan(block, str(path)))
            send(None)
