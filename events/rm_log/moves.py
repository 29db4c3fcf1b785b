"""Lines that move an app. The RM moves it a container at a time, and prints totals in between."""

from msgspec.structs import replace

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    AppId,
    AppMoved,
    ContainerId,
    NodeId,
    QueueReported,
    lineage,
)
from capledger.events.rm_log.queues import policy_may_act
from capledger.events.rm_log.reservations import identify
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes, resource
from capledger.events.rm_log.totals import QUEUE_STATE, report_parent, report_queue_state

shapes = Shapes()


@shapes.reads(
    r"movedContainer container=Container: \[ContainerId: {container}{skip}NodeId: ([^,\n]+),"
    r"{skip} resource={size} queueMove(In|Out)="
    + QUEUE_STATE
    + r"{skip} used={size} cluster={size}"
)
def container_moved(
    run: Run, container: ContainerId, node: NodeId, size: str, way: str, name: str, *state: str
) -> None:
    leaf = run.leaf = run.queues.find(name, leaf=True)
    if leaf is None or run.moving is None:
        return
    if container not in run.containers:
        identify(run, run.moving, node, resource(size), container)
    sign = +1 if way == "In" else -1
    counted = node not in run.nodes or run.nodes[node].partition == DEFAULT_PARTITION
    for queue in lineage(leaf):
        run.get_underway(queue, resource(size) * sign if counted else NOTHING, sign, 0)
    run.catch_up()
    used, apps, containers, used_again, cluster = state
    report_queue_state(run, leaf, used, apps, containers, cluster)
    # The line has `used` twice. The last of these is what the move leaves behind, right or wrong.
    if superseded := run.left_by_move.get(leaf):
        run.events.append(superseded)
    run.left_by_move[leaf] = QueueReported(
        leaf, resource(used_again), underway=run.underway[leaf], line=run.line, time=run.time
    )


@shapes.reads(r"movedContainer queueMove(?:In|Out)={word} [^<\n]*+{size} cluster={size}")
def parent_total_in_move(run: Run, name: str, used: str, cluster: str) -> None:
    if queue := run.queues.find(name, leaf=False, near=run.leaf):
        report_parent(run, queue, used, cluster, check=True)


@shapes.reads(r"App: {app} successfully moved from \S+ to: {word}")
def moved(run: Run, app: AppId, name: str) -> None:
    seen, queue = run.apps.get(app), run.queues.find(name, leaf=True)
    run.arriving = run.moving = None
    run.underway.clear()
    if seen and queue:
        source, seen.queue = seen.queue, queue
        if seen.attempt == "active":
            seen.attempt = "pending"
        run.emit(AppMoved(app, queue))
        run.events += [replace(total, underway=None) for total in run.left_by_move.values()]
        policy_may_act(run, source)
    run.left_by_move.clear()
    run.postponed, run.after_move = run.after_move, []
    run.catch_up()
