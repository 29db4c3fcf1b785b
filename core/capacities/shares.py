"""A queue's minimum and maximum on one partition, in each of the modes."""

from msgspec.structs import replace

from capledger.core.capacities.calculator import exceeds, ratio
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.vectors import share_out
from capledger.core.queue import Queue
from capledger.core.rules import Rule, Rulebook
from capledger.core.settings import TEMPLATE, Share, capacity_key
from capledger.core.units import Vector, Weight
from capledger.events import NOTHING, ROOT, Partition, QueuePath, Resource
from capledger.events.floats import float32


def settings_path(book: Rulebook, queue: Queue) -> QueuePath:
    """An auto-created leaf has the settings of its parent's template."""
    managed = queue.auto_created and book.cluster.settings.manages_leaves(queue.parent)
    return f"{queue.parent}.{TEMPLATE}" if managed else queue.path


def _has_default_weight(book: Rulebook, queue: Queue, partition: Partition) -> bool:
    """A flexibly created queue has a weight, but no resources, on each label of its parent."""
    settings, parent = book.cluster.settings, queue.parent
    if not queue.auto_created or settings.mentions(queue.path, partition):
        return False
    if settings.partial or not settings.is_legacy or settings.manages_leaves(parent):
        return False
    above = book.cluster.queues[parent]
    return settings.mentions(parent, partition) or _has_default_weight(book, above, partition)


@Rule
def configured_minimum(book: Rulebook, queue: Queue, partition: Partition) -> Share:
    """An auto-created leaf that is not entitled has none, whatever its template says."""
    path = settings_path(book, queue)
    if _has_default_weight(book, queue, partition):
        return Weight(1.0)
    minimum = book.cluster.settings.minimum(path, partition)
    if path == queue.path or minimum is None or queue.entitled.get(partition):
        return minimum
    if partition not in queue.entitled and (minimum or not partition):
        return None
    return NOTHING if isinstance(minimum, Resource) else 0.0


@Rule
def capacity_of(book: Rulebook, queue: Queue, partition: Partition) -> Capacity | None:
    """None where the input does not tell."""
    settings, size = book.cluster.settings, book.partition_size(partition)
    if queue.path == ROOT:
        return _root_capacity(book, partition, size)
    path = settings_path(book, queue)
    by_default = _has_default_weight(book, queue, partition)
    if not (by_default or settings.mentions(path, partition)):
        return None if settings.partial else Capacity()
    parent = book.capacity(queue.parent, partition)
    if parent is not None and not settings.is_legacy:
        return _capacity_by_vectors(book, queue, partition, parent)
    minimum = configured_minimum(book, queue, partition)
    maximum = 0.0 if by_default else settings.maximum(path, partition)
    if parent is None or minimum is None or maximum is None or isinstance(maximum, Weight):
        return None
    if isinstance(minimum, Resource):
        return _absolute_capacity(book, queue, partition, parent)
    weight, normalized, maximum = -1.0, 0.0, 1.0 if isinstance(maximum, Resource) else maximum
    if isinstance(minimum, Weight):
        weights = _sibling_minimums(book, queue, partition).values()
        total = sum(other.amount for other in weights if isinstance(other, Weight))
        weight, minimum = minimum.amount, 0.0
        normalized = float32(weight / float32(total)) if total else 0.0
    absolute = float32((minimum or normalized) * parent.absolute)
    absolute_maximum = float32(maximum * parent.absolute_maximum)
    bounds = NOTHING if by_default else size * absolute, size * absolute_maximum
    return Capacity(minimum, absolute, maximum, absolute_maximum, *bounds, weight, normalized)


def _sibling_minimums(book: Rulebook, queue: Queue, partition: Partition) -> dict[QueuePath, Share]:
    queues = book.cluster.queues
    return book.remembered(
        ("minimums", queue.parent, partition),
        lambda: {
            path: configured_minimum(book, queues[path], partition)
            for path in queues[queue.parent].children
        },
    )


@Rule
def maximum_vector(book: Rulebook, queue: Queue, partition: Partition) -> Vector:
    key = capacity_key(settings_path(book, queue), partition, "maximum-")
    return book.cluster.settings.vector(key)


def _capacity_by_vectors(
    book: Rulebook, queue: Queue, partition: Partition, parent: Capacity
) -> Capacity | None:
    settings, queues = book.cluster.settings, book.cluster.queues

    def vectors_of(child: Queue) -> tuple[Vector, Vector]:
        least = settings.vector(capacity_key(settings_path(book, child), partition))
        most = maximum_vector(book, child, partition)
        return Vector() if child.entitled.get(partition) is False else least, most

    def share_among_siblings() -> dict[QueuePath, tuple[Resource, Resource]]:
        vectors = {path: vectors_of(queues[path]) for path in queues[queue.parent].visited}
        room = parent.minimum, parent.maximum
        return share_out(book, queues[queue.parent], partition, room, vectors)

    if settings_path(book, queue) != queue.path and partition not in queue.entitled:
        return None
    bounds = book.remembered(("vectors", queue.parent, partition), share_among_siblings)[queue.path]
    if not settings.text(capacity_key(settings_path(book, queue), partition)):
        bounds = NOTHING, NOTHING  # Without a vector, it gets no maximum either.
    capacity = _as_fractions(book, *bounds, parent, book.partition_size(partition))
    configured = settings.maximum(settings_path(book, queue), partition)
    if not capacity.maximum_fraction > 0:  # With nothing to measure, it stays as configured.
        fraction = configured if isinstance(configured, float) else 1.0
        capacity = replace(capacity, absolute_maximum=float32(fraction * parent.absolute_maximum))
    weight = vectors_of(queue)[0].weight()
    return capacity if weight is None else replace(capacity, weight=weight)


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
    maximum = effective_maximum(book, queue, partition)
    return _as_fractions(book, minimum, maximum, parent, book.cluster_size())


@Rule
def fraction_of(book: Rulebook, part: Resource, of: Resource, cluster: Resource) -> float:
    return ratio(book, part, of, cluster)


def _as_fractions(
    book: Rulebook, minimum: Resource, maximum: Resource, parent: Capacity, cluster: Resource
) -> Capacity:
    fraction = fraction_of(book, minimum, parent.minimum, cluster)
    maximum_fraction = fraction_of(book, maximum, parent.maximum, cluster)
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
    asked = _sibling_minimums(book, queue, partition)
    amounts = (share for share in asked.values() if isinstance(share, Resource))
    together = book.remembered(("asked", queue.parent, partition), lambda: sum(amounts, NOTHING))
    own = asked[queue.path]
    if not isinstance(own, Resource):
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
    return book.cluster.settings.absolute_maximum(settings_path(book, queue), partition)
