"""What each event does to what apps hold, for the books that count it by queue."""

from abc import ABC, abstractmethod

from capledger import events as ev
from capledger.core import App, Container
from capledger.core.dispatch import on
from capledger.events import Partition, QueuePath, Resource
from capledger.projections.projection import Projection


class HoldingsProjection(Projection, ABC):
    @abstractmethod
    def post(
        self,
        queue: QueuePath,
        user: str,
        partition: Partition | None,
        size: Resource | None,
        reserved: bool,
        sign: int,
    ) -> None:
        """One container or reservation enters (+1) or leaves (-1) a queue's partition."""

    @on(ev.ContainerAllocated, ev.ContainerReserved)
    def placed(self, placed: ev.ContainerAllocated | ev.ContainerReserved) -> None:
        app, partition = self.cluster.app(placed.app), self.cluster.partition_of(placed)
        reserved = type(placed) is ev.ContainerReserved
        self.post(app.queue, app.user, partition, placed.size, reserved, +1)

    @on(ev.ContainerCompleted, ev.ContainerUnreserved)
    def ended(self, ended: ev.ContainerEvent) -> None:
        app = self.cluster.app(ended.app)
        self._leaves(app, app.holding(ended.container))

    @on(ev.ContainerResized)
    def resized(self, resized: ev.ContainerResized) -> None:
        app = self.cluster.app(resized.app)
        self._leaves(app, held := app.holding(resized.container))
        self.post(app.queue, app.user, held.partition, resized.size, False, +1)

    @on(ev.ReservationIdentified)
    def identified(self, told: ev.ReservationIdentified) -> None:
        app = self.cluster.app(told.app)
        held = app.reservation(told.container)
        partition = held.partition if told.node is None else self.cluster.node(told.node).partition
        self._leaves(app, held)
        self.post(app.queue, app.user, partition, told.size, True, +1)

    @on(ev.AttemptFinished)
    def attempt_finished(self, finished: ev.AttemptFinished) -> None:
        app = self.cluster.app(finished.app)
        for held in app.reservations.values():
            self._leaves(app, held)

    @on(ev.AppFinished)
    def app_finished(self, finished: ev.AppFinished) -> None:
        app = self.cluster.app(finished.app)
        for held in app.holdings():
            self._leaves(app, held)

    @on(ev.AppMoved)
    def moved(self, moved: ev.AppMoved) -> None:
        app, target = self.cluster.app(moved.app), self.cluster.queues.leaf(moved.queue)
        for held in app.holdings():
            self._leaves(app, held)
            self.post(target.path, app.user, held.partition, held.size, held.reserved, +1)

    @on(ev.NodeRelabelled)
    def relabelled(self, relabelled: ev.NodeRelabelled) -> None:
        for app, held in self.cluster.occupants(relabelled.node):
            if held.partition != relabelled.partition:
                self._leaves(app, held)
                self.post(app.queue, app.user, relabelled.partition, held.size, held.reserved, +1)

    @on(ev.NodeRemoved)
    def node_removed(self, removed: ev.NodeRemoved) -> None:
        for app, held in self.cluster.occupants(removed.node):
            self._leaves(app, held)

    def _leaves(self, app: App, held: Container) -> None:
        self.post(app.queue, app.user, held.partition, held.size, held.reserved, -1)
