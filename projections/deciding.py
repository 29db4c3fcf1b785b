"""The books as the scheduler reads them. In a simulation, nothing is unknown."""

from collections.abc import Sequence

from capledger.core import Queue
from capledger.core.capacities.shares import Capacity
from capledger.events import NOTHING, NodeId, Partition, QueuePath, Resource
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


class DecidingView(View):
    def __init__(self, ledger: Ledger, quirks: Sequence[Quirk]) -> None:
        super().__init__(ledger.books, quirks, ledger.errors)
        ledger.call_after(RESHAPE_CAPACITIES, lambda event: self.forget_capacities())

    def bounds(self, queue: QueuePath, partition: Partition) -> Capacity:
        return self.capacity(queue, partition) or Capacity()

    def used(self, queue: QueuePath, partition: Partition, user: str = "") -> Resource:
        return self.tally((USED, queue, partition, user)).known_part

    def used_fractions(self, queue: Queue, partition: Partition) -> tuple[float, float]:
        """Every search asks this of every sibling, and few of them have changed."""
        used = self.used(queue.path, partition)
        known = self.remembered(
            ("fractions", queue.path, partition), dict[Resource, tuple[float, float]]
        )
        if used not in known:
            own, absolute = fractions(self, USED, queue, partition)
            known.clear()
            known[used] = own or 0.0, absolute or 0.0
        return known[used]

    def reserved(self, queue: QueuePath) -> Resource:
        return gauge(self, RESERVED_GAUGE, queue).known_part

    def has_pending(self, queue: QueuePath, partition: Partition) -> bool:
        return self.tally((PENDING, queue, partition, "")).memory > 0

    def am_used(self, leaf: Queue, partition: Partition, user: str = "") -> Resource:
        return masters(self, leaf, [partition], user) or NOTHING

    def free(self, node: NodeId) -> Resource:
        return self.cluster.nodes[node].size - self.tally((ON_NODE, node, "", "")).known_part

    def attempts(self, leaf: QueuePath, state: str, user: str = "") -> int:
        return self.count(f"{state} attempts", leaf, user)

    def runnable(self, queue: QueuePath) -> int:
        return self.count(RUNNABLE, queue)
