"""Lines in which the Fair Scheduler tells of apps. Those about nodes and containers are shared."""

from capledger.events import ROOT, UNKNOWN, AppActivated, AppId, AppMoved
from capledger.events.rm_log import apps, earlier
from capledger.events.rm_log.queues import create_queue
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes

shapes: Shapes = Shapes()
# Older releases print the queue that was asked for, and "default" leaves it to placement rules.
_UNKNOWN_QUEUE = f"{ROOT}.{UNKNOWN}"


@shapes.reads(
    r"Accepted application {app} from user: {text}, in queue: {name}, currently num",
    begins_step=True,
)
def accepted(run: Run, app: AppId, user: str, name: str) -> None:
    queue = _UNKNOWN_QUEUE if name == "default" else f"{ROOT}.{name.removeprefix(f'{ROOT}.')}"
    if run.queues.is_leaf.get(queue) or create_queue(run, queue):
        apps.submit(run, app, queue, user)


@shapes.reads(r"Added Application Attempt {attempt} to scheduler from user: ")
def attempt_added(run: Run, attempt: str) -> None:
    if run.scheduler == "fair":
        apps.activated(run, f"application_{attempt}")


@shapes.reads(r"USER=[^O\n]*+{skip}OPERATION=Move Application{skip}SUCCESS{skip}APPID={app}")
def moved(run: Run, app: AppId) -> None:
    """No line names the queue, until an audit line of one of its containers does."""
    if run.scheduler == "fair" and (seen := run.apps.get(app)):
        earlier.add_queue(run, _UNKNOWN_QUEUE, leaf=True)
        seen.queue = _UNKNOWN_QUEUE
        run.emit(AppMoved(app, seen.queue))
        if seen.attempt == "active":
            run.emit(AppActivated(app))


@shapes.reads(r"Application {attempt} is done\.")
def attempt_done(run: Run, attempt: str) -> None:
    """Printed before the attempt's containers end; "requests cleared" comes after."""
    if app := run.apps.get(f"application_{attempt}"):
        app.attempt_done = True


@shapes.reads(r"Application {app} requests cleared")
def requests_cleared(run: Run, app: AppId) -> None:
    if (seen := run.apps.get(app)) and seen.attempt_done:
        seen.attempt_done = False
        apps.finish_attempt(run, seen)
        if seen.ending:
            apps.finish(run, seen)


@shapes.reads(r"{app} State change from \w+ to (FINISHED|FAILED|KILLED)\b")
def app_ended(run: Run, app: AppId, state: str) -> None:
    """The scheduler's thread may not have come to the app's last attempt yet."""
    if seen := run.apps.get(app):
        seen.ending, seen.outcome = True, apps.OUTCOMES.get(state, "completed")
        if run.scheduler == "fair" and seen.attempt is None:
            apps.finish(run, seen)
