"""What an auto-created leaf has between a change of its entitlement and the next recalculation."""

from capledger import events as ev
from capledger.core import Queue
from capledger.core.capacities.calculator import ratio
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import (
    capacity_of,
    configured_minimum,
    fraction_of,
    settings_path,
)
from capledger.core.java_order import hash_order, string_code
from capledger.core.rules import Rulebook
from capledger.core.settings import Share
from capledger.events import NOTHING, Partition, Resource
from capledger.events.floats import float32
from capledger.projections.accounts import WHOLE
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.lags import (
    RECALCULATIONS,
    catch_up_below_parent,
    catch_up_everywhere,
)

skips_calculation = Quirk(
    "entitlement-skips-calculation",
    "display",
    "The policy only copies fractions, and a leaf that loses capacity loses its maximum too.",
    figure="effectiveMaxResource",
    effect="the leaf cannot borrow idle room until the cluster or its parent next changes",
    remedy="run `yarn rmadmin -refreshQueues`",
)
skips_calculation.on(*RECALCULATIONS)(catch_up_everywhere)
skips_calculation.on(ev.QueueCreated)(catch_up_below_parent)
_HAD, _LACKED = 1, 2


def _before(book: Rulebook, queue: Queue, partition: Partition) -> int:
    return (
        book.count(f"entitlement before, on {partition}", queue.path) if queue.auto_created else 0
    )


@skips_calculation.on(ev.QueueEntitled)
def _(change: ev.QueueEntitled, books: Books, error: ErrorBook) -> str | None:
    had = books.cluster.queues[change.queue].entitled.get(change.partition)
    last_known = error[f"last known on {change.partition}", change.queue, "", ""]
    if change.entitled is None and had is not None and not change.recalculated:
        last_known.count = _HAD if had else _LACKED
    elif had is None and last_known.count == (_LACKED if change.entitled else _HAD):
        had = not change.entitled  # Replies show that the policy has acted since.
    account = f"entitlement before, on {change.partition}", change.queue, "", ""
    if change.recalculated or had is None or change.entitled is None:
        return None
    error[account].count = error[account].count or (_HAD if had else _LACKED)
    copied = error[f"fraction on {change.partition}", change.queue, "", ""]
    copied.count = int((change.fraction or 0) * WHOLE)
    return f"{change.queue} {'gained' if change.entitled else 'lost'} its template's capacity"


@skips_calculation.adjusts(configured_minimum)
def _(minimum: Share, book: Rulebook, queue: Queue, partition: Partition) -> Share:
    """Its siblings stay scaled as they were."""
    before = _before(book, queue, partition)
    if not (before and isinstance(minimum, Resource)):
        return minimum
    template = book.cluster.settings.minimum(settings_path(book, queue), partition)
    return template if before == _HAD else NOTHING


@skips_calculation.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    parent = book.capacity(queue.parent, partition) if _before(book, queue, partition) else None
    if capacity is None or parent is None:
        return capacity
    least, most = _template_fractions(book, queue, partition)
    least = book.count(f"fraction on {partition}", queue.path) / WHOLE or least
    if not queue.entitled.get(partition):
        return Capacity(maximum_fraction=most)
    size, template = (
        book.partition_size(partition),
        book.cluster.settings.minimum(settings_path(book, queue), partition),
    )
    absolute, ceiling = float32(least * parent.absolute), float32(most * parent.absolute_maximum)
    minimum = template if isinstance(template, Resource) and absolute > 0 else size * absolute
    return Capacity(
        least, absolute, most, ceiling, minimum, size * ceiling if most > 0 else NOTHING
    )


def _template_fractions(book: Rulebook, leaf: Queue, partition: Partition) -> tuple[float, float]:
    """Absolute amounts become fractions of what the parent is configured with."""
    settings, path, cluster = book.cluster.settings, settings_path(book, leaf), book.cluster_size()
    least, most = settings.minimum(path, partition), settings.maximum(path, partition)
    whole = settings.minimum(leaf.parent, partition)
    if isinstance(least, Resource) and isinstance(whole, Resource):
        ceiling = settings.absolute_maximum(leaf.parent, partition)
        least = ratio(book, least, whole, cluster)
        most = fraction_of(book, settings.absolute_maximum(path, partition), ceiling, cluster)
    return least if isinstance(least, float) else 0.0, most if isinstance(most, float) else 1.0


refresh_zeroes_maximum = Quirk(
    "refresh-zeroes-maximum",
    "drift",
    "A refresh gives an unentitled leaf its template's maximum on a label, which is mostly 0.",
    figure="maximumCapacity",
    effect="the leaf's apps get nothing, even on an idle cluster, until the policy entitles it",
    remedy="give the template a maximum-capacity on every label of its parent",
)
_NO_MAXIMUM = "no maximum"


@refresh_zeroes_maximum.on(ev.QueuesConfigured, ev.RefreshRefused)
def _(refresh: ev.Event, books: Books, error: ErrorBook) -> None:
    cluster = books.cluster
    for leaf in cluster.queues.walk() if getattr(refresh, "rolled_back", True) else ():
        if cluster.settings.manages_leaves(leaf.parent):
            error[_NO_MAXIMUM, leaf.path, "", ""].count = 1


@refresh_zeroes_maximum.on(ev.QueueEntitled)
def _(change: ev.QueueEntitled, books: Books, error: ErrorBook) -> str | None:
    account = _NO_MAXIMUM, change.queue, "", ""
    if change.partition or account not in error:
        return None
    if change.entitled is False and change.recalculated:
        return f"a refresh left {change.queue} without capacity"
    del error[account]
    return None


@refresh_zeroes_maximum.adjusts(capacity_of)
def _(
    capacity: Capacity | None, book: Rulebook, queue: Queue, partition: Partition
) -> Capacity | None:
    marked = queue.auto_created and not partition and book.count(_NO_MAXIMUM, queue.path)
    if not (marked and book.cluster.settings.manages_leaves(queue.parent)) or capacity is None:
        return capacity
    last = hash_order(["", *book.cluster.settings.labels_mentioned(queue.parent)], string_code)[-1]
    if not last:
        return capacity
    mentioned = book.cluster.settings.mentions(settings_path(book, queue), last)
    most = _template_fractions(book, queue, last)[1] if mentioned else 0.0
    ceiling = float32(most * (book.capacity(queue.parent, "") or Capacity()).absolute_maximum)
    return Capacity(0.0, 0.0, most, ceiling, NOTHING, book.partition_size("") * ceiling)
