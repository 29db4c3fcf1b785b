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
from contextlib import ExitStack, suppress
from typing import IO, Generic, TypeVar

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
    """0 where a helper would take longer to start than it saves."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = sum(
        f.path.stat().st_size * (_TYPICAL_COMPRESSION if f.is_compressed else 1)
        for f in files
        if not f.url
    )
    return cores - 1 if cores and sys.executable and size > _WORTH_HELP_BYTES else 0


class Helper(ExitStack, Generic[Item]):
    def __init__(self, job: Callable[[], Iterable[Item]], kind: type[Item]) -> None:
        """The job is pickled, and starts at once."""
        super().__init__()
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=2**20,  # So that it can work ahead.
        )
        self.enter_context(suppress(BrokenPipeError))  # Of what a lost helper has left unread.
        self.enter_context(process)
        self.callback(process.kill)
        assert process.stdin
        assert process.stdout
        self._orders = process.stdin
        self.items = _received(process.stdout, kind)
        self.order(pickle.dumps(job))

    def order(self, content: object) -> None:
        """The job gets it from `orders`. If the helper is lost, the next of its items says so."""
        with suppress(BrokenPipeError):
            _send(self._orders, _ITEM, content)


def orders(kind: type[Item]) -> Iterator[Item]:
    return _received(sys.stdin.buffer, kind)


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
    out = sys.stdout.buffer
    try:
        for item in pickle.loads(next(orders(bytes)))():
            _send(out, _ITEM, item)
    except InputError as error:
        _send(out, _REFUSAL, (error.cause, error.file, error.line))
    _send(out, _END, None)


def _send(pipe: IO[bytes], tag: bytes, content: object) -> None:
    message = msgspec.msgpack.encode(content)
    pipe.write(tag + len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()
