"""Figures that the RM itself reported. They change nothing; the audit compares them."""

from msgspec import Struct

from capledger.events.vocabulary.event import AppId, ContainerId, Event, NodeId, QueuePath
from capledger.events.vocabulary.resource import NOTHING, Resource


class Underway(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """How far a figure printed in mid-step is ahead of the events, or behind if negative."""

    used: Resource = NOTHING
    containers: int = 0
    apps: int = 0


class Report(Event, frozen=True):
    """A field that is None was not printed."""


class ClusterReported(Report, frozen=True):
    """The size of all nodes together."""

    size: Resource


class QueueReported(Report, frozen=True):
    """A queue's totals. `used` covers the default partition, the counts every partition."""

    queue: QueuePath
    used: Resource | None = None
    cluster_size: Resource | None = None
    containers: int | None = None
    apps: int | None = None
    active_apps: int | None = None
    pending_apps: int | None = None
    held_back_apps: int | None = None
    underway: Underway | None = None


class UserReported(Report, frozen=True):
    """One user's totals in a leaf queue. `used` covers the default partition."""

    queue: QueuePath
    user: str
    used: Resource | None = None
    active_apps: int | None = None
    pending_apps: int | None = None
    underway: Underway | None = None


class NodeReported(Report, frozen=True):
    """A node's totals."""

    node: NodeId
    allocated: Resource | None = None
    available: Resource | None = None
    containers: int | None = None
    size: Resource | None = None
    allocated_mb: int | None = None  # Where memory alone is printed.
    available_mb: int | None = None
    after: ContainerId | None = None  # Printed as this container left the node.


class AppReported(Report, frozen=True):
    """What an app holds. An app that ends holds no containers."""

    app: AppId
    containers: int | None = None
    reserved: Resource | None = None  # On the default partition.


class ParallelLimitReported(Report, frozen=True):
    """The RM counts as many runnable apps under this queue as max-parallel-apps allows."""

    queue: QueuePath


class FigureReported(Report, frozen=True):
    """Any figure of `replay`'s output, such as `["clusterMetrics", "totalMB"]`."""

    figure: tuple[str, ...]
    value: int | float
