"""Figures that miss a node's move to another partition, and so show late."""

from capledger import events as ev
from capledger.core import Queue
from capledger.core.capacities.calculator import exceeds, ratio
from capledger.events import NOTHING, Partition, QueuePath, Resource
from capledger.projections.accounts import USED, post
from capledger.projections.books.queue_capacities import Fractions, fractions
from capledger.projections.books.queue_metrics import counted_as_promised, counted_as_used
from capledger.projections.projection import Books
from capledger.projections.quirk import ErrorBook, Quirk
from capledger.projections.quirks import stale
from capledger.projections.quirks.lags import (
    CLUSTER_CHANGES,
    CONTAINER_CHANGES,
    catch_up_everywhere,
    catch_up_on_change,
    lagging,
)
from capledger.projections.view import View


def _miss_relabelling(
    relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook, used_lag: str, size_lag: str
) -> str | None:
    cluster, new = books.cluster, relabelled.partition
    node = cluster.node(relabelled.node)
    if node.partition == new:
        return None
    moving = [(app, held.size) for app, held in cluster.occupants(node.id)]
    moving += [
        (cluster.apps[h.app], h.size) for h in node.lingering.values() if h.app in cluster.apps
    ]
    for partition, sign in ((node.partition, +1), (new, -1)):
        post(
            [error[size_lag, queue, partition, ""] for queue in cluster.queues.by_path],
            node.size,
            sign,
        )
        for app, size in moving:
            post(
                [error[used_lag, queue, partition, ""] for queue in ev.lineage(app.queue)],
                size,
                sign,
            )
    return f"{node.id} was relabelled from {node.partition!r} to {new!r}"


def _share_of(
    view: View, size: Resource | None, queue: QueuePath, at: Partition
) -> Resource | None:
    capacity = view.capacity(queue, at)
    return None if size is None or capacity is None else size * capacity.absolute


stale_available = Quirk(
    "stale-available-after-relabel",
    "display",
    "What is available misses relabelling too, as well as changes on labelled nodes.",
    figure="totalMB",
    effect="the total and available figures are off until the default partition next changes",
    remedy="add up the nodes' figures instead",
)
stale_available.on(ev.NodeAdded, ev.NodeResized, ev.QueuesConfigured)(catch_up_everywhere)
stale_available.on(*CONTAINER_CHANGES)(stale.miss_container)
stale_available.on(ev.AppMoved)(stale.miss_move)
stale_available.adjusts(counted_as_used)(stale.used_as_last_seen)
_SIZE_LAG = "size lag"


@stale_available.on(ev.NodeRelabelled)
def _(relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    return _miss_relabelling(relabelled, books, error, stale.USED_LAG, _SIZE_LAG)


@stale_available.on(ev.NodeRemoved)
def _(removed: ev.NodeRemoved, books: Books, error: ErrorBook) -> None:
    """The node's containers end after the recalculation, and nothing marks which they were."""
    partition = books.cluster.node(removed.node).partition
    unsure = [a for a, lag in error.items() if lag and a[0] == stale.USED_LAG and a[2] == partition]
    error.clear()
    post([error[account] for account in unsure], None, 1)


@stale_available.adjusts(counted_as_promised)
def _(promised: Resource | None, view: View, queue: QueuePath, at: Partition) -> Resource | None:
    if not view.tally((_SIZE_LAG, queue, at, "")):
        return promised
    return _share_of(view, lagging(view, view.partition_size(at), _SIZE_LAG, queue, at), queue, at)


stale_fractions = Quirk(
    "stale-fractions-after-relabel",
    "display",
    "usedCapacity misses a relabelling, until the queue next changes on that partition.",
    figure="usedCapacity",
    effect="usedCapacity disagrees with `used`",
    remedy="read `used` instead",
)
stale_fractions.on(*CLUSTER_CHANGES)(catch_up_everywhere)
stale_fractions.on(*CONTAINER_CHANGES, ev.AppMoved)(catch_up_on_change)
_OLD_USED, _OLD_SIZE, _UNSEEN = "old used", "old size", "relabelling unseen"


@stale_fractions.on(ev.NodeRelabelled)
def _(relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    for queue in books.cluster.queues.by_path:
        for partition in books.cluster.partitions:
            error[_UNSEEN, queue, partition, ""].count = 1
    return _miss_relabelling(relabelled, books, error, _OLD_USED, _OLD_SIZE)


@stale_fractions.adjusts(fractions)
def _(shown: Fractions, view: View, figure: str, queue: Queue, at: Partition) -> Fractions:
    if not view.tally((_UNSEEN, queue.path, at, "")):
        return shown
    if figure != USED:  # It also keeps whatever lag it had before.
        return None, None
    size = lagging(view, view.partition_size(at), _OLD_SIZE, queue.path, at)
    used = lagging(view, view.amount(USED, queue.path, at), _OLD_USED, queue.path, at)
    if NOTHING in (size, used):
        return 0.0, 0.0
    promised, smallest = (
        _share_of(view, size, queue.path, at),
        view.cluster.settings.minimum_allocation,
    )
    if size is None or used is None or promised is None:
        return None, None
    promised = smallest if exceeds(view, smallest, promised, size) else promised
    return ratio(view, used, promised, size), ratio(view, used, size, size)
