"""import: from any input to an event log or a store."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct

from capledger.events import Event, InputError
from capledger.events.codec import same_but_for_place
from capledger.events.log_file import write_event_log
from capledger.folding import up_to
from capledger.inputs.files import PathLike, Progress, names_a_store, writing
from capledger.inputs.stream import Inputs
from capledger.projections.ledger import Ledger
from capledger.projections.moments import Moment


class Imported(Struct):
    added: int
    total: int  # How many events the output now holds.
    remarks: list[str]


def read_events(*inputs: PathLike, conf: Sequence[PathLike] = ()) -> Iterator[Event]:
    """The events of the input, each once it has been found possible."""
    with Inputs(inputs, conf) as opened:
        yield from _checked(opened, Ledger(()))


def import_events(
    *inputs: PathLike,
    out: PathLike,
    conf: Sequence[PathLike] = (),
    progress: Progress | None = None,
) -> Imported:
    """The name of `out` says what to write. What it holds already is kept, and not added again."""
    with Inputs(inputs, conf, progress) as opened:
        return _write_events(opened, out)


def output_name(out: PathLike) -> str:
    name = os.fspath(out)
    is_event_log = "://" not in name and re.search(r"(?i)\.(nd)?jsonl?(\.(gz|zst|bz2|xz))?$", name)
    if not (is_event_log or names_a_store(name)):
        raise InputError("the output must be NAME.jsonl[.gz|.zst], NAME.db or postgresql://…")
    return name


def _write_events(opened: Inputs, out: PathLike) -> Imported:
    name = output_name(out)
    if names_a_store(name):
        from capledger.store import Store, fill  # eventsourcing is slow to load.

        with Store.open_or_create(name) as store:
            added, remarks = fill(store, opened)
            return Imported(added, store.size, remarks)
    ledger = Ledger(())
    held = sum(1 for _ in read_events(name)) if _has_content(Path(name)) else 0
    events = _checked(opened, ledger)
    with writing(name) as stream:
        total = write_event_log(_extending(name, events) if held else events, stream)
    return Imported(total - held, total, [ledger.summary, *ledger.remarks])


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _checked(inputs: Inputs, ledger: Ledger) -> Iterator[Event]:
    with inputs.applying_to(ledger):
        for event in up_to(Moment(), inputs.events(), inputs, ledger):
            ledger.apply(event)
            yield event


def _extending(name: str, events: Iterator[Event]) -> Iterator[Event]:
    for new, old in zip_longest(events, read_events(name)):
        if new is None or (old is not None and not same_but_for_place(new, old)):
            raise InputError(
                "it holds other events, which would be lost; choose another name", name
            )
        yield new
