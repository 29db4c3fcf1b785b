"""Cuts a cluster's events into runs of the RM, each of which can be folded on its own."""

import json
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from capledger.events import Event, InputError, RemarkMade, RmStarted
from capledger.events.codec import decode_event, encode_event
from capledger.fleet.places import Place
from capledger.folding import up_to
from capledger.inputs.stream import Inputs
from capledger.projections.ledger import Ledger
from capledger.projections.ledger_state import Position
from capledger.projections.moments import Moment

_EVENTS_IN_A_PARCEL = 5000


class Parcel(NamedTuple):
    """Some events in a row, of one run."""

    run: int
    after: Position
    events: bytes

    def unpacked(self) -> Iterator[Event]:
        return map(decode_event, zlib.decompress(self.events).splitlines())


class Reading(NamedTuple):
    """What is known only once all of a cluster's files have been read."""

    remarks: list[str]
    error: str | None = None


def parcels(place: Place) -> Iterator[Parcel | Reading]:
    """Files go by the names that the user knows, wherever they were read."""
    path = place.name
    try:
        with place.on_this_machine() as path, Inputs([path], ()) as opened:
            local, known = (json.dumps(s, ensure_ascii=False)[1:-1] for s in (path, place.name))
            for run, lines in groupby(_by_run(opened), lambda numbered: numbered[0]):
                while some := list(islice(lines, _EVENTS_IN_A_PARCEL)):
                    text = b"\n".join(line for _, _, line in some)
                    text = text.replace(local.encode(), known.encode())
                    event, runs, file = some[0][1]
                    after = Position(event, runs, file and file.replace(path, place.name))
                    yield Parcel(run, after, zlib.compress(text, 1))
        yield Reading([remark.replace(path, place.name) for remark in opened.remarks])
    except InputError as error:
        yield Reading([], str(error).replace(path, place.name))


def _by_run(opened: Inputs) -> Iterator[tuple[int, tuple[int, int, str | None], bytes]]:
    """A run's end is judged at the next one's start, so that event belongs to both."""
    starts = Ledger(())  # It only counts runs, and tells why an input has none.
    for number, event in enumerate(up_to(Moment(), opened.events(), opened, starts)):
        run, line = starts.run, encode_event(event)
        before = number, run, starts.file
        starts.file = event.file or starts.file
        if type(event) in (RmStarted, RemarkMade):
            starts.apply(event)
        if 0 < run < starts.run:
            yield run, before, line
        yield max(starts.run, 1), before, line


def fold_run(ledger: Ledger, run: Iterable[Parcel]) -> bool:
    """Events keep the numbers that they have in the whole input. True if it is the last run."""
    number = 0
    for parcel in run:
        number, after = parcel.run, parcel.after
        ledger.applied, ledger.run, ledger.file = after.event, after.run, after.file
        ledger.fold(parcel.unpacked())
    return ledger.run == number
