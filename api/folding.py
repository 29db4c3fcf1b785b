"""Brings a ledger to a moment of its input."""

from collections.abc import Iterator
from itertools import chain, takewhile

from capledger.events import Event
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugins
from capledger.projections.ledger import Ledger
from capledger.projections.moments import Bookmark, Moment
from capledger.projections.stops import Bookmarker, Stop


def fold_to(inputs: Inputs, plugins: Plugins, moment: Moment) -> Ledger:
    """Starts from a store's snapshot where there is one."""
    ledger, moment = plugins.ledger(), resolved(inputs, moment)
    events, _ = _resume(inputs, plugins, ledger, moment)
    with inputs.applying_to(ledger):
        ledger.fold(up_to(moment, events, inputs, ledger))
    return ledger


def up_to(
    moment: Moment, events: Iterator[Event], inputs: Inputs, ledger: Ledger
) -> Iterator[Event]:
    """The caller applies each event to the ledger before it takes the next."""
    stop = Stop(moment, ledger)
    wanted = events if moment.unit == "end" else takewhile(stop.admits, events)
    return chain(wanted, _confirmed(stop, inputs, ledger))


def _confirmed(stop: Stop, inputs: Inputs, ledger: Ledger) -> Iterator[Event]:
    """Runs once the events have run out."""
    if not ledger.run and not stop.reached:
        ledger.remarks += inputs.remarks
        raise inputs.nothing_usable(ledger)
    stop.confirm()
    yield from ()


def resolved(inputs: Inputs, moment: Moment) -> Moment:
    """The peak is known only once everything has been read."""
    if moment.unit != "peak":
        return moment
    ledger = Plugins().ledger()
    events, bookmark = _resume(inputs, Plugins(), ledger, Moment())
    Bookmarker(ledger, bookmark)
    with inputs.applying_to(ledger):
        ledger.fold(events)
    return Moment("event", bookmark.peak_event) if bookmark.peak_event else Moment()


def _resume(
    inputs: Inputs, plugins: Plugins, ledger: Ledger, moment: Moment
) -> tuple[Iterator[Event], Bookmark]:
    store = inputs.sole_store if plugins == Plugins() else None
    if store is None:
        return inputs.events(), Bookmark()
    bookmark = store.restore(ledger, moment)
    return store.read(after=bookmark.event, progress=inputs.progress), bookmark
