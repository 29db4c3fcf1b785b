"""How releases differ over node labels."""

from capledger.core import Queue
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import capacity_of
from capledger.core.rules import Rulebook
from capledger.events import (
    NOTHING,
    ROOT,
    UNKNOWN,
    ContainerAllocated,
    NodeAdded,
    NodeRelabelled,
    Partition,
    QueuePath,
    Resource,
)
from capledger.projections.accounts import ALLOCATED_GAUGE, AM_USED, GRANTED, PENDING_GAUGE, USED
from capledger.projections.books.queue_capacities import guarantee, span
from capledger.projections.books.queue_metrics import gauged_partitions, headroom, unused
from capledger.projections.books.resource_usage import am_used, masters
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk, a_label
from capledger.projections.quirks.users import ends_with_users_record
from capledger.projections.view import View
from capledger.projections.wording import RESTART

relabel_keeps_metrics = Quirk(
    "relabel-keeps-metrics",
    "drift",
    "A relabelled node's containers stay in the old partition's gauges, and leave the new one's.",
    figure="AllocatedMB",
    effect="AllocatedMB and the cluster's totalMB are wrong from then on",
    remedy=f"{RESTART}; drain nodes before relabelling them",
)


@relabel_keeps_metrics.on(NodeRelabelled)
def _(relabelled: NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    old, new = books.cluster.node(relabelled.node).partition, relabelled.partition
    running = [pair for pair in books.cluster.occupants(relabelled.node) if not pair[1].reserved]
    if old == new or not running:
        return None
    for app, held in running:
        error.transfer(ALLOCATED_GAUGE, held.size, (app.queue, new), (app.queue, old))
        error.post(GRANTED, app.queue, new, NOTHING, -1)
    return f"{relabelled.node} was relabelled from {old!r} to {new!r} while it ran containers"


relabel_moves_ended = Quirk(
    "relabel-moves-ended-containers",
    "drift",
    "Relabelling a node moves the `used` of containers that have ended but are not yet vacated.",
    figure="used",
    effect="the queue's `used` is too low on the old partition and too high on the new one",
    remedy=f"{RESTART}; drain nodes before relabelling them",
)


@relabel_moves_ended.on(NodeRelabelled)
def _(relabelled: NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    node, apps = books.cluster.node(relabelled.node), books.cluster.apps
    old, new = node.partition, relabelled.partition
    ended = {name: held for name, held in node.lingering.items() if held.app in apps}
    if old == new or not ended:
        return None
    for held in ended.values():
        app = apps[held.app]
        error.transfer(USED, held.size, (app.queue, old), (app.queue, new), app.user)
        if held.was_master:  # What becomes of amUsed depends on how far the next attempt is.
            error.transfer(AM_USED, None, (app.queue, old), (app.queue, new), app.user)
    return f"{node.id} was relabelled from {old!r} to {new!r} before it had vacated {min(ended)}"


ends_with_users_record(relabel_moves_ended)


borrowing_stays_pending = Quirk(
    "borrowing-stays-pending",
    "drift",
    "An ask that is answered on a non-exclusive label is never taken off the pending gauges.",
    figure="PendingMB",
    effect="monitoring shows demand that does not exist, and more of it over time",
    remedy=f"read the queue's `pending` instead, or {RESTART}; 3.2.4 takes it off",
    woken_by=a_label,
)


@borrowing_stays_pending.on(ContainerAllocated)
def _(granted: ContainerAllocated, books: Books, error: ErrorBook) -> str | None:
    if len(books.cluster.partitions) == 1:
        return None
    app, label = books.cluster.app(granted.app), books.cluster.partition_of(granted)
    asked = (
        granted.asked_partition if granted.priority is None else app.ask(granted.priority).partition
    )
    if asked != "" or label in ("", UNKNOWN):
        return None
    is_first = not error  # On such a cluster it happens all the time.
    error.post(PENDING_GAUGE, app.queue, "", granted.size, +1)
    return f"{granted.container} borrowed room on {label or 'a label'}" if is_first else None


def has_labels(view: View, queue: QueuePath) -> bool:
    return len(view.cluster.partitions) > 1


gauges_count_labels = Quirk(
    "gauges-count-labelled-nodes",
    "definition",
    "The allocated, reserved and pending gauges cover every partition, not just the default one.",
)
gauges_count_labels.shows_while()(has_labels)


@gauges_count_labels.adjusts(gauged_partitions)
def _(partitions: list[Partition | None], view: View) -> list[Partition | None]:
    return view.every_partition()


totals_count_labels = Quirk(
    "totals-count-labelled-nodes",
    "definition",
    "What is available, and so the cluster's total, includes labelled nodes.",
)
totals_count_labels.shows_while()(has_labels)


@totals_count_labels.adjusts(headroom)
def _(room: Resource | None, view: View, queue: QueuePath) -> Resource | None:
    if view.cluster.started.scheduler == "fair":
        return room
    access = view.cluster.settings.accessible_labels(queue)
    labels = [label for label in view.cluster.partitions if label]
    if access is not None and "*" not in access:
        labels = [label for label in labels if label in access]
    parts = [room, *(unused(view, queue, label) for label in labels)]
    return None if None in parts else sum(filter(None, parts), NOTHING)


default_spans_cluster = Quirk(
    "default-partition-spans-cluster",
    "display",
    "Capacities on the default partition are shares of all nodes, and labels have no figures.",
    figure="usedCapacity",
    effect="containers on labelled nodes count twice in the cluster's total, and never as used",
    remedy="add up the nodes' figures instead",
)


@default_spans_cluster.shows_while(NodeAdded, NodeRelabelled)
def _(view: View, queue: QueuePath) -> bool:
    """Without labels, a share is the guarantee itself, unless that is given as an amount."""
    return has_labels(view, queue) or view.cluster.settings.has_absolute_amounts


@default_spans_cluster.adjusts(span)
def _(size: Resource, view: View, partition: Partition) -> Resource:
    return NOTHING if partition else view.cluster_size()


@default_spans_cluster.adjusts(guarantee)
def _(
    promised: Resource | None, view: View, queue: QueuePath, partition: Partition
) -> Resource | None:
    capacity = view.capacity(queue, partition)
    return span(view, partition) * capacity.absolute if capacity else None


@default_spans_cluster.adjusts(headroom)
def _(room: Resource | None, view: View, queue: QueuePath) -> Resource | None:
    return room if view.cluster.started.scheduler == "fair" else unused(view, queue, "")


@default_spans_cluster.adjusts(am_used)
def _(
    used: Resource | None, view: View, leaf: Queue, partition: Partition, user: str
) -> Resource | None:
    return NOTHING if partition else masters(view, leaf, view.every_partition(), user)


root_needs_capacity = Quirk(
    "root-needs-label-capacity",
    "definition",
    "Unless the root is given a capacity on a label, every queue has nothing there.",
)
root_needs_capacity.shows_while()(has_labels)


@root_needs_capacity.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    settings = book.cluster.settings
    lacks = queue.path == ROOT and not (settings.partial or settings.mentions(ROOT, partition))
    return Capacity() if lacks else capacity
