"""Figures that miss a node's move to another partition, and so show late."""

from capledger import events as ev
from capledger.core import Cluster, Node, Queue
from capledger.core.capacities.calculator import exceeds, ratio
from capledger.events import NOTHING, Partition, QueuePath, Resource
from capledger.projections.accounts import USED, post
from capledger.projections.books.queue_capacities import Fractions, fractions
from capledger.projections.books.queue_metrics import counted_as_promised, counted_as_used
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk, a_label, an_error
from capledger.projections.quirks import stale
from capledger.projections.quirks.lags import (
    CLUSTER_CHANGES,
    CONTAINER_CHANGES,
    catch_up_above,
    catch_up_everywhere,
    catch_up_on_change,
    lagging,
)
from capledger.projections.view import View

_SIZE_LAG, _OLD_SIZE, _UNSEEN = "size lag", "old size", "relabelling unseen"


def _moving(node: Node, cluster: Cluster) -> list[tuple[QueuePath, Resource | None]]:
    """The queue and size of all whose `used` the RM takes along with the node."""
    ended = [held for held in node.lingering.values() if held.app in cluster.apps]
    return [
        *((app.queue, held.size) for app, held in cluster.occupants(node.id)),
        *((cluster.apps[held.app].queue, held.size) for held in ended),
    ]


def _miss_size(
    relabelled: ev.NodeRelabelled, cluster: Cluster, error: ErrorBook, lag: str
) -> str | None:
    node, new = cluster.node(relabelled.node), relabelled.partition
    for partition, sign in ((node.partition, +1), (new, -1)):
        post(
            [error[lag, queue, partition, ""] for queue in cluster.queues.by_path], node.size, sign
        )
    story = f"{node.id} was relabelled from {node.partition!r} to {new!r}"
    return None if node.partition == new else story


def _share_of(
    view: View, size: Resource | None, queue: QueuePath, partition: Partition
) -> Resource | None:
    capacity = view.capacity(queue, partition)
    return None if size is None or capacity is None else size * capacity.absolute


stale_available = Quirk(
    "stale-available-after-relabel",
    "display",
    "What is available misses relabelling too, as well as changes on labelled nodes.",
    figure="totalMB",
    effect="the total and available figures are off until the default partition next changes",
    remedy="add up the nodes' figures instead",
    woken_by=a_label,
)
stale_available.on(ev.NodeAdded, ev.NodeResized, ev.QueuesConfigured)(catch_up_everywhere)
stale_available.on(*CONTAINER_CHANGES)(stale.miss_container)
stale_available.on(ev.AppMoved)(stale.miss_move)
stale_available.adjusts(counted_as_used)(stale.used_as_last_seen)


@stale_available.on(ev.NodeRelabelled)
def _(relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    node = books.cluster.node(relabelled.node)
    for leaf, size in _moving(node, books.cluster):
        for partition, sign in ((node.partition, +1), (relabelled.partition, -1)):
            post(
                [error[stale.USED_LAG, above, partition, ""] for above in ev.lineage(leaf)],
                size,
                sign,
            )
    return _miss_size(relabelled, books.cluster, error, _SIZE_LAG)


@stale_available.on(ev.NodeRemoved)
def _(removed: ev.NodeRemoved, books: Books, error: ErrorBook) -> None:
    """The node's containers end after the recalculation, and nothing marks which they were."""
    partition = books.cluster.node(removed.node).partition
    unsure = [a for a, lag in error.items() if lag and a[0] == stale.USED_LAG and a[2] == partition]
    error.clear()
    post([error[account] for account in unsure], None, 1)


@stale_available.adjusts(counted_as_promised)
def _(
    promised: Resource | None, view: View, queue: QueuePath, partition: Partition
) -> Resource | None:
    if not view.tally((_SIZE_LAG, queue, partition, "")):
        return promised
    return _share_of(
        view,
        lagging(view, view.partition_size(partition), _SIZE_LAG, queue, partition),
        queue,
        partition,
    )


stale_fractions = Quirk(
    "stale-fractions-after-relabel",
    "display",
    "usedCapacity misses a relabelled node, until the queue next changes on that partition.",
    figure="usedCapacity",
    effect="usedCapacity disagrees with `used`",
    remedy="read `used` instead",
    woken_by=an_error,
)
stale_fractions.on(*CLUSTER_CHANGES)(catch_up_everywhere)
stale_fractions.on(*CONTAINER_CHANGES, ev.AppMoved)(catch_up_on_change)


@stale_fractions.on(ev.NodeRelabelled)
def _(relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    for queue in books.cluster.queues.by_path:
        for partition in books.cluster.partitions:
            error[_UNSEEN, queue, partition, ""].count = 1
    story, node = (
        _miss_size(relabelled, books.cluster, error, _OLD_SIZE),
        books.cluster.node(relabelled.node),
    )
    for leaf in {leaf for leaf, _ in _moving(node, books.cluster)}:
        for partition in (node.partition, relabelled.partition):
            catch_up_above(error, leaf, partition)
    return story


@stale_fractions.adjusts(fractions)
def _(shown: Fractions, view: View, figure: str, queue: Queue, partition: Partition) -> Fractions:
    if not view.tally((_UNSEEN, queue.path, partition, "")):
        return shown
    if figure != USED:  # It also keeps whatever lag it had before.
        return None, None
    size = lagging(view, view.partition_size(partition), _OLD_SIZE, queue.path, partition)
    used = view.amount(USED, queue.path, partition)
    if NOTHING in (size, used):
        return 0.0, 0.0
    promised, smallest = (
        _share_of(view, size, queue.path, partition),
        view.cluster.settings.minimum_allocation,
    )
    if size is None or used is None or promised is None:
        return None, None
    promised = smallest if exceeds(view, smallest, promised, size) else promised
    return ratio(view, used, promised, size), ratio(view, used, size, size)
