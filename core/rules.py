"""Named rules, whose results a quirk may adjust."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from mypy_extensions import mypyc_attr, trait

from capledger.core.cluster import Cluster
from capledger.events import Partition, QueuePath, Resource

if TYPE_CHECKING:
    from capledger.core.capacities.shares import Capacity


@trait
@mypyc_attr(allow_interpreted_subclasses=True)
class Rulebook:
    """One release's view of the facts and of its own books."""

    cluster: Cluster

    @abstractmethod
    def partition_size(self, partition: Partition) -> Resource: ...

    @abstractmethod
    def cluster_size(self) -> Resource: ...

    @abstractmethod
    def count(self, figure: str, queue: QueuePath) -> int: ...

    @abstractmethod
    def capacity(self, queue: QueuePath, partition: Partition) -> "Capacity | None": ...

    @abstractmethod
    def remembered(self, key: object, work_out: Callable[[], "Result"]) -> "Result": ...

    @abstractmethod
    def adjustments(self, rule: "Rule[Any, ..., Any]") -> Sequence[Callable[..., Any]]: ...


Book = TypeVar("Book", bound=Rulebook)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Rule(Generic[Book, Arguments, Result]):
    """Decorates the correct rule. Each adjustment gets the result so far, then its arguments."""

    def __init__(self, correct: Callable[Concatenate[Book, Arguments], Result]) -> None:
        self._correct = correct

    def __call__(self, book: Book, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        result = self._correct(book, *args, **kwargs)
        for adjust in book.adjustments(self):
            result = adjust(result, book, *args, **kwargs)
        return result
