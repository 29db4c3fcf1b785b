"""How releases differ over capacities, and over the limits that follow from them."""

import math
from itertools import product

from msgspec.structs import replace

from capledger import events as ev
from capledger.core import Queue
from capledger.core.capacities import limits
from capledger.core.capacities.calculator import dominant_shares, ratio, shares
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import capacity_of, fraction_of
from capledger.core.java_order import hash_order, string_code
from capledger.core.rules import Rulebook
from capledger.core.settings import Settings
from capledger.events import DEFAULT_PARTITION, NOTHING, ROOT, Partition, QueuePath, Resource
from capledger.events.floats import float32
from capledger.projections.accounts import PENDING, USED, post
from capledger.projections.books.queue_capacities import effective, guarantee, yardstick
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.lags import RECALCULATIONS, catch_up_everywhere
from capledger.projections.view import View


def has_absolute_queues(view: View, queue: QueuePath) -> bool:
    return view.cluster.settings.has_absolute_amounts


def _default_share(
    book: Rulebook, leaf: Queue, limit: int, partition: Partition = DEFAULT_PARTITION
) -> int | None:
    capacity = book.capacity(leaf.path, partition)
    return limits.share_of(limit, capacity.absolute) if capacity else None


limit_ignores_labels = Quirk(
    "max-applications-ignore-labels",
    "definition",
    "A leaf's share of maximum-applications follows its capacity on the default partition alone.",
)
limit_ignores_labels.shows_while()(lambda view, _: any(view.cluster.settings.labels_in_use()))


@limit_ignores_labels.adjusts(limits.max_applications)
def _(limit: int | None, book: Rulebook, leaf: Queue) -> int | None:
    if limit is None or limits.own_limit(book, leaf) is not None or limits.global_limit(book):
        return limit
    last = DEFAULT_PARTITION
    if limits.in_absolute_mode(book, leaf):  # Each partition overwrites the limit in turn.
        last = hash_order([last, *book.cluster.settings.labels_mentioned(leaf.path)], string_code)[
            -1
        ]
    return _default_share(book, leaf, limits.system_limit(book), last)


limit_overridden = Quirk(
    "YARN-10396",
    "drift",
    "In absolute mode, a leaf's own maximum-applications gives way to its share of the system's.",
    figure="maxApplications",
    effect="the queue takes more, or fewer, apps than it is configured to",
    remedy="give the queue its capacity in percent, or upgrade; 3.2.4 keeps the limit",
)
limit_overridden.shows_while(ev.QueuesConfigured, ev.NodeAdded)(has_absolute_queues)


@limit_overridden.adjusts(limits.max_applications)
def _(limit: int | None, book: Rulebook, leaf: Queue) -> int | None:
    if not limits.in_absolute_mode(book, leaf) or not book.cluster.nodes:
        return limit
    return _default_share(book, leaf, limits.system_limit(book))


absolute_waits_for_nodes = Quirk(
    "absolute-mode-waits-for-nodes",
    "definition",
    "A queue in absolute mode has no capacity until the first node joins.",
)
absolute_waits_for_nodes.shows_while()(lambda view, queue: not view.cluster.nodes)


@absolute_waits_for_nodes.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    if capacity is None or book.cluster.nodes or not limits.in_absolute_mode(book, queue):
        return capacity
    mentioned = book.cluster.settings.mentions(queue.path, partition)
    return Capacity(maximum_fraction=1.0, absolute_maximum=1.0) if mentioned else capacity


absolute_capacity_divided = Quirk(
    "absolute-capacity-divided",
    "display",
    "In absolute mode, a queue's fraction is divided by its parent's, not multiplied.",
    figure="absoluteCapacity",
    effect="nested queues show too high an absoluteCapacity, and take too many apps",
    remedy="read effectiveMinResource instead; 3.2.4 multiplies",
)
absolute_capacity_divided.shows_while(ev.QueuesConfigured, ev.NodeAdded)(has_absolute_queues)


@absolute_capacity_divided.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    if queue.path == ROOT or not book.cluster.nodes or not limits.in_absolute_mode(book, queue):
        return capacity
    parent = book.capacity(queue.parent, partition)
    on_default = book.capacity(queue.path, DEFAULT_PARTITION) if partition else capacity
    if not (capacity and parent and on_default and parent.absolute and parent.absolute_maximum):
        return capacity
    return replace(
        capacity,
        absolute=float32(on_default.fraction / parent.absolute),
        absolute_maximum=float32(capacity.maximum_fraction / parent.absolute_maximum),
    )


removed_label_keeps_resources = Quirk(
    "removed-label-keeps-resources",
    "display",
    "Queues keep their effective resources on a label whose capacities a refresh has removed.",
    figure="effectiveMinResource",
    effect="a queue seems to be guaranteed resources on a label where its capacity is 0",
    remedy="read absoluteCapacity instead, or restart the RM",
)


@removed_label_keeps_resources.on(ev.QueuesConfigured)
def _(refresh: ev.QueuesConfigured, books: Books, error: ErrorBook) -> str | None:
    cluster, before = books.cluster, View(books)
    in_use = {label for labels in Settings.of(refresh).mentioned.values() for label in labels}
    for account in [account for account in error if account[2] in in_use or refresh.partial]:
        del error[account]
    unused = cluster.partitions.keys() - in_use - {DEFAULT_PARTITION}
    removed = [] if refresh.partial else sorted(filter(before.partition_size, unused))
    for label, queue, bound in product(removed, cluster.queues.by_path, ("minimum", "maximum")):
        if (account := (f"kept {bound}", queue, label, "")) not in error:
            post([error[account]], effective(before, bound, queue, label), 1)
    known = [label for label in removed if effective(before, "minimum", ROOT, label)]
    return f"a refresh removed the capacities on {known[0]}" if known else None


@removed_label_keeps_resources.adjusts(effective)
def _(
    amount: Resource | None, view: View, bound: str, queue: str, partition: str
) -> Resource | None:
    kept = view.tally((f"kept {bound}", queue, partition, ""))
    return kept.amount if kept else amount


share_of_nothing = Quirk(
    "share-of-nothing-is-nan",
    "display",
    "By dominant shares, an absolute queue's fraction of an empty parent or cluster is NaN.",
    figure="capacity",
    effect="REST gives NaN, which is no JSON, and the leaf's maxApplications is 0",
    remedy="read effectiveMinResource instead",
)
share_of_nothing.shows_while()(
    lambda view, queue: (
        view.cluster.settings.compares_all_resources
        and (view.cluster.settings.has_absolute_amounts or not view.cluster.settings.is_legacy)
    )
)


@share_of_nothing.adjusts(fraction_of)
def _(share: float, book: Rulebook, part: Resource, of: Resource, cluster: Resource) -> float:
    if not book.cluster.settings.compares_all_resources:
        return share
    return share if any(dominant_shares(part, cluster) + dominant_shares(of, cluster)) else math.nan


@share_of_nothing.on(*RECALCULATIONS, ev.QueueCreated)
def _(event: ev.Event, books: Books, error: ErrorBook) -> None:
    """A created queue has figures only on the labels that it is given by name, or has met.

    Where it has only asked, it takes one recalculation to make them, and a second to spoil them.
    """
    settings = books.cluster.settings
    passes = 1 if isinstance(event, ev.QueueCreated | ev.NodeRelabelled) else 2
    for queue in () if settings.is_legacy else books.cluster.queues.walk():
        for label in books.cluster.partitions if queue.auto_created else ():
            named = label in (settings.accessible_labels(queue.path) or ())
            used, asked = (
                (figure, queue.path, label, "") in books.accounts for figure in (USED, PENDING)
            )
            error[f"passes on {label}", queue.path, "", ""].count += (
                2 if named or used else passes * asked
            )


@share_of_nothing.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    if not (
        capacity and queue.auto_created and book.count(f"passes on {partition}", queue.path) > 1
    ):
        return capacity
    parent = book.capacity(queue.parent, partition) or Capacity()
    return replace(capacity, absolute=math.nan) if math.isnan(parent.absolute) else capacity


share_of_nothing_is_infinite = Quirk(
    "share-of-nothing-is-infinite",
    "display",
    "An absolute queue's fraction of a partition that has no nodes is infinite.",
    figure="maxApplications",
    effect="the leaf takes any number of apps",
    remedy="set the leaf's maximum-applications",
)
share_of_nothing_is_infinite.shows_while()(has_absolute_queues)


@share_of_nothing_is_infinite.adjusts(fraction_of)
def _(share: float, book: Rulebook, part: Resource, of: Resource, cluster: Resource) -> float:
    return math.inf if shares(book, part, cluster)[0] > 0 >= shares(book, of, cluster)[0] else share


bare_guarantee = Quirk(
    "used-capacity-of-bare-guarantee",
    "definition",
    "usedCapacity is a fraction of the guarantee even where that is less than one container.",
)


@bare_guarantee.shows_while()
def _(view: View, queue: QueuePath) -> bool:
    smallest = view.cluster.settings.minimum_allocation
    return not smallest.fits_in(guarantee(view, queue, DEFAULT_PARTITION) or NOTHING)


@bare_guarantee.adjusts(yardstick)
def _(floored: Resource | None, view: View, queue: Queue, partition: Partition) -> Resource | None:
    return guarantee(view, queue.path, partition)


share_of_nothing_is_infinite.on(ev.QueuesConfigured, ev.RefreshRefused)(catch_up_everywhere)


@share_of_nothing_is_infinite.on(ev.QueueCreated)
def _(created: ev.QueueCreated, books: Books, error: ErrorBook) -> None:
    """A leaf created then has nothing there until a refresh: on a label, 0 times infinity."""
    settings, parent = books.cluster.settings, ev.lineage(created.queue)[1]
    for label in ("", *settings.labels_mentioned(parent)) if books.cluster.nodes else ():
        is_absolute = isinstance(settings.minimum(parent, label), Resource)
        if is_absolute and not View(books).partition_size(label):
            error[f"NaN on {label}", created.queue, "", ""].count = 1


@share_of_nothing_is_infinite.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    spoiled = queue.auto_created and book.count(f"NaN on {partition}", queue.path)
    if not (capacity and spoiled):
        return capacity
    return replace(capacity, absolute=math.nan) if partition else Capacity(maximum_fraction=1.0)


shares_in_floats = Quirk(
    "dominant-shares-in-floats",
    "definition",
    "Dominant shares are rounded to 32 bits before they are divided, which moves the last digit.",
)
shares_in_floats.shows_while()(lambda view, queue: view.cluster.settings.compares_all_resources)


@shares_in_floats.adjusts(ratio)
def _(exact: float, book: Rulebook, part: Resource, of: Resource, whole: Resource) -> float:
    if not (book.cluster.settings.compares_all_resources and whole.memory and whole.vcores):
        return exact
    dividend, divisor = (
        max(float32(amount.memory / whole.memory), float32(amount.vcores / whole.vcores))
        for amount in (part, of)
    )
    return float32(dividend / divisor) if divisor else exact
