"""A queue's minimum and maximum on one partition, in percentage and in absolute mode."""

from msgspec import Struct

from capledger.core.capacities.calculator import exceeds, ratio
from capledger.core.queue import Queue
from capledger.core.rules import Rule, Rulebook
from capledger.core.settings import TEMPLATE, Share
from capledger.events import NOTHING, ROOT, Partition, QueuePath, Resource
from capledger.events.floats import float32


class Capacity(Struct, frozen=True):
    """Fractions are of the parent; the absolute ones are of the partition."""

    fraction: float = 0.0
    absolute: float = 0.0
    maximum_fraction: float = 0.0
    absolute_maximum: float = 0.0
    minimum: Resource = NOTHING
    maximum: Resource = NOTHING


def settings_path(book: Rulebook, queue: Queue) -> QueuePath:
    """An auto-created leaf has the settings of its parent's template."""
    managed = queue.auto_created and book.cluster.settings.manages_leaves(queue.parent)
    return f"{queue.parent}.{TEMPLATE}" if managed else queue.path


@Rule
def configured_minimum(book: Rulebook, queue: Queue, partition: Partition) -> Share:
    """An auto-created leaf that is not entitled has none, whatever its template says."""
    path = settings_path(book, queue)
    if queue.auto_created and path == queue.path:
        return None
    minimum = book.cluster.settings.minimum(path, partition)
    if not queue.auto_created or not minimum or queue.entitled.get(partition):
        return minimum
    return minimum * 0 if partition in queue.entitled else None


@Rule
def capacity_of(book: Rulebook, queue: Queue, partition: Partition) -> Capacity | None:
    """None where the input does not tell."""
    settings, size = book.cluster.settings, book.partition_size(partition)
    if queue.path == ROOT:
        return _root_capacity(book, partition, size)
    path = settings_path(book, queue)
    if not settings.mentions(path, partition):
        return None if settings.partial else Capacity()
    parent = book.capacity(queue.parent, partition)
    minimum, maximum = configured_minimum(book, queue, partition), settings.maximum(path, partition)
    if parent is None or minimum is None or maximum is None:
        return None
    if isinstance(minimum, Resource) or isinstance(maximum, Resource):
        return _absolute_capacity(book, queue, partition, parent)
    absolute = float32(minimum * parent.absolute)
    absolute_maximum = float32(maximum * parent.absolute_maximum)
    return Capacity(
        minimum, absolute, maximum, absolute_maximum, size * absolute, size * absolute_maximum
    )


def _root_capacity(book: Rulebook, partition: Partition, size: Resource) -> Capacity | None:
    settings = book.cluster.settings
    paths = (settings_path(book, queue) for queue in book.cluster.queues.walk())
    if any(settings.mentions(path, partition) for path in paths):
        return Capacity(1.0, 1.0, 1.0, 1.0, size, size)
    return None if settings.partial else Capacity()


def _absolute_capacity(
    book: Rulebook, queue: Queue, partition: Partition, parent: Capacity
) -> Capacity | None:
    minimum = _scaled_minimum(book, queue, partition, parent.minimum)
    if minimum is None:
        return None
    maximum, cluster = effective_maximum(book, queue, partition), book.cluster_size()
    fraction = ratio(book, minimum, parent.minimum, cluster)
    maximum_fraction = ratio(book, maximum, parent.maximum, cluster)
    return Capacity(
        fraction,
        float32(fraction * parent.absolute),
        maximum_fraction,
        float32(maximum_fraction * parent.absolute_maximum),
        minimum,
        maximum,
    )


def _scaled_minimum(
    book: Rulebook, queue: Queue, partition: Partition, room: Resource
) -> Resource | None:
    """Siblings that ask for more than their parent has are all scaled down alike."""
    queues = book.cluster.queues
    asked = {
        path: configured_minimum(book, queues[path], partition)
        for path in queues[queue.parent].children
    }
    amounts = {path: share for path, share in asked.items() if isinstance(share, Resource)}
    own, together = amounts.get(queue.path, NOTHING), sum(amounts.values(), NOTHING)
    if asked[queue.path] is None:
        return None
    # An empty cluster leaves the root's children as they are configured.
    if (queue.parent == ROOT and not room) or not exceeds(
        book, together, room, book.cluster_size()
    ):
        return own
    offered, wanted = room.amounts(), together.amounts()
    scaled = {
        name: int(float32(float32(amount) * float32(float32(offered.get(name, 0)) / wanted[name])))
        for name, amount in own.amounts().items()
        if amount
    }
    return Resource.of(scaled)


@Rule
def effective_maximum(book: Rulebook, queue: Queue, partition: Partition) -> Resource:
    """The lesser of the queue's own absolute maximum and its parent's."""
    parent = book.capacity(queue.parent, partition) or Capacity()
    ceiling = (
        configured_maximum(book, book.cluster.queues[queue.parent], partition) or parent.maximum
    )
    own = configured_maximum(book, queue, partition)
    return (
        ceiling if not own or exceeds(book, own, ceiling, book.partition_size(partition)) else own
    )


def configured_maximum(book: Rulebook, queue: Queue, partition: Partition) -> Resource:
    """A queue without an absolute maximum inherits its parent's. NOTHING if none has one."""
    if queue.path == ROOT:
        return NOTHING
    own = book.cluster.settings.maximum(settings_path(book, queue), partition)
    if isinstance(own, Resource) and own.memory:
        return own
    return configured_maximum(book, book.cluster.queues[queue.parent], partition)
