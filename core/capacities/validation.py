"""Why the RM would refuse a configuration, at a start or at a refresh."""

from collections.abc import Callable, Iterator
from typing import Literal

from capledger.core.capacities.calculator import exceeds
from capledger.core.rules import Rule, Rulebook
from capledger.core.settings import SettingError, Settings, capacity_key
from capledger.core.units import Weight
from capledger.events import NOTHING, ROOT, Partition, QueuePath, Resource, lineage

Mode = Literal["percentages", "weights", "absolute amounts"]
PRECISION = 0.0005


def check(book: Rulebook, new: Settings, built: list[QueuePath]) -> None:
    """Raises `SettingError`. `built` gains each queue that the RM has made by then."""

    def visit(path: QueuePath) -> None:
        check_queue(book, new, path)
        check_further(book, new, path)
        built.append(path)
        children = new.children(path)
        for child in children:
            visit(child)
        if children:
            children_check(book)(book, new, path)

    if not new.children(ROOT) and new.is_leaf(ROOT):
        raise SettingError(f"{ROOT}.queues", "must name at least one queue")
    visit(ROOT)


@Rule
def check_further(book: Rulebook, new: Settings, path: QueuePath) -> None:
    """What only some releases refuse."""


def check_queue(book: Rulebook, new: Settings, path: QueuePath) -> None:
    new.check_values(path)
    state = new.state(path)
    if state not in (None, "RUNNING", "STOPPED"):
        raise SettingError(f"{path}.state", "must be RUNNING or STOPPED")
    if path == ROOT:
        return
    parent = lineage(path)[1]
    if state == "RUNNING" and any(new.state(above) == "STOPPED" for above in lineage(parent)):
        raise SettingError(f"{path}.state", "cannot be RUNNING under a queue that is STOPPED")
    offered, wanted = new.accessible_labels(parent) or [], new.accessible_labels(path) or []
    if "*" not in offered and (more := sorted(set(wanted) - set(offered))):
        raise SettingError(f"{path}.accessible-node-labels", f"has {more[0]}, which {parent} lacks")
    for label in partitions_of(new, path):
        _check_bounds(book, new, path, label)
    absolute = {
        isinstance(new.minimum(path, label), Resource) for label in partitions_of(new, path)
    }
    if new.is_legacy and len(absolute) > 1:
        raise SettingError(f"{path}.capacity", "must be absolute on every partition or on none")


def _check_bounds(book: Rulebook, new: Settings, path: QueuePath, label: Partition) -> None:
    cluster = book.cluster_size()
    least, most = (_amount(share) for share in (new.minimum(path, label), new.maximum(path, label)))
    above = new.absolute_maximum(lineage(path)[1], label)
    if above and exceeds(book, most, above, cluster):
        raise SettingError(capacity_key(path, label, "maximum-"), f"is above its parent's {above}")
    if (most or above) and exceeds(book, least, most or above, cluster):
        raise SettingError(capacity_key(path, label), f"is above its maximum of {most or above}")


@Rule
def children_check(book: Rulebook) -> Callable[[Rulebook, Settings, QueuePath], None]:
    return _check_children


def _check_children(book: Rulebook, new: Settings, parent: QueuePath) -> None:
    if not new.is_legacy:
        return
    children, labels = new.children(parent), partitions_of(new, parent)
    modes: dict[Mode, str] = {}
    for found, key in (pair for child in children for pair in _modes(new, child, labels)):
        modes[found] = key
        if found == "absolute amounts":  # The RM overlooks percentages that come before these.
            modes.pop("percentages", None)
    if len(modes) > 1:
        (one, key), (other, _) = list(modes.items())[:2]
        raise SettingError(key, f"is in {one}, but a sibling is in {other}")
    mode = next(iter(modes), "percentages")
    own: Mode = next((mode for mode, _ in _modes(new, parent, labels)), "percentages")
    if parent != ROOT and mode != own and "absolute amounts" in (mode, own):
        raise SettingError(f"{parent}.capacity", f"is in {own}, but its children are in {mode}")
    for label in labels:
        if mode == "absolute amounts":
            check_amounts(book, new, parent, label)
        elif mode == "percentages":
            _check_sum(new, parent, label, own)


def check_amounts(book: Rulebook, new: Settings, parent: QueuePath, label: Partition) -> None:
    own = _amount(new.minimum(parent, label))
    together = sum((_amount(new.minimum(child, label)) for child in new.children(parent)), NOTHING)
    if own and exceeds(book, together, own, book.partition_size(label)):
        raise SettingError(capacity_key(parent, label), f"is below its children's {together}")


def _check_sum(new: Settings, parent: QueuePath, label: Partition, own_mode: Mode) -> None:
    total = sum(fraction(new, child, label) for child in new.children(parent))
    strict = own_mode == "percentages" and not new.is_on(f"{parent}.allow-zero-capacity-sum")
    own = fraction(new, parent, label)
    if abs(total - 1) <= PRECISION:
        if strict and own <= 0:
            raise SettingError(capacity_key(parent, label), "is 0, but its children have capacity")
    elif total > PRECISION or (strict and own > PRECISION):
        raise wrong_sum(new, parent, label, total)


def wrong_sum(new: Settings, parent: QueuePath, label: Partition, total: float) -> SettingError:
    cause = f"and its siblings' add up to {total * 100:g}, not to 100"
    return SettingError(capacity_key(new.children(parent)[0], label), cause)


def fraction(new: Settings, path: QueuePath, label: Partition) -> float:
    share = 1.0 if path == ROOT else new.minimum(path, label)
    return share if isinstance(share, float) else 0.0


def _modes(new: Settings, path: QueuePath, labels: list[Partition]) -> Iterator[tuple[Mode, str]]:
    for label in labels:
        share, key = new.minimum(path, label), capacity_key(path, label)
        if isinstance(share, Weight):
            yield "weights", key
        elif share:
            yield "absolute amounts" if isinstance(share, Resource) else "percentages", key


def partitions_of(new: Settings, path: QueuePath) -> list[Partition]:
    labels = new.labels_in_use() if path == ROOT else new.labels_mentioned(path)
    return ["", *labels]


def _amount(share: object) -> Resource:
    return share if isinstance(share, Resource) else NOTHING


def check_change(book: Rulebook, new: Settings, stopped: set[QueuePath]) -> None:
    """What a refresh cannot do to the queues that there are, though a restart could."""
    old, kept = book.cluster.settings, {path: leaf for path, leaf, _ in new.tree()}
    for queue in book.cluster.queues.walk():
        path, listed = queue.path, f"{queue.parent}.queues"
        if queue.auto_created:
            continue
        stops = path in stopped or new.state(path) == "STOPPED"
        if path not in kept and not stops:
            raise SettingError(listed, f"drops {path}, which must be STOPPED first")
        if queue.leaf and kept.get(path) is False and not stops:
            raise SettingError(f"{path}.queues", "makes a leaf a parent; it must be STOPPED first")
        if queue.apps and not kept.get(path):
            raise SettingError(listed, f"drops the leaf {path}, which still has apps")
        if path in kept and not queue.leaf and old.manages_leaves(path) != new.manages_leaves(path):
            key = f"{path}.auto-create-child-queue.enabled"
            raise SettingError(key, "cannot change for a parent without a restart")
