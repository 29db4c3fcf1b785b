"""Takes each report apart into the figures that are to be compared."""

from abc import abstractmethod

from mypy_extensions import trait

from capledger import events as ev
from capledger.core import Cluster
from capledger.core.dispatch import on
from capledger.projections.gauges import (
    ACTIVE_APPS,
    APP_CONTAINERS,
    APP_RESERVED,
    CLUSTER,
    CLUSTER_SIZE,
    HELD_BACK_APPS,
    NODE_ALLOCATED,
    NODE_ALLOCATED_MB,
    NODE_AVAILABLE,
    NODE_AVAILABLE_MB,
    NODE_CONTAINERS,
    NODE_SIZE,
    PENDING_APPS,
    QUEUE_APPS,
    QUEUE_CONTAINERS,
    QUEUE_USED,
    Amount,
    Gauge,
    Subject,
)


@trait
class Checker:
    @abstractmethod
    def cluster(self) -> Cluster: ...

    @abstractmethod
    def check(self, gauge: Gauge, subject: Subject, printed: Amount) -> None: ...


class Reports:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker

    def _check(self, gauge: Gauge, subject: Subject, printed: Amount | None) -> None:
        if printed is not None:
            self._checker.check(gauge, subject, printed)

    @on(ev.ClusterReported)
    def cluster(self, told: ev.ClusterReported) -> None:
        self._check(CLUSTER_SIZE, CLUSTER, told.size)

    @on(ev.QueueReported)
    def queue(self, told: ev.QueueReported) -> None:
        subject, ahead = (self._checker.cluster().queues[told.queue].path, ""), told.underway
        self._used_and_attempts(told, subject)
        self._check(CLUSTER_SIZE, CLUSTER, told.cluster_size)
        if told.containers is not None:
            containers = told.containers - (ahead.containers if ahead else 0)
            self._check(QUEUE_CONTAINERS, subject, containers)
        self._check(HELD_BACK_APPS, subject, told.held_back_apps)
        if told.apps is not None:
            self._check(QUEUE_APPS, subject, told.apps - (ahead.apps if ahead else 0))

    @on(ev.UserReported)
    def user(self, told: ev.UserReported) -> None:
        leaf = self._checker.cluster().queues.leaf(told.queue)
        self._used_and_attempts(told, (leaf.path, told.user))

    def _used_and_attempts(self, told: ev.QueueReported | ev.UserReported, of: Subject) -> None:
        if told.used is not None:
            used = told.used - told.underway.used if told.underway else told.used
            self._check(QUEUE_USED, of, used)
        self._check(ACTIVE_APPS, of, told.active_apps)
        self._check(PENDING_APPS, of, told.pending_apps)

    @on(ev.NodeReported)
    def node(self, told: ev.NodeReported) -> None:
        subject = self._checker.cluster().node(told.node).id, ""
        self._check(NODE_ALLOCATED, subject, told.allocated)
        self._check(NODE_ALLOCATED_MB, subject, told.allocated_mb)
        self._check(NODE_AVAILABLE, subject, told.available)
        self._check(NODE_AVAILABLE_MB, subject, told.available_mb)
        self._check(NODE_CONTAINERS, subject, told.containers)
        self._check(NODE_SIZE, subject, told.size)

    @on(ev.AppReported)
    def app(self, told: ev.AppReported) -> None:
        subject = self._checker.cluster().app(told.app).id, ""
        self._check(APP_CONTAINERS, subject, told.containers)
        self._check(APP_RESERVED, subject, told.reserved)
