"""Feeds a live log to the audit and to a store, and tells of each finding once."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from capledger.events import Event, InputError
from capledger.events.rm_log.reader import RmLogReader
from capledger.events.rm_log.scanner import scan
from capledger.inputs.files import PathLike, names_a_store
from capledger.plugins import Plugin, Plugins
from capledger.projections.audit import Auditor, Entry
from capledger.watching.following import Follower, Place
from capledger.watching.keeping import Keeping

POLL_SECONDS = 0.2
_POLLS_UNTIL_QUIET = 3


def watch(
    log: PathLike,
    *,
    store: PathLike | None = None,
    rules: str | None = None,
    plugins: Sequence[Plugin] = (),
    metrics_port: int | None = None,
    metrics_host: str = "127.0.0.1",
    until: Callable[[], bool] = lambda: False,
    on_remark: Callable[[str], None] = lambda remark: None,
) -> Iterator[Entry]:
    """Gives a finding again if it goes from predicted to observed.

    It starts at the oldest rotated file, or where the store ends. `until` is asked whenever the
    log has nothing new, and ends the watch.
    """
    if store is not None and not names_a_store(os.fspath(store)):
        raise InputError("the store must be NAME.db or postgresql://…")
    loaded, follower, lock = Plugins.load(plugins), Follower(Path(log)), threading.Lock()
    ledger = loaded.ledger()
    auditor = Auditor(ledger, loaded.chosen(rules))
    told: set[tuple[object, ...]] = set()
    remarks = 0
    with ExitStack() as cleanup:
        if metrics_port is not None:
            from capledger.watching.metrics import serving

            cleanup.enter_context(serving(metrics_host, metrics_port, ledger, auditor, lock))
        keeping = None if store is None else cleanup.enter_context(Keeping(os.fspath(store)))
        reader, start = keeping.resumption(follower) if keeping else (RmLogReader(), None)
        with lock:
            ledger.fold(keeping.last_run() if keeping else ())
        for events, place in _read(follower, reader, start, until):
            with lock:
                ledger.fold(keeping.keep(events, reader, place) if keeping else events)
                findings = auditor.so_far().findings
            for remark in ledger.remarks[remarks:]:
                on_remark(remark)
            remarks = len(ledger.remarks)
            yield from _untold(findings, told)
        if not ledger.run:
            raise InputError("there is nothing of a ResourceManager's books in it", os.fspath(log))
        with lock:
            findings = auditor.conclude().findings
        yield from _untold(findings, told)
        on_remark(ledger.summary)


def _untold(findings: list[Entry], told: set[tuple[object, ...]]) -> Iterator[Entry]:
    for entry in findings:
        if (key := (entry.event, entry.quirk, entry.evidence)) not in told:
            told.add(key)
            yield entry


def _read(
    follower: Follower, reader: RmLogReader, place: Place | None, until: Callable[[], bool]
) -> Iterator[tuple[list[Event], Place | None]]:
    idle = 0
    for piece in follower.pieces(place):
        if piece:
            events = reader.begin_file(piece.begins_file) if piece.begins_file else []
            idle, place = 0, piece.after
            yield [*events, *reader.feed(scan(piece.text, reader.file))], place
            continue
        idle, has_ended = idle + 1, until()
        if idle == _POLLS_UNTIL_QUIET or has_ended:
            yield reader.pause(), place
        if has_ended:
            return
        time.sleep(POLL_SECONDS)
