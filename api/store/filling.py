"""Adds to a store whatever it lacks of some input.

A run of the RM is known by its events, not by its file, because rotation renames files.
"""

from collections.abc import Iterator
from itertools import chain, groupby

from capledger.events import Event, InputError, RemarkMade, RmStarted
from capledger.events.codec import same_but_for_place
from capledger.events.timestamps import seconds_between
from capledger.inputs.helpers import spare_cores
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugins
from capledger.store.application import Store
from capledger.store.writer import Writer


def fill(store: Store, inputs: Inputs) -> tuple[int, list[str]]:
    """How many events were added, and the remarks on the input."""
    inputs.may_grow = True
    with Writer(store, helped=spare_cores(inputs.files) > 0) as writer:
        return _fill(store, inputs, writer)


def _fill(store: Store, inputs: Inputs, writer: Writer) -> tuple[int, list[str]]:
    before, runs, strays = writer.ledger.applied, 0, list[Event]()
    with inputs.applying_to(writer.ledger):
        for events in _by_run(inputs.events()):
            first = next(events)
            if not isinstance(first, RmStarted):
                strays = [first, *events] if type(first) is RemarkMade else [first]
                Plugins().ledger().fold(strays)  # It takes only remarks before a start.
                continue
            runs += 1
            writer.commit()
            for event in _missing(store, first, chain(strays, events)):
                writer.add(event)
            strays = []
    if not runs:
        writer.ledger.remarks = [*(getattr(stray, "text", "") for stray in strays), *inputs.remarks]
        raise inputs.nothing_usable(writer.ledger)
    writer.commit(with_snapshot=True)
    return writer.ledger.applied - before, list(
        dict.fromkeys([writer.ledger.summary, *writer.ledger.remarks])
    )


def _by_run(events: Iterator[Event]) -> Iterator[Iterator[Event]]:
    run = 0

    def run_of(event: Event) -> int:
        nonlocal run
        run += type(event) is RmStarted
        return run

    return (events for _, events in groupby(events, run_of))


def _missing(store: Store, started: RmStarted, rest: Iterator[Event]) -> Iterator[Event]:
    """The events of one run that the store does not have."""
    runs, size = store.runs(), store.size
    ends = [number - 1 for number, _ in runs[1:]] + [size]
    alike = {
        (first, last): _without_remarks(store.read(first, last))
        for (first, stored), last in zip(runs, ends, strict=False)
        if same_but_for_place(stored, started) and (started.time or stored.line == started.line)
    }
    if not alike:
        _expect_later(store, started, runs)
        return chain([started], rest)
    matched, remarks = 0, list[Event]()
    for event in rest:
        if type(event) is RemarkMade:
            remarks.append(event)
            continue
        theirs = {span: next(events, None) for span, events in alike.items()}
        same = {
            span: alike[span] for span, e in theirs.items() if e and same_but_for_place(e, event)
        }
        if not same:
            if any(last == size and e is None for (_, last), e in theirs.items()):
                return chain([event], rest)
            if started.time:
                raise InputError(
                    f"it holds the run of {started.time} in another form than line {event.line}"
                    " gives, or with later runs after it; import into a new store",
                    store.file,
                )
            # Without a time, only its events tell one run from another.
            shared = _without_remarks(store.read(*next(iter(alike))))
            return chain([started], (next(shared) for _ in range(matched)), remarks, [event], rest)
        alike, matched = same, matched + 1
    return iter(())


def _without_remarks(events: Iterator[Event]) -> Iterator[Event]:
    return (event for event in events if type(event) is not RemarkMade)


def _expect_later(store: Store, started: RmStarted, runs: list[tuple[int, RmStarted]]) -> None:
    newest = next(store.read(after=store.size - 1)) if runs else started
    if (seconds_between(newest.time, started.time) or 0) < 0:
        raise InputError(
            f"this input starts at {started.time}, and the store goes on to {newest.time};"
            " import all the logs together into a new store",
            store.file,
        )
