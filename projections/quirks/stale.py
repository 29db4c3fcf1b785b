"""Figures that miss a container's coming or going, and so show late."""

from capledger import events as ev
from capledger.core import Queue
from capledger.events import DEFAULT_PARTITION, Partition, QueuePath, Resource, lineage
from capledger.projections.accounts import RESERVED, post
from capledger.projections.books.queue_capacities import measured
from capledger.projections.books.queue_metrics import counted_as_used
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk, a_label, an_error
from capledger.projections.quirks.lags import (
    CONTAINER_CHANGES,
    RECALCULATIONS,
    catch_up_above,
    catch_up_below_parent,
    catch_up_everywhere,
    catch_up_on_change,
    change,
    is_fulfilment,
    lagging,
)
from capledger.projections.view import View

USED_LAG = "used lag"
_RESERVED_LAG = "reserved lag"

stale_reserved_capacity = Quirk(
    "stale-reserved-capacity",
    "display",
    "reservedCapacity misses the last reservation made or fulfilled, until the queue next changes.",
    figure="reservedCapacity",
    effect="reservedCapacity disagrees with `reserved`",
    remedy="read `reserved` instead",
    woken_by=an_error,
)
stale_reserved_capacity.on(*RECALCULATIONS)(catch_up_everywhere)
stale_reserved_capacity.on(ev.QueueCreated)(catch_up_below_parent)
stale_reserved_capacity.on(ev.AppMoved)(catch_up_on_change)


@stale_reserved_capacity.on(ev.QueueCreated)
def _(created: ev.QueueCreated, books: Books, error: ErrorBook) -> None:
    """How far the recalculation reaches depends on the queue mode, which a log does not print."""
    if books.cluster.settings.partial and not (created.alone or created.entitled):
        post(
            [lag for account, lag in error.items() if lag and account[0] == _RESERVED_LAG], None, 1
        )


@stale_reserved_capacity.on(ev.QueueEntitled)
def _(entitled: ev.QueueEntitled, books: Books, error: ErrorBook) -> None:
    for account in [
        account for account in error if account[1] == entitled.queue and entitled.recalculated
    ]:
        del error[account]


@stale_reserved_capacity.on(*CONTAINER_CHANGES)
def _(event: ev.ContainerEvent, books: Books, error: ErrorBook) -> str | None:
    if not error and isinstance(event, ev.ContainerAllocated | ev.ContainerCompleted):
        return None
    partition, size, sign = change(event, books.cluster)
    leaf = books.cluster.app(event.app).queue
    accounts = [(_RESERVED_LAG, queue, partition, "") for queue in lineage(leaf)]
    if is_fulfilment(event, error):
        if sign < 0:
            post([error[account] for account in accounts], size, +1)
        return None
    if partition is None:  # Any label may have caught up, or fallen behind.
        post([error[account] for account in accounts], None, +1)
        return None
    for account in accounts:
        error.pop(account, None)
    if not isinstance(event, ev.ContainerReserved):
        return None
    post([error[accounts[0]]], size, -1 if size else +1)  # Unknown amounts do not cancel out.
    return f"{event.container} was reserved in {leaf}"


@stale_reserved_capacity.adjusts(measured)
def _(
    amount: Resource | None, view: View, figure: str, queue: Queue, partition: str
) -> Resource | None:
    return (
        lagging(view, amount, _RESERVED_LAG, queue.path, partition)
        if figure == RESERVED
        else amount
    )


stale_labelled_available = Quirk(
    "stale-available-on-labels",
    "display",
    "What is available misses changes on labelled nodes, until the default partition next changes.",
    figure="totalMB",
    effect="the cluster's total and available figures are off by those containers",
    remedy="add up the nodes' figures instead",
    woken_by=a_label,
)
stale_labelled_available.on(*RECALCULATIONS)(catch_up_everywhere)
stale_labelled_available.on(ev.QueueCreated)(catch_up_below_parent)


def _miss(
    error: ErrorBook, leaf: QueuePath, partition: Partition | None, size: Resource | None, sign: int
) -> None:
    if partition == DEFAULT_PARTITION:
        catch_up_above(error, leaf, None)
    else:
        post([error[USED_LAG, queue, partition, ""] for queue in lineage(leaf)], size, -sign)


@stale_labelled_available.on(*CONTAINER_CHANGES)
def miss_container(event: ev.ContainerEvent, books: Books, error: ErrorBook) -> str | None:
    if len(books.cluster.partitions) == 1 or is_fulfilment(event, error):
        return None
    partition, size, sign = change(event, books.cluster)
    _miss(error, books.cluster.app(event.app).queue, partition, size, sign)
    return None if partition == DEFAULT_PARTITION else f"{event.container} is on a labelled node"


@stale_labelled_available.on(ev.AppMoved)
def miss_move(moved: ev.AppMoved, books: Books, error: ErrorBook) -> None:
    """Containers move in the order of a hash table, so which of them came last is unknown."""
    app = books.cluster.app(moved.app)
    partitions = {held.partition for held in app.containers.values()}
    mixed = DEFAULT_PARTITION in partitions
    for held in sorted(app.containers.values(), key=lambda held: held.partition != ""):
        for queue, sign in ((app.queue, -1), (moved.queue, +1)):
            _miss(error, queue, held.partition, held.size, sign)
            if mixed and held.partition != DEFAULT_PARTITION:
                _miss(error, queue, held.partition, None, sign)


@stale_labelled_available.adjusts(counted_as_used)
def used_as_last_seen(
    amount: Resource | None, view: View, queue: QueuePath, partition: Partition
) -> Resource | None:
    return lagging(view, amount, USED_LAG, queue, partition)
