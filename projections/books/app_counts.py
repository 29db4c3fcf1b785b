"""How many apps each queue and user has, and in which state."""

from capledger import events as ev
from capledger.core import App, Queue
from capledger.core.capacities.limits import max_applications, max_applications_per_user
from capledger.core.dispatch import on
from capledger.projections.accounts import (
    ACTIVE_ATTEMPTS,
    APPS,
    HELD_BACK,
    PENDING_ATTEMPTS,
    RUNNABLE,
    RUNNING,
    SUBMITTED,
    WAITING,
)
from capledger.projections.projection import Figures, Projection
from capledger.projections.view import View


def applications(view: View, queue: Queue) -> int:
    """A parent's numApplications counts apps, a leaf's their attempts."""
    figures = (HELD_BACK, PENDING_ATTEMPTS, ACTIVE_ATTEMPTS) if queue.leaf else (APPS,)
    return sum(view.count(figure, queue.path) for figure in figures)


class AppCounts(Projection):
    @on(ev.AppSubmitted)
    def submitted(self, submitted: ev.AppSubmitted) -> None:
        for figure in (APPS, SUBMITTED):
            self.accounts.count(figure, self.cluster.queues.leaf(submitted.queue).path, +1)

    @on(ev.AttemptStarted)
    def attempt_started(self, started: ev.AttemptStarted) -> None:
        app = self.cluster.app(started.app)
        self._count(app, app.queue, "held_back" if started.held_back else "pending", +1)

    @on(ev.AttemptAdmitted, ev.AppActivated)
    def attempt_advanced(self, advanced: ev.AppEvent) -> None:
        app = self.cluster.app(advanced.app)
        self._count(app, app.queue, app.attempt, -1)
        self._count(app, app.queue, "active" if app.attempt == "pending" else "pending", +1)

    @on(ev.ContainerAllocated)
    def allocated(self, granted: ev.ContainerAllocated) -> None:
        app = self.cluster.app(granted.app)
        if app.master is None:
            self.accounts.count(WAITING, app.queue, -1)
            self.accounts.count(RUNNING, app.queue, +1)

    @on(ev.AttemptFinished)
    def attempt_finished(self, finished: ev.AttemptFinished) -> None:
        app = self.cluster.app(finished.app)
        self._count(app, app.queue, app.attempt, -1)

    @on(ev.AppMoved)
    def moved(self, moved: ev.AppMoved) -> None:
        app, target = self.cluster.app(moved.app), self.cluster.queues.leaf(moved.queue).path
        self._count(app, app.queue, app.attempt, -1)
        self._count(app, target, "pending" if app.attempt == "active" else app.attempt, +1)
        self.accounts.count(APPS, app.queue, -1)
        self.accounts.count(APPS, target, +1)

    @on(ev.AppFinished)
    def finished(self, finished: ev.AppFinished) -> None:
        app = self.cluster.app(finished.app)
        self._count(app, app.queue, app.attempt, -1)
        self.accounts.count(APPS, app.queue, -1)
        self.accounts.count(finished.outcome, app.queue, +1)

    def _count(self, app: App, queue: ev.QueuePath, attempt: str | None, sign: int) -> None:
        if attempt is None:
            return
        self.accounts.count(f"{attempt} attempts", queue, sign, app.user)
        self.accounts.count(WAITING if app.master is None else RUNNING, queue, sign)
        if attempt != "held_back":
            self.accounts.count(RUNNABLE, queue, sign)

    def describe_queue(self, view: View, queue: Queue, figures: Figures) -> None:
        if view.cluster.started.scheduler == "fair":
            return
        figures["numApplications"] = applications(view, queue)
        figures["numRunnableApps"] = view.count(RUNNABLE, queue.path)
        if queue.leaf:
            figures["numActiveApplications"] = view.count(ACTIVE_ATTEMPTS, queue.path)
            figures["numPendingApplications"] = view.count(PENDING_ATTEMPTS, queue.path)
            figures["numHeldBackApplications"] = view.count(HELD_BACK, queue.path)
            figures["maxApplications"] = max_applications(view, queue)
            figures["maxApplicationsPerUser"] = max_applications_per_user(view, queue)
