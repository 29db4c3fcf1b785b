"""Folds events into the facts, the correct books and every quirk's errors, in one pass."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Final

from capledger.core import Facts
from capledger.core.dispatch import Handler, Routes, Steps, handlers
from capledger.events import (
    AskChanged,
    Event,
    Found,
    ImpossibleEventError,
    LinePassedOver,
    QueueCreated,
    RemarkMade,
    Report,
    RmStarted,
)
from capledger.events.codec import EVENT_TYPES
from capledger.projections.accounts import Account, Accounts, Sums
from capledger.projections.books import BOOKS
from capledger.projections.error_book import ErrorBook
from capledger.projections.ledger_state import Coverage, LedgerState, Position
from capledger.projections.openings.balances import Opening
from capledger.projections.openings.keeper import Keeper
from capledger.projections.openings.state import OpeningState
from capledger.projections.openings.unknowns import Unknowns
from capledger.projections.projection import Books, Projection
from capledger.projections.quirk import EVERYDAY, Poster, Quirk
from capledger.projections.view import RESHAPE_CAPACITIES, View

_MAY_WAKE: Final = tuple(
    kind for kind in EVENT_TYPES if not issubclass(kind, (*EVERYDAY, Report, AskChanged))
)


class Ledger:
    def __init__(
        self, quirks: Sequence[Quirk], projections: Sequence[type[Projection]] = ()
    ) -> None:
        self.quirks = quirks
        self.remarks: list[str] = []
        self.coverage = Coverage()
        # Hears of each error that a quirk posts, once its event has been applied.
        self.on_error: Callable[[Quirk, str], None] | None = None
        self._projection_types = (*BOOKS, Unknowns, *projections)
        self._observers: list[object] = []
        self._calls: list[tuple[tuple[type[Event], ...], Handler]] = []
        self._stories: list[tuple[Quirk, str]] = []
        self.applied = self.run = self.line = 0
        self.file: str | None = None
        self._last = Event()
        self._handlers: Routes | None = None  # Worked out again when the next event comes.
        self._open(Books(Facts(), Accounts(), None), {})

    @property
    def position(self) -> Position:
        return Position(self.applied, self.run, self.file, self._last.line, self._last.time)

    @property
    def summary(self) -> str:
        releases, first, last = self.coverage.releases, self.coverage.first_time, self._last.time
        of = f"Hadoop {', '.join(releases)}" if releases else "a release that is not named"
        span = f", from {first} to {last}" if first and last else ""
        return f"Read {self.run} run{'s' * (self.run != 1)} of {of}{span}."

    def view(self, quirks: Sequence[Quirk] = ()) -> View:
        return View(self.books, quirks, self.errors)

    def observe(self, observer: object) -> None:
        """Its methods marked `@on` or `@after` get the events of every run."""
        self._observers.append(observer)
        self._handlers = None

    def ignore(self, observer: object) -> None:
        self._observers.remove(observer)
        self._handlers = None

    def call_after(self, kinds: tuple[type[Event], ...], handler: Handler) -> None:
        self._calls.append((kinds, handler))
        self._handlers = None

    def apply(self, event: Event) -> None:
        self.applied += 1
        self._last, self.line = event, event.line
        if event.file:
            self.file = event.file
        if self._handlers is None:
            self._handlers = self._route()
        for handle in self._handlers[type(event)]:
            handle(event)
        while self._stories:
            quirk, story = self._stories.pop(0)
            if self.on_error:
                self.on_error(quirk, story)

    def fold(self, events: Iterable[Event]) -> None:
        for event in events:
            self.apply(event)

    def state(self) -> LedgerState:
        errors = {name: error.saved() for name, error in self.errors.items()}
        return LedgerState(
            self.position,
            self.remarks,
            self.books.cluster.facts(),
            self.books.accounts.saved(),
            errors,
            self.books.opening.state if self.books.opening else None,
            self.coverage,
        )

    def restore(self, state: LedgerState) -> None:
        at = state.position
        self.applied, self.run, self.file = at.event, at.run, at.file
        self._last, self.remarks = Event(line=at.line, time=at.time), state.remarks
        self.line, self.coverage = at.line, state.coverage
        opening = Opening(state.opening) if state.opening else None
        self._open(Books(state.facts, Accounts(state.accounts), opening), state.errors)

    def _open(self, books: Books, errors: dict[str, list[tuple[Account, Sums]]]) -> None:
        self.books = books
        self.correct = View(books)
        self.projections = [kind(books) for kind in self._projection_types]
        self.errors = {
            quirk.name: ErrorBook(errors.get(quirk.name, ()))
            for quirk in self.quirks
            if quirk.posters
        }
        keeper = books.opening and Keeper(books.opening, self.correct, self.view(self.quirks))
        self._keepers = [keeper.reports, keeper] if keeper else []
        self._handlers = None

    def _restart(self, started: RmStarted) -> None:
        self.run += started.opening != "gap" or not self.run
        self.coverage.first_time = self.coverage.first_time or started.time
        if started.release and started.release not in self.coverage.releases:
            self.coverage.releases.append(started.release)
        facts = Facts(started, other_resource_types=set(started.resource_types))
        self._open(
            Books(
                facts, Accounts(), None if started.opening == "empty" else Opening(OpeningState())
            ),
            {},
        )

    def _learn(self, found: Found) -> None:
        """Nothing happens in the RM, so no quirk and no observer hears of these."""
        for fact in found.facts:
            if not (
                isinstance(fact, QueueCreated) and fact.queue in self.books.cluster.queues.by_path
            ):
                for handle in self._booking[type(fact)]:
                    handle(fact)

    def _pass_over(self, passed: LinePassedOver) -> None:
        """One remark for each file."""
        self.coverage.lines_not_understood += 1
        about = f"{self.file}: Scheduler lines not understood: "
        said = next((remark for remark in reversed(self.remarks) if remark.startswith(about)), None)
        if said is None:
            self.remarks.append(f"{about}1, the first being line {passed.line}.")
        else:
            count, rest = said.removeprefix(about).split(",", 1)
            self.remarks[self.remarks.index(said)] = f"{about}{int(count) + 1},{rest}"

    def _remark(self, remark: RemarkMade) -> None:
        self.remarks.append(f"{self.file}: {remark.text}" if self.file else remark.text)

    def _post_error(self, quirk: Quirk, poster: Poster, error: ErrorBook, event: Event) -> None:
        if story := poster(event, self.books, error):
            self._stories.append((quirk, story))

    def is_idle(self, quirk: Quirk) -> bool:
        return bool(quirk.woken_by and not quirk.woken_by(self.books, self.errors[quirk.name]))

    def _wake(self, _event: Event) -> None:
        if not all(map(self.is_idle, self._idle)):
            self._handlers = None

    def _route(self) -> Routes:
        listeners = [*self._keepers, *self._observers, *self.projections]
        self._idle = [quirk for quirk in self.quirks if self.is_idle(quirk)]
        posters: Steps = [
            (heard, partial(self._post_error, quirk, poster, self.errors[quirk.name]))
            for quirk in self.quirks
            for kinds, poster in quirk.posters
            if (heard := _but_everyday(kinds) if quirk in self._idle else kinds)
        ]
        waking: Steps = [(_MAY_WAKE, self._wake)] if self._idle else []
        own: Steps = [
            *handlers(self.books.cluster, "on"),
            ((RmStarted,), self._restart),
            ((RemarkMade,), self._remark),
            ((LinePassedOver,), self._pass_over),
            ((Found,), self._learn),
            (RESHAPE_CAPACITIES, lambda event: self.correct.forget_capacities()),
        ]
        guard: Steps = [] if self.run else [((Event,), _expect_start)]
        self._booking = Routes(_around(self.projections, own))
        return Routes([*guard, *_around(listeners, [*posters, *own]), *waking, *self._calls])


def _around(listeners: Sequence[object], steps: Steps) -> Steps:
    return [
        *(step for listener in listeners for step in handlers(listener, "on")),
        *steps,
        *(step for listener in reversed(listeners) for step in handlers(listener, "after")),
    ]


def _but_everyday(kinds: tuple[type[Event], ...]) -> tuple[type[Event], ...]:
    return tuple(kind for kind in kinds if kind not in EVERYDAY)


def _expect_start(event: Event) -> None:
    if not isinstance(event, RmStarted | RemarkMade):
        raise ImpossibleEventError("no RM is running; rm_started comes first")
