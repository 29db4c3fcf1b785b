"""Lines that end containers, and free their room on the nodes."""

from capledger.events import (
    ContainerCompleted,
    ContainerId,
    ContainerVacated,
    EndReason,
    NodeId,
)
from capledger.events.rm_log import earlier, resizes, unbooked
from capledger.events.rm_log.allocations import AUDIT, announce
from capledger.events.rm_log.nodes import finish_relabelling
from capledger.events.rm_log.run import Ending, Held, Run, remember
from capledger.events.rm_log.shapes import Shapes, app_of, resource
from capledger.events.rm_log.totals import (
    report_node,
)

shapes: Shapes = Shapes()
_REASONS: dict[str, EndReason] = {
    "COMPLETED": "finished",
    "RELEASED": "released",
    "KILLED": "killed",
    "EXPIRED": "expired",
}


@shapes.reads(
    r"{container} Container Transitioned from (\w++) to (COMPLETED|RELEASED|KILLED|EXPIRED)",
    begins_step=True,
)
def ended(run: Run, container: ContainerId, before: str, after: str) -> None:
    if run.opening and (run.opening.id == container or (run.mid_run and run.opening.node)):
        announce(run)
    lingers = before == "RUNNING" and after != "COMPLETED"
    if held := run.containers.get(container):
        complete(run, held, _REASONS[after], lingers=lingers)
    elif before not in ("NEW", "RESERVED") and not run.has_opportunistic:
        app = run.apps.get(app_of(container))
        if run.mid_run and (app is None or app.earlier):
            unbooked.begin_ending(run, container, lingers=lingers, released=after == "RELEASED")
        elif app_of(container) not in run.ended:
            run.surprise(container)


@shapes.reads(AUDIT % "Released", unbooked.TOPIC)
def release_audited(
    run: Run, user: str, container: ContainerId, size: str, leaf: str, label: str
) -> None:
    if ending := _ending(run, container):
        ending.user, ending.leaf, ending.label = user, leaf, label if leaf else None
        ending.size = resource(size) if size else None
    if leaf and (app := run.apps.get(app_of(container))) and earlier.is_unplaced(app.queue):
        earlier.leaf_named(run, leaf, app)
    resized = (
        resizes.swapped_with(run, container, resource(size)) if size and run.resizing else None
    )
    _end_if_live(run, container)
    if resized:
        resizes.resize(run, resized)
    elif run.resizing_earlier and app_of(container) in run.resizing_earlier:
        unbooked.lose_queues(run, counts=True)
        unbooked.lose_node(run)


def _ending(run: Run, container: ContainerId) -> Ending | None:
    if run.ending and run.ending.container != container:
        run.stop_waiting()
    return run.ending


def _end_if_live(run: Run, container: ContainerId) -> None:
    """Only if it had no line for its transition."""
    if held := run.containers.get(container):
        complete(run, held, "finished", lingers=False)


@shapes.reads(
    r"Released container {container} of capacity {size} on host ([^,\n]++), which currently has"
    r" {count} containers, {size} used and {size} available",
    unbooked.TOPIC,
)
def node_released(
    run: Run, container: ContainerId, size: str, node: NodeId, count: str, used: str, free: str
) -> None:
    if ending := _ending(run, container):
        earlier.add_node(run, node, resource(used) + resource(free))
        ending.size, ending.node = resource(size), node
        run.stop_waiting()
    elif run.mid_run and not (container in run.lingering or container in run.just_ended):
        run.lingering_earlier.pop(container, None)
        unbooked.leave_node(run, node, resource(size))
    _end_if_live(run, container)
    _vacate(run, container)
    report_node(run, node, count, free, used, container)


@shapes.reads(r"Container {container} (?:of {skip})?completed with event FINISHED")
def vacated(run: Run, container: ContainerId) -> None:
    """A node has reported the exit of a container that the RM had ended already."""
    if run.mid_run and container not in run.lingering and container not in run.just_ended:
        app = run.apps.get(app_of(container))
        if container in run.lingering_earlier or app is None or app.earlier:
            unbooked.begin_vacating(run, container)
    _vacate(run, container)


def _vacate(run: Run, container: ContainerId) -> None:
    node = run.lingering.pop(container, None)
    if node is not None:
        del run.nodes[node].lingering[container]
        if run.mid_run:
            remember(run.just_ended, container)
        run.emit(ContainerVacated(node, container))


def complete(run: Run, held: Held, reason: EndReason, *, lingers: bool) -> None:
    app, node = held.app, run.nodes.get(held.node or "")
    del run.containers[held.id], app.containers[held.id]
    run.in_hand, run.leaf = app, app.queue
    run.emit(ContainerCompleted(app.id, held.id, reason, lingers and node is not None))
    unbooked.book(run, held, -1)
    if run.mid_run and not lingers:
        remember(run.just_ended, held.id)
    if node and held.node:
        del node.containers[held.id]
        if lingers:
            node.lingering[held.id] = held
            run.lingering[held.id] = held.node
        if node.next_partition is not None and not (node.containers or node.reservation):
            finish_relabelling(run, held.node)
