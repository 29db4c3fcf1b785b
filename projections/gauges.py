"""The figures that an RM reports, and where each of them is in the books."""

from collections.abc import Callable
from typing import Any, Final, Literal, TypeAlias

from capledger.core import Container
from capledger.events import NOTHING, Resource, lineage
from capledger.projections.accounts import (
    ACTIVE_ATTEMPTS,
    APPS,
    HELD_BACK,
    ON_NODE,
    PENDING_ATTEMPTS,
    USED,
)
from capledger.projections.books.app_counts import applications
from capledger.projections.books.nodes import on_node
from capledger.projections.figures import Path
from capledger.projections.openings import balances
from capledger.projections.view import View

Amount: TypeAlias = Any  # A Resource or a number, as the gauge has it.
# The owner is a queue, a node or an app; the user is "" but for a user's figure.
Subject: TypeAlias = tuple[str, str]
# The accounts that the gauges of queues and nodes read.
GAUGED: Final = {USED, APPS, ACTIVE_ATTEMPTS, PENDING_ATTEMPTS, HELD_BACK, ON_NODE}
CLUSTER: Final = ("", "")


class Gauge:
    def __init__(
        self,
        group: Literal["cluster", "queues", "nodes", "apps"],
        keys: Path,
        booked: Callable[[View, str, str], Amount | None],
        weigh: Callable[[Resource], Amount] | None = None,
        opening: str = "",
    ) -> None:
        self.group, self.keys = group, keys
        self.booked = booked  # Without an opening balance.
        self.weigh = weigh  # What one more container adds to it. None if it counts no containers.
        self.opening = opening  # The kind of opening balance that it carries.

    def read(self, view: View, owner: str, user: str) -> Amount | None:
        amount = self.booked(view, owner, user)
        if view.opening is None or amount is None or not self.opening:
            return amount
        if (balance := view.opening.amount(self.opening, owner, user)) is None:
            return None
        return amount + (balance if isinstance(amount, Resource) else balance.memory)

    def counts(self, subject: Subject, app: str, queue: str, user: str, held: Container) -> bool:
        """Whether this container, of this app, is part of the subject's figure."""
        if self.group != "queues":
            return subject[0] == (held.node if self.group == "nodes" else app)
        on_its_partition = held.partition == "" or self is not QUEUE_USED
        return on_its_partition and subject[0] in lineage(queue) and subject[1] in ("", user)

    def path(self, subject: Subject) -> Path:
        owner, user = subject
        if self.group == "cluster":
            return self.keys
        return (self.group, owner, *(("users", user) if user else ()), *self.keys)


def _cluster_size(view: View, _owner: str, _user: str) -> Resource:
    return view.cluster_size()


def _used(view: View, queue: str, user: str) -> Resource | None:
    return view.tally((USED, queue, "", user)).amount


def _containers(view: View, queue: str, user: str) -> int:
    return sum(view.tally((USED, queue, at, user)).count for at in view.every_partition())


def _allocated(view: View, node: str, _user: str) -> Resource | None:
    tally = on_node(view, node)
    return None if tally is None else tally.amount


def _available(view: View, node: str, _user: str) -> Resource | None:
    allocated = NODE_ALLOCATED.read(view, node, "")
    return None if allocated is None else view.cluster.nodes[node].size - allocated


def _containers_on_node(view: View, node: str, _user: str) -> int | None:
    tally = on_node(view, node)
    return None if tally is None else tally.count


def _reserved_by_app(view: View, app: str, _user: str) -> Resource | None:
    held = view.cluster.apps[app].reservations.values()
    sizes = [reservation.size for reservation in held if reservation.partition == ""]
    return None if None in sizes else sum(filter(None, sizes), NOTHING)


def _in_megabytes(gauge: Gauge) -> Gauge:
    weigh = gauge.weigh or _whole

    def read(view: View, owner: str, user: str) -> int | None:
        return getattr(gauge.read(view, owner, user), "memory", None)

    return Gauge(gauge.group, (*gauge.keys, "memory"), read, lambda size: weigh(size).memory)


def _whole(size: Resource) -> Resource:
    return size


def _one(size: Resource) -> int:
    return 1


def _counting(key: str, figure: str, opening: str) -> Gauge:
    return Gauge("queues", (key,), lambda view, *of: view.count(figure, *of), opening=opening)


CLUSTER_SIZE: Final = Gauge("cluster", ("clusterResource",), _cluster_size, None, balances.CLUSTER)
QUEUE_USED: Final = Gauge("queues", ("usage", "", "used"), _used, _whole, balances.USED)
QUEUE_CONTAINERS: Final = Gauge("queues", ("numContainers",), _containers, _one, "containers")
QUEUE_APPS: Final = Gauge(
    "queues",
    ("numApplications",),
    lambda view, queue, _: applications(view, view.cluster.queues[queue]),
    opening="apps",
)
ACTIVE_APPS: Final = _counting("numActiveApplications", ACTIVE_ATTEMPTS, "active_apps")
PENDING_APPS: Final = _counting("numPendingApplications", PENDING_ATTEMPTS, "pending_apps")
HELD_BACK_APPS: Final = Gauge(
    "queues",
    ("numHeldBackApplications",),
    lambda view, queue, _: view.count(HELD_BACK, queue),
    opening="held_back_apps",
)
OF_QUEUES: Final = (
    QUEUE_USED,
    QUEUE_CONTAINERS,
    QUEUE_APPS,
    ACTIVE_APPS,
    PENDING_APPS,
    HELD_BACK_APPS,
)
NODE_SIZE: Final = Gauge("nodes", ("total",), lambda view, node, _: view.cluster.nodes[node].size)
NODE_ALLOCATED: Final = Gauge("nodes", ("allocated",), _allocated, _whole, balances.NODE_USED)
NODE_AVAILABLE: Final = Gauge("nodes", ("available",), _available, lambda size: -size)
NODE_CONTAINERS: Final = Gauge(
    "nodes", ("numContainers",), _containers_on_node, _one, balances.NODE_CONTAINERS
)
NODE_ALLOCATED_MB: Final = _in_megabytes(NODE_ALLOCATED)
NODE_AVAILABLE_MB: Final = _in_megabytes(NODE_AVAILABLE)
APP_CONTAINERS: Final = Gauge(
    "apps", ("numContainers",), lambda view, app, _: len(view.cluster.apps[app].containers), _one
)
APP_RESERVED: Final = Gauge("apps", ("reserved",), _reserved_by_app)


def one_figure(path: Path, expected: Amount, actual: Amount) -> tuple[Path, object, object]:
    """Of two resources, the first type in which they differ."""
    if not isinstance(expected, Resource):
        return path, expected, actual
    ours, theirs = expected.amounts(), actual.amounts()
    name = next(name for name in ours | theirs if ours.get(name, 0) != theirs.get(name, 0))
    return (*path, name.replace("vcores", "vCores")), ours.get(name, 0), theirs.get(name, 0)
