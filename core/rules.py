"""Named rules, whose results a quirk may adjust."""

from collections.abc import Callable, Sequence
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from capledger.core.cluster import Cluster
from capledger.events import Partition, QueuePath, Resource

if TYPE_CHECKING:
    from capledger.core.capacities.shares import Capacity


class Rulebook(Protocol):
    """One release's view of the facts and of its own books."""

    @property
    def cluster(self) -> Cluster: ...

    def partition_size(self, partition: Partition) -> Resource: ...

    def cluster_size(self) -> Resource: ...

    def count(self, figure: str, queue: QueuePath) -> int: ...

    def capacity(self, queue: QueuePath, partition: Partition) -> "Capacity | None": ...

    def remembered(self, key: object, work_out: Callable[[], "Result"]) -> "Result": ...

    def adjustments(self, rule: "Rule[Any, ..., Any]") -> Sequence[Callable[..., Any]]: ...


Book = TypeVar("Book", bound=Rulebook)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Rule(Generic[Book, Arguments, Result]):
    """Decorates the correct rule. Each adjustment gets the result so far, then its arguments."""

    def __init__(self, correct: Callable[Concatenate[Book, Arguments], Result]) -> None:
        self._correct = correct
        update_wrapper(self, correct)

    def __call__(self, book: Book, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        result = self._correct(book, *args, **kwargs)
        for adjust in book.adjustments(self):
            result = adjust(result, book, *args, **kwargs)
        return result
