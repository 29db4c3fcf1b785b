"""A quirk: one way in which a release's books differ from the correct ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from capledger.core.rules import Arguments, Result, Rule
from capledger.events import (
    ContainerAllocated,
    ContainerCompleted,
    Event,
    QueuePath,
)
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.view import View

Kind: TypeAlias = Literal["drift", "stall", "display", "definition"]
EVERYDAY = ContainerAllocated, ContainerCompleted


# Posts the error of one event. If it has posted one, it returns what happened, as a sentence.
Poster: TypeAlias = Callable[[Any, Books, ErrorBook], str | None]
Condition: TypeAlias = Callable[[View, QueuePath], object]
_Poster = TypeVar("_Poster", bound=Poster)


@dataclass(eq=False)
class Quirk:
    name: str
    kind: Kind
    summary: str
    figure: str = ""  # The key under which it shows best, such as "totalMB".
    effect: str = ""
    remedy: str = ""
    posters: list[tuple[tuple[type[Event], ...], Poster]] = field(default_factory=list)
    adjustments: list[tuple[object, Callable[..., Any]]] = field(default_factory=list)
    decisions: list[tuple[object, Callable[..., Any]]] = field(default_factory=list)
    condition: Condition | None = None
    begins_with: tuple[type[Event], ...] = ()
    # Until this holds it is not told of EVERYDAY events, none of which may make it hold.
    woken_by: Callable[[Books, ErrorBook], object] | None = None

    def on(self, *kinds: type[Event]) -> Callable[[_Poster], _Poster]:
        """The function runs after the correct totals have changed, and before the facts do."""

        def register(poster: _Poster) -> _Poster:
            self.posters.append((kinds, poster))
            return poster

        return register

    def adjusts(
        self, rule: Rule[Result, *Arguments]
    ) -> Callable[[Callable[[Result, *Arguments], Result]], Callable[..., Result]]:
        """The function gets the rule's result so far, then the rule's own arguments."""

        def register(adjust: Callable[..., Result]) -> Callable[..., Result]:
            self.adjustments.append((rule, adjust))
            return adjust

        return register

    def decides(self, rule: Rule[Result, *Arguments], outcome: Result) -> None:
        """Settles one of the scheduler's rules. What is recorded is history, and stays as it is."""
        self.decisions.append((rule, lambda *_: outcome))

    def redecides(
        self, rule: Rule[Result, *Arguments]
    ) -> Callable[[Callable[[Result, *Arguments], Result]], None]:
        """Like `adjusts`, for one of the scheduler's rules."""
        return lambda adjust: self.decisions.append((rule, adjust))

    def shows_while(self, *begins_with: type[Event]) -> Callable[[Condition], Condition]:
        """A quick test of a queue, without which the quirk does that queue no harm.

        `diff` skips a queue that fails it. `audit` tries the root after each of these events.
        The test may return a tuple, if the same figures are wrong whenever it returns the same.
        """

        def register(condition: Condition) -> Condition:
            self.condition, self.begins_with = condition, begins_with
            return condition

        return register

    def may_show(self, view: View, error: ErrorBook | None) -> bool:
        """Whether it may change any figure."""
        if error is not None and (any(error.values()) or self.condition is None):
            return any(error.values())
        condition, queues = self.condition, view.cluster.queues.by_path
        return bool(self.adjustments) and (not condition or any(condition(view, q) for q in queues))


def an_error(books: Books, error: ErrorBook) -> bool:
    return bool(error)


def a_label(books: Books, error: ErrorBook) -> bool:
    return len(books.cluster.partitions) > 1
