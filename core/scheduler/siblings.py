"""Which of a parent's children is offered a node first. The order is kept between offers."""

import math
from bisect import bisect_left, insort
from functools import cache, cmp_to_key
from typing import Any, TypeAlias

from capledger.core.queue import Queue
from capledger.core.rules import Rule
from capledger.core.scheduler.state import Books, State
from capledger.events import NOTHING, Partition, QueuePath, Resource, lineage

_Size: TypeAlias = tuple[Resource, float]  # An absolute minimum, and a share of the partition.


class Standing:
    """A child's place in the order."""

    def __init__(
        self, queue: Queue, place: int, size: Any, priority: int, *, shut_out: bool, funded: bool
    ) -> None:
        self.queue, self.place, self.size, self.priority = queue, place, size, priority
        self.shut_out = shut_out  # Of the partition.
        self.funded = funded  # It has a guarantee.
        self.fullness = 0.0  # Of that guarantee, or else of the partition.
        self.listed = False

    def __lt__(self, other: "Standing") -> bool:
        if self.shut_out != other.shut_out:
            return other.shut_out
        if self.funded != other.funded:
            return self.funded
        if (self.fullness >= 1) != (other.fullness >= 1):
            return other.fullness >= 1
        if self.priority != other.priority:
            return self.priority > other.priority
        if self.fullness != other.fullness:
            return self.fullness < other.fullness
        if self.size is not other.size and self.size != other.size:
            return bool(self.size < other.size)
        return self.place < other.place


def queues_in_order(state: State, parent: Queue, at: Partition, lent: bool) -> list[Standing]:
    """The emptiest first, by its guarantee; of two alike, the larger. Idle ones are left out."""
    orders = state.books.remembered("orders", _Orders)
    while state.touched:
        path = lineage(state.touched.pop())
        for depth in range(1, len(path)):
            for order in orders.get(path[depth]) or []:
                order.changed.add(path[depth - 1])
    for order in orders.get(parent.path) or []:
        if order.at == at and order.lent == lent:
            return order.now()
    orders.setdefault(parent.path, []).append(order := _Order(state, parent, at, lent))
    return order.now()


class _Order:
    """It lasts as long as capacities do, and moves only the children whose apps have changed."""

    def __init__(self, state: State, parent: Queue, at: Partition, lent: bool) -> None:
        self._books, self.at, self.lent = state.books, at, lent
        by_priority = state.policy(parent.path).order == "priority-utilization"
        sizes = [_size(state, child, at) for child in parent.visited]
        by_size = _size_keys(state.books, sizes)
        self._standings: dict[QueuePath, Standing] = {}
        for place, (child, size) in enumerate(zip(parent.visited, sizes, strict=True)):
            policy, queue = state.policy(child), state.cluster.queues[child]
            self._standings[child] = Standing(
                queue,
                place,
                by_size[place],
                policy.priority if by_priority else 0,
                shut_out=not policy.accesses(at),
                funded=bool(size[1]),
            )
        # Otherwise three sizes can compare in a circle, and only a whole sort gives the RM's order.
        self._is_total = len({bool(amount) for amount, _ in sizes}) == 1 and all(
            math.isfinite(share) for _, share in sizes
        )
        self._order: list[Standing] = []
        self.changed = set(parent.visited)

    def now(self) -> list[Standing]:
        while self.changed:
            self._move(self.changed.pop())
        if not self._is_total:
            return [standing for standing in sorted(self._standings.values()) if standing.listed]
        return self._order

    def _move(self, child: QueuePath) -> None:
        standing = self._standings[child]
        if standing.listed and self._is_total:
            del self._order[bisect_left(self._order, standing)]
        of_guarantee, of_partition = self._books.used_fractions(standing.queue, self.at)
        standing.fullness = of_guarantee if standing.funded else of_partition
        waits = self._books.has_pending(child, "" if self.lent else self.at)
        # A denial names those that are shut out.
        standing.listed = waits or (standing.shut_out and not self.lent)
        if standing.listed and self._is_total:
            insort(self._order, standing)


_Orders = dict[QueuePath, list[_Order]]


def _size(state: State, queue: QueuePath, at: Partition) -> _Size:
    settings, share = state.cluster.settings, state.books.bounds(queue, at).absolute
    if not settings.has_absolute_amounts or (queue, at) in state.without_minimum:
        return NOTHING, share
    minimum = settings.minimum(state.policy(queue).path, at)
    return minimum if isinstance(minimum, Resource) else NOTHING, share


def _size_keys(books: Books, sizes: list[_Size]) -> list[Any]:
    """Siblings of one size share a key, and two sizes are weighed once."""
    numbered: dict[_Size, int] = {}
    numbers = [numbered.setdefault(size, len(numbered)) for size in sizes]
    distinct = list(numbered)

    @cache
    def compare(one: int, other: int) -> Any:
        (ours, our_share), (theirs, their_share) = distinct[one], distinct[other]
        if not ties_go_by_amount(books, ours, theirs):
            return their_share - our_share
        return next((gap for gap in (theirs - ours).amounts().values() if gap), 0)

    keys = list(map(cmp_to_key(compare), range(len(distinct))))
    return [keys[number] for number in numbers]


@Rule
def ties_go_by_amount(book: Books, one: Resource, other: Resource) -> bool:
    return bool(one or other)
