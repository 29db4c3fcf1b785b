"""What apps ask for and have not been given. It belongs to the partition asked for."""

from capledger import events as ev
from capledger.core import App, Ask
from capledger.core.dispatch import on
from capledger.projections.accounts import PENDING
from capledger.projections.projection import Projection


class PendingAsks(Projection):
    @on(ev.AskChanged)
    def changed(self, changed: ev.AskChanged) -> None:
        app = self.cluster.app(changed.app)
        if old := app.asks.get(changed.priority):
            self._post(app.queue, old, -old.count)
        self.accounts.post(PENDING, app.queue, changed.partition, changed.size, changed.count)

    @on(ev.ContainerAllocated)
    def answered(self, granted: ev.ContainerAllocated) -> None:
        if granted.priority is not None:
            app = self.cluster.app(granted.app)
            self._post(app.queue, app.ask(granted.priority), -1)

    @on(ev.AttemptFinished, ev.AppFinished)
    def withdrawn(self, finished: ev.AppEvent) -> None:
        app = self.cluster.app(finished.app)
        self._post_all(app, app.queue, -1)

    @on(ev.AppMoved)
    def moved(self, moved: ev.AppMoved) -> None:
        app = self.cluster.app(moved.app)
        self._post_all(app, app.queue, -1)
        self._post_all(app, self.cluster.queues.leaf(moved.queue).path, +1)

    def _post_all(self, app: App, queue: ev.QueuePath, sign: int) -> None:
        for ask in app.asks.values():
            self._post(queue, ask, ask.count * sign)

    def _post(self, queue: ev.QueuePath, ask: Ask, count: int) -> None:
        self.accounts.post(PENDING, queue, ask.partition, ask.size, count)
