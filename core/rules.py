"""Named rules, whose results a quirk may adjust."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar, TypeVarTuple

from mypy_extensions import mypyc_attr, trait

from capledger.core.capacities.capacity import Capacity
from capledger.core.cluster import Cluster
from capledger.events import Partition, QueuePath, Resource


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
    def capacity(self, queue: QueuePath, partition: Partition) -> Capacity | None: ...

    @abstractmethod
    def remembered(self, key: object, work_out: Callable[[], "Result"]) -> "Result": ...

    @abstractmethod
    def adjustments(self, rule: object) -> list[Callable[..., Any]] | None: ...


Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Rule(Generic[Result, *Arguments]):
    """Decorates the correct rule, whose first argument is a `Rulebook`.

    Each adjustment gets the result so far, then the rule's arguments.
    """

    def __init__(self, correct: Callable[[*Arguments], Result]) -> None:
        self._correct = correct

    def __call__(self, *arguments: *Arguments) -> Result:
        result = self._correct(*arguments)
        book: Rulebook = arguments[0]  # type: ignore[misc]
        adjustments = book.adjustments(self)
        if adjustments is not None:
            for adjust in adjustments:
                result = adjust(result, *arguments)
        return result
