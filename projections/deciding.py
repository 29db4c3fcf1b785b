"""The books as the scheduler reads them. In a simulation, nothing is unknown."""

from collections.abc import Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from capledger.core import Queue
from capledger.core.capacities.capacity import Capacity
from capledger.core.scheduler import Books
from capledger.events import NOTHING, Event, NodeId, Partition, QueuePath, Resource
from capledger.projections.accounts import (
    ON_NODE,
    PENDING,
    RESERVED_GAUGE,
    RUNNABLE,
    USED,
)
from capledger.projections.books.queue_capacities import fractions
from capledger.projections.books.queue_metrics import gauge
from capledger.projections.books.resource_usage import masters
from capledger.projections.ledger import Ledger
from capledger.projections.quirk import Quirk
from capledger.projections.view import RESHAPE_CAPACITIES, View

_NO_CAPACITY: Final = Capacity()
_MOST_FRACTIONS: Final = 64  # For each queue and partition.


class _Fractions:
    """One queue's, on one partition, while capacities stay as they are."""

    def __init__(self, first: object) -> None:
        self.first = first  # The first amount that was asked about.
        self.by_amount: dict[object, tuple[float, float]] = {}


@mypyc_attr(allow_interpreted_subclasses=True)
class DecidingView(View, Books):
    def __init__(self, ledger: Ledger, quirks: Sequence[Quirk]) -> None:
        super().__init__(ledger.books, quirks, ledger.errors)
        self._error_books = self._errors
        self._sizes: dict[Partition, Resource] = {}
        self._fractions: dict[tuple[QueuePath, Partition], _Fractions] = {}
        self._used: dict[tuple[QueuePath, Partition, str], Resource] = {}
        self._free: dict[NodeId, Resource] = {}
        self._masters: dict[tuple[QueuePath, Partition, str], Resource] = {}
        ledger.call_after((Event,), self._follow)
        ledger.call_after(RESHAPE_CAPACITIES, lambda event: self.forget_capacities())

    def _follow(self, event: Event) -> None:
        """A search asks the same things many times over, between one event and the next."""
        self._errors = [book for book in self._error_books if book]  # Most need no look-up.
        self._used.clear()
        self._free.clear()
        self._masters.clear()

    def forget_capacities(self) -> None:
        super().forget_capacities()
        self._sizes.clear()
        self._fractions.clear()

    def partition_size(self, partition: Partition) -> Resource:
        if partition not in self._sizes:
            self._sizes[partition] = super().partition_size(partition)
        return self._sizes[partition]

    def bounds(self, queue: QueuePath, partition: Partition) -> Capacity:
        return self.capacity(queue, partition) or _NO_CAPACITY

    def used(self, queue: QueuePath, partition: Partition, user: str = "") -> Resource:
        key = queue, partition, user
        if (used := self._used.get(key)) is None:
            used = self._used[key] = self.tally((USED, queue, partition, user)).known_part
        return used

    def used_fractions(self, queue: Queue, partition: Partition) -> tuple[float, float]:
        """A busy queue keeps coming back to the same few amounts."""
        used = self.tally((USED, queue.path, partition, ""))
        amount: object = used.memory, used.vcores
        if used.others:
            amount = amount, *used.others.items()
        if (kept := self._fractions.get((queue.path, partition))) is None:
            kept = self._fractions[queue.path, partition] = _Fractions(amount)
        if found := kept.by_amount.get(amount):
            return found
        own, absolute = fractions(self, USED, queue, partition)
        found = own or 0.0, absolute or 0.0
        # A release's fractions can lag behind new capacities, until the amount first changes.
        if kept.by_amount or amount != kept.first:
            if len(kept.by_amount) == _MOST_FRACTIONS:
                kept.by_amount.clear()
            kept.by_amount[amount] = found
        return found

    def reserved(self, queue: QueuePath) -> Resource:
        return gauge(self, RESERVED_GAUGE, queue).known_part

    def has_pending(self, queue: QueuePath, partition: Partition) -> bool:
        return self.tally((PENDING, queue, partition, "")).memory > 0

    def am_used(self, leaf: Queue, partition: Partition, user: str = "") -> Resource:
        key = leaf.path, partition, user
        if key not in self._masters:
            self._masters[key] = masters(self, leaf, [partition], user) or NOTHING
        return self._masters[key]

    def free(self, node: NodeId) -> Resource:
        if node not in self._free:
            taken = self.tally((ON_NODE, node, "", "")).known_part
            self._free[node] = self.cluster.nodes[node].size - taken
        return self._free[node]

    def attempts(self, leaf: QueuePath, state: str, user: str = "") -> int:
        return self.count(f"{state} attempts", leaf, user)

    def runnable(self, queue: QueuePath) -> int:
        return self.count(RUNNABLE, queue)
