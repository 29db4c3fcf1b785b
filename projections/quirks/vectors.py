"""What goes wrong in non-legacy queue mode."""

from msgspec.structs import replace

from capledger import events as ev
from capledger.core import Queue
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import capacity_of, maximum_vector
from capledger.core.node import Node
from capledger.core.rules import Rulebook
from capledger.core.units import Vector, vector
from capledger.events import Partition, Resource
from capledger.projections.accounts import WHOLE
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.lags import catch_up_everywhere
from capledger.projections.view import View

maximum_needs_capacity = Quirk(
    "template-maximum-needs-capacity",
    "drift",
    "In non-legacy mode, a template's maximum-capacity is ignored unless it has a capacity too.",
    figure="effectiveMaxResource",
    effect="a created queue may take all that its parent may",
    remedy="give the template a capacity, such as 1w",
)
maximum_needs_capacity.shows_while()(lambda view, _: view.cluster.settings.weighted_by_default)


@maximum_needs_capacity.adjusts(maximum_vector)
def _(most: Vector, book: Rulebook, queue: Queue, partition: Partition) -> Vector:
    return vector("100") if queue.path in book.cluster.settings.weighted_by_default else most


maximum_outlives_nodes = Quirk(
    "emptied-partition-keeps-maximum",
    "display",
    "In non-legacy mode, a partition that loses its last node keeps its absoluteMaximumCapacity.",
    figure="absoluteMaximumCapacity",
    effect="it is off by the rounding of the partition's last size",
    remedy="run `yarn rmadmin -refreshQueues`",
)
maximum_outlives_nodes.shows_while()(lambda view, _: not view.cluster.settings.is_legacy)
maximum_outlives_nodes.on(ev.QueuesConfigured, ev.RefreshRefused)(catch_up_everywhere)
_LAST_MAXIMUM = "last absolute maximum"


class _WithOneNode(View):
    def __init__(self, books: Books, node: Node) -> None:
        super().__init__(books)
        self._node = node

    def partition_size(self, partition: Partition) -> Resource:
        return self._node.size


@maximum_outlives_nodes.on(ev.NodeRemoved, ev.NodeRelabelled)
def _(left: ev.NodeRemoved | ev.NodeRelabelled, books: Books, error: ErrorBook) -> None:
    if books.cluster.settings.is_legacy:
        return
    node = books.cluster.node(left.node)
    view, partition = _WithOneNode(books, node), node.partition
    for queue in books.cluster.queues.by_path:
        last = (view.capacity(queue, partition) or Capacity()).absolute_maximum
        error[f"{_LAST_MAXIMUM} on {partition}", queue, "", ""].count = int(last * WHOLE)


@maximum_outlives_nodes.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    if capacity is None or book.partition_size(partition):
        return capacity
    last = book.count(f"{_LAST_MAXIMUM} on {partition}", queue.path)
    return replace(capacity, absolute_maximum=last / WHOLE) if last else capacity
