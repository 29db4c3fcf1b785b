"""What goes wrong with the policy that entitles auto-created leaves."""

from capledger.core import Queue
from capledger.core.capacities import limits
from capledger.core.capacities.shares import settings_path
from capledger.core.rules import Rulebook
from capledger.core.scheduler import (
    activation,
    admission,
    entitlement,
)
from capledger.core.scheduler.state import Books, Yardstick
from capledger.core.settings import TEMPLATE
from capledger.events import NOTHING, Partition, QueuePath, QueuesConfigured, Resource
from capledger.events.floats import float32
from capledger.projections import projection
from capledger.projections.accounts import WHOLE
from capledger.projections.books.queue_capacities import template_guarantee
from capledger.projections.error_book import ErrorBook
from capledger.projections.quirk import Quirk
from capledger.projections.view import View

policy_loses_track = Quirk(
    "policy-loses-track-of-minimums",
    "drift",
    "In absolute mode a refresh entitles every auto-created leaf, and later grants do not last.",
    effect="leaves get less than their template, or lose it when the next node joins",
    remedy="give the parent and its template their capacities in percent",
)
policy_loses_track.decides(entitlement.recalculates_from_minimums, True)

template_lags = Quirk(
    "template-lags-a-refresh",
    "drift",
    "After a refresh, a leaf template is measured against what its parent had before.",
    effect="the policy entitles too many leaves, or too few",
    remedy="refresh once more",
)
template_lags.decides(entitlement.measures_before_refresh, True)


leaf_stands_alone = Quirk(
    "auto-created-leaf-stands-alone",
    "drift",
    "An auto-created leaf takes its limits from its template's percentages, and from nothing else.",
    figure="maxApplications",
    effect="general limits pass it by, and under an absolute template it rejects every app",
    remedy="set every limit in the template, and its capacity in percent",
)
leaf_stands_alone.decides(admission.limits_apps, True)
leaf_stands_alone.decides(entitlement.sets_up_leaves_alone, True)
leaf_stands_alone.shows_while()(
    lambda view, queue: settings_path(view, view.cluster.queues[queue]) != queue
)


@leaf_stands_alone.redecides(activation.sees_general_settings)
def _(sees: bool, book: Books, leaf: Queue) -> bool:
    return not leaf.auto_created


@leaf_stands_alone.redecides(entitlement.template_share)
def _(
    share: float,
    book: Books,
    parent: QueuePath,
    partition: Partition,
    fraction: float,
    measured: Yardstick,
) -> float:
    return (
        0.0 if isinstance(measured.configured, Resource) else float32(fraction * measured.absolute)
    )


@leaf_stands_alone.adjusts(limits.max_applications)
def _(limit: int | None, book: Rulebook, leaf: Queue) -> int | None:
    settings, parent = book.cluster.settings, book.capacity(leaf.parent, "")
    if not settings.manages_leaves(leaf.parent) or limits.own_limit(book, leaf) is not None:
        return limit
    template = settings.minimum(f"{leaf.parent}.{TEMPLATE}", "")
    if template is None or parent is None:
        return None
    share = float32(template * parent.absolute) if isinstance(template, float) else 0.0
    return limits.share_of(limits.DEFAULT_SYSTEM_LIMIT, share)


_OLD_SHARE = "parent's share before the refresh"


@leaf_stands_alone.on(QueuesConfigured)
def _(refresh: QueuesConfigured, books: projection.Books, error: ErrorBook) -> None:
    error.clear()
    for parent in filter(books.cluster.settings.manages_leaves, books.cluster.queues.by_path):
        capacity = View(books).capacity(parent, "")
        error[_OLD_SHARE, parent, "", ""].count = (
            int(capacity.absolute * WHOLE) + 1 if capacity else -1
        )


@leaf_stands_alone.adjusts(template_guarantee)
def _(promised: Resource | None, view: View, leaf: Queue, partition: Partition) -> Resource | None:
    old, template = (
        view.count(_OLD_SHARE, leaf.parent),
        view.cluster.settings.minimum(f"{leaf.parent}.{TEMPLATE}", partition),
    )
    if isinstance(template, Resource):
        return NOTHING
    if partition or not old or not isinstance(template, float):
        return promised
    return None if old < 0 else view.partition_size("") * float32(template * ((old - 1) / WHOLE))
