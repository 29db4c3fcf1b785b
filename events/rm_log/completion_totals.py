"""Lines that only print totals, most of them from 2.6 to 2.8."""

from capledger.events import QueueReported, UserReported
from capledger.events.rm_log import earlier
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes, resource
from capledger.events.rm_log.totals import (
    NODE_STATE,
    QUEUE_STATE,
    report_node_state,
    report_parent,
    report_queue_state,
)

shapes: Shapes = Shapes()


@shapes.reads(r"Re-sorting \w+ queue: {word} stats: (?=[^ ]+ (capacity=)|)" + QUEUE_STATE)
def resorted(run: Run, path: str, is_leaf: str, _name: str, *state: str) -> None:
    if run.mid_run and is_leaf:
        earlier.leaf_named(
            run, path, run.in_hand if run.in_hand and run.in_hand.id in run.apps else None
        )
    if path not in run.queues.is_leaf:
        return
    if run.opening:
        run.postpone(lambda: report_queue_state(run, path, *state))
    else:
        report_queue_state(run, path, *state)


@shapes.reads(r"completedContainer queue={word} [^<\n]*+{size} cluster={size}")
def parent_after_completion(run: Run, name: str, used: str, cluster: str) -> None:
    if queue := earlier.parent_named(run, name, run.leaf):
        report_parent(run, queue, used, cluster, check=True)


@shapes.reads(r"completedContainer container={skip} queue=" + QUEUE_STATE + r" cluster={size}")
def leaf_after_completion(run: Run, name: str, *state: str) -> None:
    report_queue_state(run, run.queues.find(name, leaf=True), *state)


@shapes.reads(
    r"(?:Application(?: attempt)?|Unknown application) \S+ \w+ container \S+ on node: " + NODE_STATE
)
def node_after_completion(run: Run, node: str, *state: str) -> None:
    if run.scheduler == "capacity":  # The Fair Scheduler may print it before the node has let go.
        report_node_state(run, node, *state)


@shapes.reads(
    r"{name} used={size} numContainers={count} user={text} user-resources={size}", at_debug=False
)
def user_after_release(run: Run, name: str, used: str, count: str, user: str, own: str) -> None:
    def report() -> None:
        if queue := run.queues.find(name, leaf=True):
            underway = run.underway.get(queue)
            run.emit(QueueReported(queue, resource(used), None, int(count), underway=underway))
            run.emit(UserReported(queue, user, resource(own), underway=underway))

    if run.moving or (run.mid_run and run.arriving):  # The next line says which container has left.
        run.postpone(report)
    else:
        report()
