"""Lines that move an app. The RM moves it a container at a time, and prints totals in between."""

from msgspec.structs import replace

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    UNKNOWN,
    AppId,
    AppMoved,
    ContainerId,
    NodeId,
    QueuePath,
    QueueReported,
    lineage,
)
from capledger.events.rm_log import earlier, unbooked
from capledger.events.rm_log.queues import policy_may_act
from capledger.events.rm_log.reservations import identify
from capledger.events.rm_log.run import Held, Run, SeenApp
from capledger.events.rm_log.shapes import Shapes, resource
from capledger.events.rm_log.totals import QUEUE_STATE, report_parent, report_queue_state

shapes: Shapes = Shapes()


@shapes.reads(
    r"movedContainer container=Container: \[ContainerId: {container}{skip}NodeId: ([^,\n]+),"
    r"{skip} resource={size} queueMove(In|Out)="
    + QUEUE_STATE
    + r"{skip} used={size} cluster={size}"
)
def container_moved(
    run: Run, container: ContainerId, node: NodeId, size: str, way: str, name: str, *state: str
) -> None:
    if run.mid_run and run.arriving and not run.moving:
        run.moving = earlier.app_named(run, run.arriving)
    leaf = run.leaf = earlier.leaf_named(run, name, run.moving if way == "Out" else None)
    if leaf is None and run.mid_run and way == "In":
        leaf = run.leaf = _target(run, name)
    if leaf is None or run.moving is None:
        run.muted = run.mid_run
        return
    if container not in run.containers:
        identify(run, run.moving, node, resource(size), container)
    sign = +1 if way == "In" else -1
    partition = run.nodes[node].partition if node in run.nodes else earlier.label_of(run, node)
    held = run.containers.get(container) or run.moving.reservations.get(container)
    if held is None and run.mid_run:
        unseen = Held(container, run.moving, node, resource(size), partition)
        unbooked.change_holding(run, leaf, unseen, sign)
    else:
        if held and run.mid_run:
            partition = held.partition or "" if held.partition is not None else UNKNOWN
            if held.partition == UNKNOWN:
                unbooked.change_used(run, leaf, held, sign)
                run.moved_unlabelled.add(container)
        counted = resource(size) * sign if partition == DEFAULT_PARTITION else NOTHING
        for queue in lineage(leaf):
            run.get_underway(queue, counted, sign, 0)
    run.catch_up()
    used, apps, containers, used_again, cluster = state
    report_queue_state(run, leaf, used, apps, containers, cluster)
    # The line has `used` twice. The last of these is what the move leaves behind, right or wrong.
    if (superseded := run.left_by_move.get(leaf)) and not run.mid_run:
        run.events.append(superseded)
    run.left_by_move[leaf] = QueueReported(
        leaf, resource(used_again), underway=run.underway.get(leaf), line=run.line, time=run.time
    )


def _target(run: Run, name: str) -> QueuePath | None:
    """It is under the parent that was first to count the app."""
    parent = run.queues.find(run.arriving_under, leaf=False)
    return parent and earlier.add_queue(run, f"{parent}.{name.rpartition('.')[2]}", leaf=True)


@shapes.reads(r"movedContainer queueMove(?:In|Out)={word} [^<\n]*+{size} cluster={size}")
def parent_total_in_move(run: Run, name: str, used: str, cluster: str) -> None:
    if queue := run.queues.find(name, leaf=False, near=run.leaf):
        report_parent(run, queue, used, cluster, check=True)


@shapes.reads(r"App: {app} successfully moved from \S+ to: {word}")
def moved(run: Run, app: AppId, name: str) -> None:
    seen, queue = run.apps.get(app), earlier.leaf_named(run, name)
    if run.mid_run and queue is None:
        queue = _target(run, name)
    run.arriving = run.moving = None
    run.underway.clear()
    if seen and queue:
        source, seen.queue = seen.queue, queue
        if seen.attempt == "active":
            seen.attempt = "pending"
        run.emit(AppMoved(app, queue))
        if run.mid_run:
            _move_unbooked(run, seen, source)
        if not run.muted:
            run.events += [replace(total, underway=None) for total in run.left_by_move.values()]
        policy_may_act(run, source)
    if run.muted or (run.mid_run and not (seen and queue)):
        unbooked.lose_queues(run, counts=True)
    run.muted = False
    run.left_by_move.clear()
    run.postponed, run.after_move = run.after_move, []
    run.catch_up()


def _move_unbooked(run: Run, app: SeenApp, source: QueuePath) -> None:
    """Older releases print no line for a reservation."""
    for held in app.reservations.values():
        if held.partition == UNKNOWN and held.id not in run.moved_unlabelled:
            unbooked.change_used(run, source, held, -1)
            unbooked.change_used(run, app.queue, held, +1)
    run.moved_unlabelled.clear()
    run.printed_used.clear()
    run.muted |= earlier.is_unplaced(source) or app.user == UNKNOWN
    if app.attempt_assumed:
        unbooked.change_counts(run, app, pending_apps=-1, held_back_apps=+1)
        app.attempt_assumed = False
