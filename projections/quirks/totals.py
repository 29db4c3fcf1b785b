"""How releases come to show a wrong total for the cluster."""

from capledger.core.capacities.calculator import exceeds
from capledger.events import (
    NOTHING,
    ROOT,
    ContainerAllocated,
    ContainerReserved,
    NodeResized,
    Partition,
    QueuePath,
    Resource,
)
from capledger.projections.accounts import RESERVED_GAUGE
from capledger.projections.books.cluster_metrics import reserved_in_total
from capledger.projections.books.queue_metrics import (
    at_least_nothing,
    available,
    counted_as_promised,
    gauge,
    headroom,
    unused,
)
from capledger.projections.quirk import Quirk
from capledger.projections.room import is_overcommitted, is_partly_full
from capledger.projections.view import View

_FILL = ContainerAllocated, ContainerReserved, NodeResized


def has_reservations(view: View, queue: QueuePath) -> bool:
    return view.total(RESERVED_GAUGE, ROOT, view.every_partition()).count > 0


total_omits_reserved = Quirk(
    "YARN-3432",
    "display",
    "The cluster's total leaves out what is reserved.",
    figure="totalMB",
    effect="the cluster seems to shrink while a node is reserved",
    remedy="add reservedMB to totalMB; fixed in 2.7.4",
)
total_omits_reserved.shows_while(ContainerReserved)(has_reservations)


@total_omits_reserved.adjusts(reserved_in_total)
def _(reserved: Resource | None, view: View) -> Resource:
    return NOTHING


total_counts_reservations = Quirk(
    "total-vcores-count-reservations",
    "display",
    "The total of vcores adds the number of reserved containers, not their vcores.",
    figure="totalVirtualCores",
    effect="the cluster seems to lose vcores while containers of more than one are reserved",
    remedy="add up the nodes' vcores instead",
)


@total_counts_reservations.shows_while(ContainerReserved)
def _(view: View, queue: QueuePath) -> bool:
    reserved = view.total(RESERVED_GAUGE, ROOT, view.every_partition())
    return reserved.vcores != reserved.count - reserved.unsized


@total_counts_reservations.adjusts(reserved_in_total)
def _(reserved: Resource | None, view: View) -> Resource | None:
    if not reserved:
        return reserved
    return Resource(reserved.memory, gauge(view, RESERVED_GAUGE, ROOT).count)


full_cluster_loses_vcores = Quirk(
    "full-cluster-loses-vcores",
    "display",
    "Once a queue has used its guarantee of one resource, it shows none of any other available.",
    figure="totalVirtualCores",
    effect="a cluster whose memory is full seems to have only the vcores that are in use",
    remedy="add up the nodes' vcores instead",
)


full_cluster_loses_vcores.shows_while(*_FILL)(is_partly_full)


@full_cluster_loses_vcores.adjusts(unused)
def _(room: Resource | None, view: View, queue: QueuePath, partition: Partition) -> Resource | None:
    promised = counted_as_promised(view, queue, partition)
    if room is None or promised is None:
        return room
    if exceeds(view, promised, promised - room, view.cluster_size()):
        return room
    return room - at_least_nothing(room)


overcommit_inflates_total = Quirk(
    "overcommit-inflates-total",
    "display",
    "Where more is allocated than the nodes have, the cluster's total grows to match.",
    figure="totalMB",
    effect="the cluster seems to gain vcores, or memory after a node has shrunk",
    remedy="add up the nodes' sizes instead",
)


overcommit_inflates_total.shows_while(*_FILL)(is_overcommitted)


@overcommit_inflates_total.adjusts(unused)
def _(room: Resource | None, view: View, queue: QueuePath, partition: Partition) -> Resource | None:
    return None if room is None else at_least_nothing(room)


available_may_be_negative = Quirk(
    "available-may-be-negative",
    "definition",
    "What is available is weighed as a whole against nothing, so one resource can be negative.",
)
available_may_be_negative.shows_while(ContainerAllocated, ContainerReserved)(is_overcommitted)


@available_may_be_negative.adjusts(unused)
def _(room: Resource | None, view: View, queue: QueuePath, partition: Partition) -> Resource | None:
    return NOTHING if room and exceeds(view, NOTHING, room, view.cluster_size()) else room


@available_may_be_negative.adjusts(available)
def _(amount: Resource | None, view: View, queue: QueuePath) -> Resource | None:
    return headroom(view, queue)
