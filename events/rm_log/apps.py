"""Lines that follow an app and its attempts through its queue."""

from collections.abc import Callable
from functools import wraps

from capledger.events import (
    NOTHING,
    ROOT,
    UNKNOWN,
    AppActivated,
    AppFinished,
    AppId,
    AppReported,
    AppSubmitted,
    AttemptAdmitted,
    AttemptFinished,
    AttemptStarted,
    BlacklistChanged,
    Outcome,
    ParallelLimitReported,
    QueuePath,
    QueueReported,
    UserReported,
)
from capledger.events.rm_log import asks, earlier, unbooked
from capledger.events.rm_log.allocations import announce
from capledger.events.rm_log.queues import TOPIC, create_queue, policy_may_act
from capledger.events.rm_log.reservations import drop
from capledger.events.rm_log.run import Run, SeenApp, remember
from capledger.events.rm_log.shapes import Shapes
from capledger.events.rm_log.totals import QUEUE_STATE, report_queue_state

shapes: Shapes = Shapes()
OUTCOMES: dict[str, Outcome] = {"FAILED": "failed", "KILLED": "killed"}
_PARENT_COUNT = r" - appId: {app} user: {skip} leaf-queue of parent: {word} #applications: {count}"
_LEAF_COUNTS = (
    r" #user-pending-applications: {count} #user-active-applications: {count}"
    r" #queue-pending-applications: {count} #queue-active-applications: {count}"
    r"(?: #queue-nonrunnable-applications: {count})?"
)


def after_any_move(read: Callable[..., None]) -> Callable[..., None]:
    """The leaves print an app's departure and arrival before the line that tells of its move."""

    @wraps(read)
    def read_in_order(run: Run, *fields: str) -> None:
        if run.moving:
            run.after_move.append((run.line, run.time, lambda: read(run, *fields)))
        else:
            read(run, *fields)

    return read_in_order


@shapes.reads("Application added" + _PARENT_COUNT)
def parent_gains_app(run: Run, app: AppId, name: str, count: str) -> None:
    if app != run.arriving:
        run.arriving, run.arriving_under, run.moving = app, name, run.apps.get(app)
        run.underway.clear()
        run.left_by_move.clear()
        run.in_hand, run.chain = None, []
    _report_parent_count(run, earlier.parent_named(run, name, None), count, +1)


@shapes.reads("Application removed" + _PARENT_COUNT)
def parent_loses_app(run: Run, app: AppId, name: str, count: str) -> None:
    seen = run.apps.get(app) if app == run.arriving else earlier.app_named(run, app)
    run.in_hand = None
    if seen and seen is not run.moving:
        finish(run, seen)
    queue = earlier.parent_named(run, name, seen.queue if seen else run.leaf)
    _report_parent_count(run, queue, count, -1 if app == run.arriving else 0)


def _report_parent_count(run: Run, queue: QueuePath | None, count: str, change: int) -> None:
    if queue == ROOT and run.scheduler == "capacity":
        step = change or -1
        run.expect("apps", as_expected=run.printed_apps in (None, int(count) - step))
        run.printed_apps = int(count)
    if queue:
        if change:
            run.get_underway(queue, NOTHING, 0, change)
        run.emit(QueueReported(queue, apps=int(count), underway=run.underway.get(queue)))


@shapes.reads(
    r"Accepted application {app} from user: {text}, in queue: ([^\s,]+)(?=\s|$)", begins_step=True
)
def accepted(run: Run, app: AppId, user: str, name: str) -> None:
    queue = earlier.leaf_named(run, name)
    if run.mid_run and queue is None:
        parent = run.queues.find(run.arriving_under, leaf=False) if run.arriving == app else ROOT
        short = name.rpartition(".")[2] if run.arriving == app else UNKNOWN
        queue = earlier.add_queue(run, f"{parent or ROOT}.{short}", leaf=True)
    if queue is None:  # Created for this app, under the parent that was first to count it.
        parent = run.queues.find(run.arriving_under, leaf=False) or run.arriving_under
        queue = f"{parent}.{name.rpartition('.')[2]}"
        if not run.queues.is_leaf.get(queue) and not (
            queue.startswith(f"{ROOT}.") and create_queue(run, queue)
        ):
            return
    submit(run, app, queue, user)


@shapes.reads(r"Application Submission: {attempt}, user: {text} queue: {name}: ")
def accepted_with_attempt(run: Run, attempt: str, user: str, name: str) -> None:
    """Before 2.3, after the leaf has printed whether it activates the attempt."""
    accepted(run, app := f"application_{attempt}", user, name)
    if seen := run.apps.get(app):
        start_attempt(run, seen)
        if run.activated_early == app:
            activated(run, app)


def submit(run: Run, app: AppId, queue: QueuePath, user: str) -> None:
    run.arriving = run.moving = None
    run.underway.clear()
    if app not in run.apps:
        run.apps[app] = SeenApp(app, queue, user)
        run.emit(AppSubmitted(app, queue, user))


def start_attempt(run: Run, app: SeenApp, *, held_back: bool = False) -> None:
    if app.attempt is None:
        app.attempt = "held_back" if held_back else "pending"
        run.emit(AttemptStarted(app.id, held_back))
        unbooked.book_counts(run, app, apps=+1, **{f"{app.attempt}_apps": +1})


@shapes.reads(r"Maximum runnable apps exceeded for queue {word}")
def parallel_limit_reached(run: Run, queue: QueuePath) -> None:
    if queue in run.queues.is_leaf:
        run.emit(ParallelLimitReported(queue))


@shapes.reads(r"Application attempt {attempt} is not runnable")
@after_any_move
def held_back(run: Run, attempt: str) -> None:
    if app := earlier.app_named(run, f"application_{attempt}"):
        _allow_for_assumed(run, app, held_back_apps=+1, apps=+1)
        start_attempt(run, app, held_back=True)


@shapes.reads(r"{attempt} is now runnable in " + QUEUE_STATE)
def admitted(run: Run, attempt: str, name: str, *state: str) -> None:
    app = earlier.app_named(run, f"application_{attempt}")
    report_queue_state(run, earlier.leaf_named(run, name, app), *state)
    if app:
        _allow_for_assumed(run, app, held_back_apps=-1)
        app.being_admitted = True
        if app.attempt == "held_back":
            app.attempt = "pending"
            run.emit(AttemptAdmitted(app.id))


def _allow_for_assumed(run: Run, app: SeenApp, **counts: int) -> None:
    """An attempt that we have taken to be active may be in any state."""
    if app.attempt_assumed:
        unbooked.change_counts(run, app, **counts)


@shapes.reads(r"Application {app} from user: {text} activated in queue: {word}", TOPIC)
@after_any_move
def activated(run: Run, app: AppId, user: str = UNKNOWN, name: str = UNKNOWN) -> None:
    run.activated_early = app
    if seen := earlier.app_named(run, app, user):
        earlier.leaf_named(run, name, seen)
        _allow_for_assumed(run, seen, active_apps=+1, pending_apps=-1, apps=+1)
        seen.attempt_assumed &= seen.being_admitted
        start_attempt(run, seen)
        if seen.attempt == "pending":
            seen.attempt = "active"
            run.emit(AppActivated(app))
            unbooked.book_counts(run, seen, active_apps=+1, pending_apps=-1)


@shapes.reads(r"Application added - appId: {app} user: {skip} leaf-queue: {word}" + _LEAF_COUNTS)
@after_any_move
def leaf_gains_attempt(run: Run, app: AppId, name: str, *counts: str) -> None:
    if seen := earlier.app_named(run, app):
        earlier.leaf_named(run, name, seen)
        _allow_for_assumed(run, seen, pending_apps=+1, apps=+1)
        start_attempt(run, seen)
        if seen.being_admitted:  # It still counts as held back, and so may others just let in.
            seen.being_admitted, counts = False, (*counts[:-1], "")
        _report_leaf_counts(run, name, seen.user, *counts)


@shapes.reads(r"Application removed - appId: {app} user: {text} queue: {word}" + _LEAF_COUNTS)
def leaf_loses_attempt(run: Run, app: AppId, user: str, name: str, *counts: str) -> None:
    if seen := earlier.app_named(run, app, user):
        earlier.leaf_named(run, name, seen)
        _allow_for_assumed(run, seen, active_apps=+1, pending_apps=-1, held_back_apps=-1)
        if app == run.arriving:
            run.moving = seen
            run.muted |= earlier.is_unplaced(seen.queue)
        else:
            finish_attempt(run, seen)
        after_any_move(_report_leaf_counts)(run, name, seen.user, *counts)


def _report_leaf_counts(run: Run, name: str, user: str, *counts: str) -> None:
    own_pending, own_active, pending, active, held = (int(n) if n else None for n in counts)
    if queue := run.queues.find(name, leaf=True):
        run.emit(
            QueueReported(queue, active_apps=active, pending_apps=pending, held_back_apps=held)
        )
        if user != UNKNOWN:
            run.emit(UserReported(queue, user, active_apps=own_active, pending_apps=own_pending))


@shapes.reads(r"Updating application {app} with final state: (\w+)")
def outcome_stored(run: Run, app: AppId, state: str) -> None:
    if seen := run.apps.get(app):
        seen.outcome = OUTCOMES.get(state, "completed")


def finish_attempt(run: Run, app: SeenApp) -> None:
    if run.opening and run.opening.app is app:
        announce(run)
    if app.attempt is not None:
        for held in list(app.reservations.values()):
            drop(run, held)
        run.emit(AttemptFinished(app.id))
        unbooked.book_counts(run, app, apps=-1, **{f"{app.attempt}_apps": -1})
        app.attempt, app.attempt_assumed, app.asks = None, False, {}
        asks.tell(run, app, told=True)


def finish(run: Run, app: SeenApp) -> None:
    """By now the RM has printed the end of each container, so one that remains was missed."""
    _allow_for_assumed(run, app, active_apps=+1, apps=+1 if app.attempt else 0)
    finish_attempt(run, app)
    run.emit(AppReported(app.id, containers=0))
    for held in app.containers.values():
        del run.containers[held.id]
        if held.node:
            del run.nodes[held.node].containers[held.id]
    del run.apps[app.id]
    remember(run.ended, app.id)
    run.leaf = app.queue
    run.emit(AppFinished(app.id, app.outcome))
    unbooked.book_counts(run, app, apps=-1)
    policy_may_act(run, app.queue)


@shapes.reads(
    r"blacklist are updated in Scheduler\.[\t ]*blacklistAdditions: \[([^\]\n]*)\],"
    r" blacklistRemovals: \[([^\]\n]*)\]"
)
def blacklisted(run: Run, added: str, removed: str) -> None:
    hosts = [tuple(listed.replace(",", " ").split()) for listed in (added, removed)]
    run.emit(BlacklistChanged(None, hosts[0], hosts[1]))
