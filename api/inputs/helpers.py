"""Runs a generator on another core, and hands its items on.

A helper is a plain subprocess: `multiprocessing` would fork a caller's threads, or run its script
again.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar

import msgspec

from capledger.events import InputError
from capledger.inputs.files import File

_WORTH_HELP_BYTES = 2**24
_TYPICAL_COMPRESSION = 16
_SERVE = "from capledger.inputs.helpers import serve; serve()"
_ITEM, _REFUSAL, _END = b"i", b"r", b"e"
_LENGTH_BYTES = 8

Item = TypeVar("Item")


class HelperLostError(Exception):
    """It did not start, or it died. What it has handed on is whole."""


def spare_cores(files: Iterable[File]) -> int:
    """None, where a helper would take longer to start than it saves."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = sum(
        f.path.stat().st_size * (_TYPICAL_COMPRESSION if f.is_compressed else 1) for f in files
    )
    return cores - 1 if cores and sys.executable and size > _WORTH_HELP_BYTES else 0


@contextmanager
def helper(job: Callable[[], Iterable[Item]], kind: type[Item]) -> Iterator[Iterator[Item]]:
    """The job is pickled, and starts at once."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pipesize=2**20,  # So that it can work ahead.
    ) as process:
        assert process.stdin
        assert process.stdout
        try:
            with suppress(BrokenPipeError), process.stdin:
                pickle.dump(job, process.stdin)
            yield _received(process.stdout, kind)
        finally:
            process.kill()


def _received(pipe: IO[bytes], kind: type[Item]) -> Iterator[Item]:
    decode = msgspec.msgpack.Decoder(kind).decode
    while (tag := pipe.read(1)) in (_ITEM, _REFUSAL):
        try:
            message = pipe.read(int.from_bytes(pipe.read(_LENGTH_BYTES)))
            if tag == _REFUSAL:
                raise InputError(*msgspec.msgpack.decode(message))
            item = decode(message)
        except (msgspec.DecodeError, MemoryError, OverflowError):
            break
        yield item
    if tag != _END:
        raise HelperLostError


def serve() -> None:
    """A helper's whole life."""
    gc.set_threshold(200_000)
    try:
        for item in pickle.load(sys.stdin.buffer)():
            _send(_ITEM, item)
    except InputError as error:
        _send(_REFUSAL, (error.cause, error.file, error.line))
    _send(_END, None)


def _send(tag: bytes, content: Any) -> None:
    message = msgspec.msgpack.encode(content)
    sys.stdout.buffer.write(tag + len(message).to_bytes(_LENGTH_BYTES) + message)
    sys.stdout.buffer.flush()
