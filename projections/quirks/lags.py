"""The RM works some figures out from its totals only at certain events. This says at which."""

from capledger import events as ev
from capledger.core import Cluster
from capledger.events import Partition, Resource, lineage
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.view import View

# Each of these makes the RM work out every queue's figures afresh.
CLUSTER_CHANGES = (ev.NodeAdded, ev.NodeRemoved, ev.NodeResized, ev.QueuesConfigured)
RECALCULATIONS = (*CLUSTER_CHANGES, ev.NodeRelabelled, ev.RefreshRefused)
# Each of these makes it work out those of one leaf and its ancestors, on one partition.
CONTAINER_CHANGES = (
    ev.ContainerAllocated,
    ev.ContainerCompleted,
    ev.ContainerReserved,
    ev.ContainerUnreserved,
)
_FULFILLING = ("fulfilling", "", "", "")


def catch_up_everywhere(event: ev.Event, books: Books, error: ErrorBook) -> None:
    if not isinstance(event, ev.RefreshRefused) or event.rolled_back:
        error.clear()


def catch_up_below_parent(created: ev.QueueCreated, books: Books, error: ErrorBook) -> None:
    if created.alone:
        return
    parent, cluster = lineage(created.queue)[1], books.cluster
    top = cluster.queues.recalculated_from(parent, cluster.settings)
    skipped = 0 if top == parent else 1  # From above the parent, only what is below is reached.
    for account in [account for account in error if top in lineage(account[1])[skipped:]]:
        del error[account]


def catch_up_above(error: ErrorBook, leaf: ev.QueuePath, partition: Partition | None) -> None:
    """None stands for every partition."""
    for queue in lineage(leaf):
        error.drop(queue, partition)


def catch_up_on_change(event: ev.AppEvent, books: Books, error: ErrorBook) -> None:
    """For a figure that each partition has for itself."""
    app = books.cluster.app(event.app)
    if type(event) is ev.AppMoved:
        for partition in {held.partition for held in app.holdings()}:
            catch_up_above(error, app.queue, partition)
            catch_up_above(error, event.queue, partition)
    elif error and isinstance(event, ev.ContainerEvent) and not is_fulfilment(event, error):
        catch_up_above(error, app.queue, change(event, books.cluster)[0])


def change(
    event: ev.ContainerEvent, cluster: Cluster
) -> tuple[Partition | None, Resource | None, int]:
    """The partition and size of the container, and whether it comes or goes."""
    if type(event) is ev.ContainerAllocated or type(event) is ev.ContainerReserved:
        return cluster.partition_of(event), event.size, +1
    held = cluster.app(event.app).holding(event.container)
    return held.partition, held.size, -1


def is_fulfilment(event: ev.ContainerEvent, error: ErrorBook) -> bool:
    """Turning a reservation into a container leaves `used` as it is, and recalculates nothing."""
    if type(event) is ev.ContainerUnreserved and event.fulfilled:
        error[_FULFILLING].count = 1
        return True
    return type(event) is ev.ContainerAllocated and error.pop(_FULFILLING, None) is not None


def lagging(
    view: View, amount: Resource | None, lag: str, queue: ev.QueuePath, partition: Partition
) -> Resource | None:
    behind = view.amount(lag, queue, partition)
    return None if amount is None or behind is None else amount + behind
