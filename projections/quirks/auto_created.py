"""What goes wrong with auto-created leaves."""

from msgspec.structs import replace

from capledger import events as ev
from capledger.core import Queue
from capledger.core.capacities import limits
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import capacity_of, configured_minimum, settings_path
from capledger.core.rules import Rulebook
from capledger.core.settings import Share
from capledger.events import Partition, QueuePath, Resource
from capledger.events.floats import float32
from capledger.projections.accounts import post
from capledger.projections.books.queue_capacities import (
    guarantee,
    template_guarantee,
    yardstick,
    yardstick_of,
)
from capledger.projections.books.queue_metrics import counted_as_promised
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk, an_error
from capledger.projections.quirks.lags import (
    CONTAINER_CHANGES,
    RECALCULATIONS,
    catch_up_below_parent,
    catch_up_everywhere,
    catch_up_on_change,
)
from capledger.projections.view import View

zeroed_leaf_keeps_minimum = Quirk(
    "YARN-10587",
    "drift",
    "An auto-created leaf in absolute mode that is given no capacity keeps its configured minimum.",
    figure="capacity",
    effect="its parent scales every leaf down, so the entitled ones get less than their template",
    remedy="no release that we tried has this fault; apply the fix to your build",
)


@zeroed_leaf_keeps_minimum.shows_while(ev.QueueCreated, ev.QueueEntitled)
def _(view: View, queue: QueuePath) -> bool:
    return view.cluster.settings.has_absolute_amounts and any(
        False in leaf.entitled.values() for leaf in view.cluster.queues.by_path.values()
    )


@zeroed_leaf_keeps_minimum.adjusts(configured_minimum)
def _(minimum: Share, book: Rulebook, queue: Queue, partition: Partition) -> Share:
    if not queue.auto_created or not limits.in_absolute_mode(book, queue):
        return minimum
    return book.cluster.settings.minimum(settings_path(book, queue), partition)


stale_limits = Quirk(
    "stale-limits-after-entitlement",
    "drift",
    "A leaf whose entitlement changes keeps its old maxApplications, and shows its old room.",
    figure="maxApplications",
    effect="a leaf that has gained capacity refuses every app",
    remedy="run `yarn rmadmin -refreshQueues`, or set the template's maximum-applications",
    woken_by=an_error,
)
stale_limits.on(*RECALCULATIONS)(catch_up_everywhere)
stale_limits.on(ev.QueueCreated)(catch_up_below_parent)
_OLD_LIMIT, _OLD_GUARANTEE, _OLD_TEMPLATE = "old limit", "old guarantee", "old template"


@stale_limits.on(*CONTAINER_CHANGES, ev.AppMoved)
def _(event: ev.AppEvent, books: Books, error: ErrorBook) -> None:
    limits_kept = {account: tally for account, tally in error.items() if account[0] == _OLD_LIMIT}
    catch_up_on_change(event, books, error)
    error.update(limits_kept)


@stale_limits.on(ev.QueueEntitled)
def _(entitled: ev.QueueEntitled, books: Books, error: ErrorBook) -> str | None:
    if entitled.recalculated:
        return None
    leaf, account = books.cluster.queues[entitled.queue], (_OLD_LIMIT, entitled.queue, "", "")
    if account not in error and (limit := limits.max_applications(View(books), leaf)) is not None:
        error[account].count = limit + 1  # So that a limit of 0 is told from none.
    if (account := (_OLD_GUARANTEE, leaf.path, entitled.partition, "")) not in error:
        post([error[account]], guarantee(View(books), leaf.path, entitled.partition), 1)
    if entitled.entitled in (None, leaf.entitled.get(entitled.partition, entitled.entitled)):
        return None
    change = "gained" if entitled.entitled else "lost"
    return f"{leaf.path} {change} its template's capacity"


@stale_limits.adjusts(limits.max_applications)
def _(limit: int | None, book: Rulebook, leaf: Queue) -> int | None:
    kept = book.count(_OLD_LIMIT, leaf.path)
    return kept - 1 if kept else limit


@stale_limits.adjusts(counted_as_promised)
def _(promised: Resource | None, view: View, queue: str, partition: Partition) -> Resource | None:
    kept = view.tally((_OLD_GUARANTEE, queue, partition, ""))
    return kept.amount if kept else promised


@stale_limits.adjusts(yardstick)
def _(now: Resource | None, view: View, queue: Queue, partition: Partition) -> Resource | None:
    kept = view.tally((_OLD_GUARANTEE, queue.path, partition, ""))
    return yardstick_of(view, queue, partition, kept.amount) if kept else now


@stale_limits.on(ev.TemplateMeasured)
def _(told: ev.TemplateMeasured, books: Books, error: ErrorBook) -> None:
    view, queues = View(books), books.cluster.queues
    for leaf in queues[told.queue].children:
        if (account := (_OLD_TEMPLATE, leaf, told.partition, "")) not in error:
            post([error[account]], template_guarantee(view, queues[leaf], told.partition), 1)


@stale_limits.adjusts(template_guarantee)
def _(now: Resource | None, view: View, leaf: Queue, partition: Partition) -> Resource | None:
    kept = view.tally((_OLD_TEMPLATE, leaf.path, partition, ""))
    return kept.amount if kept else now


template_in_fractions = Quirk(
    "new-leaf-maximum-in-fractions",
    "display",
    "A new leaf's absolute maximum is its template's share of memory, taken of every resource.",
    figure="effectiveMaxResource",
    effect="the leaf may use more, or fewer, vcores than its template allows",
    remedy="run `yarn rmadmin -refreshQueues`",
)
template_in_fractions.on(*RECALCULATIONS)(catch_up_everywhere)
_NEW = "new leaf"


@template_in_fractions.on(ev.QueueCreated)
def _(created: ev.QueueCreated, books: Books, error: ErrorBook) -> str | None:
    if not books.cluster.settings.has_absolute_amounts:
        return None
    error[_NEW, created.queue, "", ""].count = 1
    return f"{created.queue} was created"


@template_in_fractions.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    parent = book.capacity(queue.parent, partition) if book.count(_NEW, queue.path) else None
    if capacity is None or parent is None:
        return capacity
    share = capacity.maximum_fraction and float32(
        capacity.maximum_fraction * parent.absolute_maximum
    )
    maximum = book.partition_size(partition) * share
    return replace(capacity, absolute_maximum=share, maximum=maximum)
