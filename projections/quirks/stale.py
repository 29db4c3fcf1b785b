"""Figures that the RM works out from its totals only at certain events, and so shows late."""

from capledger import events as ev
from capledger.core import Cluster, Queue
from capledger.events import DEFAULT_PARTITION, Partition, QueuePath, Resource, lineage
from capledger.projections.accounts import RESERVED, USED, post
from capledger.projections.books.queue_capacities import measured
from capledger.projections.books.queue_metrics import counted_as_used
from capledger.projections.projection import Books
from capledger.projections.quirk import ErrorBook, Quirk
from capledger.projections.view import View

# Each of these makes the RM work out every queue's figures afresh.
RECALCULATIONS = (
    ev.NodeAdded,
    ev.NodeRemoved,
    ev.NodeResized,
    ev.NodeRelabelled,
    ev.QueuesConfigured,
)
_LAG = "lag"
_FULFILLING = ("fulfilling", "", "", "")


def catch_up_everywhere(event: ev.Event, books: Books, error: ErrorBook) -> None:
    error.clear()


def catch_up_below_parent(created: ev.QueueCreated, books: Books, error: ErrorBook) -> None:
    parent = created.queue.rpartition(".")[0]
    for account in [account for account in error if parent in lineage(account[1])]:
        del error[account]


def _change(
    event: ev.ContainerEvent, cluster: Cluster
) -> tuple[Partition | None, Resource | None, int]:
    """The partition and size of the container, and whether it comes or goes."""
    if isinstance(event, ev.ContainerAllocated | ev.ContainerReserved):
        return cluster.partition_of(event), event.size, +1
    held = cluster.app(event.app).holding(event.container)
    return held.partition, held.size, -1


def _is_fulfilment(event: ev.ContainerEvent, error: ErrorBook) -> bool:
    """Turning a reservation into a container leaves `used` as it is, and recalculates nothing."""
    if isinstance(event, ev.ContainerUnreserved) and event.fulfilled:
        error[_FULFILLING].count = 1
        return True
    return isinstance(event, ev.ContainerAllocated) and error.pop(_FULFILLING, None) is not None


def _lagging(
    view: View, amount: Resource | None, figure: str, queue: str, at: str
) -> Resource | None:
    lag = view.amount(f"{figure} {_LAG}", queue, at)
    return None if amount is None or lag is None else amount + lag


stale_reserved_capacity = Quirk(
    "stale-reserved-capacity",
    "display",
    "reservedCapacity misses the last reservation made or fulfilled, until the queue next changes.",
    figure="reservedCapacity",
    effect="reservedCapacity disagrees with `reserved`",
    remedy="read `reserved` instead",
)
stale_reserved_capacity.on(*RECALCULATIONS)(catch_up_everywhere)
stale_reserved_capacity.on(ev.QueueCreated)(catch_up_below_parent)
_RESERVED_LAG = f"{RESERVED} {_LAG}"


@stale_reserved_capacity.on(
    ev.ContainerAllocated, ev.ContainerCompleted, ev.ContainerReserved, ev.ContainerUnreserved
)
def _(event: ev.ContainerEvent, books: Books, error: ErrorBook) -> str | None:
    if not error and isinstance(event, ev.ContainerAllocated | ev.ContainerCompleted):
        return None
    partition, size, sign = _change(event, books.cluster)
    leaf = books.cluster.app(event.app).queue
    accounts = [(_RESERVED_LAG, queue, partition, "") for queue in lineage(leaf)]
    if _is_fulfilment(event, error):
        if sign < 0:
            post([error[account] for account in accounts], size, +1)
        return None
    for account in accounts:
        error.pop(account, None)
    if not isinstance(event, ev.ContainerReserved):
        return None
    post([error[accounts[0]]], size, -1)
    return f"{event.container} was reserved in {leaf}"


@stale_reserved_capacity.on(ev.AppMoved)
def _(moved: ev.AppMoved, books: Books, error: ErrorBook) -> None:
    app = books.cluster.app(moved.app)
    for partition in {held.partition for held in app.holdings()}:
        for queue in lineage(app.queue) + lineage(moved.queue):
            error.pop((_RESERVED_LAG, queue, partition, ""), None)


@stale_reserved_capacity.adjusts(measured)
def _(amount: Resource | None, view: View, figure: str, queue: Queue, at: str) -> Resource | None:
    return _lagging(view, amount, figure, queue.path, at) if figure == RESERVED else amount


stale_labelled_available = Quirk(
    "stale-available-on-labels",
    "display",
    "What is available misses changes on labelled nodes, until the default partition next changes.",
    figure="totalMB",
    effect="the cluster's total and available figures are off by those containers",
    remedy="add up the nodes' figures instead",
)
stale_labelled_available.on(*RECALCULATIONS)(catch_up_everywhere)
stale_labelled_available.on(ev.QueueCreated)(catch_up_below_parent)


def _miss(
    error: ErrorBook, leaf: QueuePath, at: Partition | None, size: Resource | None, sign: int
) -> None:
    queues = lineage(leaf)
    if at != DEFAULT_PARTITION:
        post([error[f"{USED} {_LAG}", queue, at, ""] for queue in queues], size, -sign)
        return
    for account in [account for account in error if account[1] in queues]:
        del error[account]


@stale_labelled_available.on(
    ev.ContainerAllocated, ev.ContainerCompleted, ev.ContainerReserved, ev.ContainerUnreserved
)
def _(event: ev.ContainerEvent, books: Books, error: ErrorBook) -> str | None:
    if len(books.cluster.partitions) == 1 or _is_fulfilment(event, error):
        return None
    partition, size, sign = _change(event, books.cluster)
    _miss(error, books.cluster.app(event.app).queue, partition, size, sign)
    return None if partition == DEFAULT_PARTITION else f"{event.container} is on a labelled node"


@stale_labelled_available.on(ev.AppMoved)
def _(moved: ev.AppMoved, books: Books, error: ErrorBook) -> None:
    """Containers move in the order of a hash table, so which of them came last is unknown."""
    app = books.cluster.app(moved.app)
    partitions = {held.partition for held in app.containers.values()}
    mixed = DEFAULT_PARTITION in partitions
    for held in sorted(app.containers.values(), key=lambda held: held.partition != ""):
        for queue, sign in ((app.queue, -1), (moved.queue, +1)):
            _miss(error, queue, held.partition, held.size, sign)
            if mixed and held.partition != DEFAULT_PARTITION:
                _miss(error, queue, held.partition, None, 1)


@stale_labelled_available.adjusts(counted_as_used)
def _(amount: Resource | None, view: View, queue: QueuePath, at: Partition) -> Resource | None:
    return _lagging(view, amount, USED, queue, at)
