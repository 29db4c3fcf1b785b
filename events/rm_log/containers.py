"""Lines that allocate and end containers.

A container "opens" at its first line. It becomes an event once its size and partition are known,
from its own lines or, failing those, from the rise in its parent queue's `used`.
"""

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    ClusterReported,
    ContainerAllocated,
    ContainerCompleted,
    ContainerId,
    ContainerReserved,
    ContainerVacated,
    EndReason,
    NodeId,
    Resource,
    Underway,
)
from capledger.events.rm_log import resizes
from capledger.events.rm_log.nodes import finish_relabelling
from capledger.events.rm_log.run import Held, Run
from capledger.events.rm_log.shapes import Shapes, app_of, resource
from capledger.events.rm_log.totals import (
    QUEUE_STATE,
    report_node,
    report_parent,
    report_queue_state,
)

shapes = Shapes()
FULFILMENT = "fulfilment"
_REASONS: dict[str, EndReason] = {
    "COMPLETED": "finished",
    "RELEASED": "released",
    "KILLED": "killed",
    "EXPIRED": "expired",
}
_AUDIT = r"USER=[^O]*+{skip}OPERATION=AM %s Container[^C]++{skip}CONTAINERID={container}"


@shapes.reads(r"assignedContainer queue={word} [^<\n]*+{size} cluster={size}")
def parent_total_after_assignment(run: Run, name: str, used: str, cluster: str) -> None:
    queue = run.queues.find(name, leaf=False, near=run.leaf)
    if queue is None:
        return
    if opening := run.opening:
        announce(run, rise=run.rise_in_used(queue, resource(used)))
    report_parent(run, queue, used, cluster, check=opening is None)


@shapes.reads(
    r"{container} Container Transitioned from NEW to (ALLOCATED|RUNNING|RESERVED)", FULFILMENT
)
def opened(run: Run, container: ContainerId, state: str) -> None:
    """A container that is RUNNING at once has been recovered after a restart."""
    if run.opening:
        announce(run)
    app = run.apps.get(app_of(container))
    fulfilled = run.waiting_for == FULFILMENT and state == "ALLOCATED"
    if run.waiting_for:
        run.stop_waiting(*([container] if fulfilled else []))
    if app and container not in run.containers:
        run.leaf, run.retrying = app.queue, None
        run.opening = run.opening or Held(container, app, reserved=state == "RESERVED")


@shapes.reads(
    r"Assigned container {container} of capacity {size} on host ([^,\n]++), which has {count}"
    r" containers, {size} used and {size} available"
)
def assigned(
    run: Run, container: ContainerId, size: str, node: NodeId, count: str, used: str, free: str
) -> None:
    opening = run.opening
    if opening and opening.id == container:
        opening.size = resource(size)
        opening.node = node if node in run.nodes else None
        announce(run)
    elif resizes.is_shrinking(run, container, resource(size)):
        count = str(int(count) - 1)
    elif container not in run.containers:
        run.has_opportunistic = True
    report_node(run, node, count, free, used)


@shapes.reads(
    r"assignedContainer application attempt={attempt} container=([nc][^ ]*+) [^<\n]*+{size}"
    r" type=\w+(?: requestedPartition=([\w-]*))?"
)
def proposed(run: Run, attempt: str, container: str, cluster: str, asked: str | None) -> None:
    """2.8 prints this after the allocation, later releases before."""
    app = run.apps.get(f"application_{attempt}")
    if app and container not in run.containers:
        app.asked_partition, run.leaf = asked, app.queue
    elif app and asked not in (None, run.containers[container].partition):
        run.amend(ContainerAllocated, container, asked_partition=asked)
    run.emit(ClusterReported(resource(cluster)))


@shapes.reads(
    r"{container} Container Transitioned from (\w++) to (COMPLETED|RELEASED|KILLED|EXPIRED)"
)
def ended(run: Run, container: ContainerId, before: str, after: str) -> None:
    if run.opening and run.opening.id == container:
        announce(run)
    if held := run.containers.get(container):
        complete(run, held, _REASONS[after], lingers=before == "RUNNING" and after != "COMPLETED")


@shapes.reads(_AUDIT % "Released" + r"(?:\s+RESOURCE={size})?")
def release_audited(run: Run, container: ContainerId, size: str | None = None) -> None:
    resized = (
        resizes.swapped_with(run, container, resource(size)) if size and run.resizing else None
    )
    if held := run.containers.get(container):  # Only if it had no line for its transition.
        complete(run, held, "finished", lingers=False)
    if resized:
        resizes.resize(run, resized)


@shapes.reads(
    _AUDIT % "Allocated" + r"(?:\s+RESOURCE={size}(?:\s+QUEUENAME=\S+\s+NODELABEL=(\S+))?)?"
)
def allocation_audited(
    run: Run, container: ContainerId, size: str | None, label: str | None
) -> None:
    if container in run.containers:
        return
    if not (run.opening and run.opening.id == container):
        opened(run, container, "ALLOCATED")
    if size and (opening := run.opening):
        opening.size = resource(size)
        if label in run.partitions:
            opening.partition = label
        if opening.partition is not None or opening.was_reserved or not run.labelled_nodes:
            announce(run)


@shapes.reads(
    r"Released container {container} of capacity {size} on host ([^,\n]++), which currently has"
    r" {count} containers, {size} used and {size} available"
)
def node_released(
    run: Run, container: ContainerId, _size: str, node: NodeId, count: str, used: str, free: str
) -> None:
    release_audited(run, container)
    vacated(run, container)
    report_node(run, node, count, free, used, container)


@shapes.reads(r"Container {container} (?:of {skip})?completed with event FINISHED")
def vacated(run: Run, container: ContainerId) -> None:
    """A node has reported the exit of a container that the RM had ended already."""
    node = run.lingering.pop(container, None)
    if node is not None:
        del run.nodes[node].lingering[container]
        run.emit(ContainerVacated(node, container))


@shapes.reads(
    r"assignedContainer application attempt=\S+ container=Container: \[ContainerId: {container}"
    r"{skip} queue=" + QUEUE_STATE + r" clusterResource={size}"
)
def leaf_total_before_assignment(run: Run, container: ContainerId, name: str, *state: str) -> None:
    """2.6 and 2.7 print the leaf as it was before the container that they have just announced."""
    behind = None
    if (held := run.containers.get(container)) and not held.was_reserved:
        counted = held.size if held.partition == DEFAULT_PARTITION else None
        behind = Underway(-(counted or NOTHING), containers=-1)
    used, apps, containers, cluster = state
    queue = run.queues.find(name, leaf=True)
    report_queue_state(run, queue, used, apps, containers, cluster, underway=behind)


def announce(run: Run, rise: Resource | None = None) -> None:
    """Turns the opening container into an event, with whatever is known of it by now."""
    held, run.opening = run.opening, None
    assert held is not None
    app, node = held.app, run.nodes.get(held.node or "")
    if app.attempt is not None and held.id not in app.reservations:
        _place(run, held, rise)
        if held.reserved:
            if node and node.reservation:
                held.node = node = None
            elif node:
                node.reservation = held
            if not app.reservations:
                app.ever_reserved.clear()
            app.ever_reserved.add(held.id)
            app.reservations[held.id] = held
            run.emit(ContainerReserved(app.id, held.id, held.node, held.size, _told(held)))
        else:
            if node:
                node.containers[held.id] = held
            run.containers[held.id] = app.containers[held.id] = held
            asked = app.asked_partition if app.asked_partition != held.partition else None
            run.emit(ContainerAllocated(app.id, held.id, held.node, held.size, _told(held), asked))
        run.changes_used(held, +1)
    if run.postponed and not run.moving:
        run.catch_up()


def _place(run: Run, held: Held, rise: Resource | None) -> None:
    rose = rise is not None and rise.memory > 0 and min(rise.amounts().values()) >= 0
    if held.node:
        held.partition = run.nodes[held.node].partition
    elif held.partition is None and (rose or not run.labelled_nodes):
        held.partition = DEFAULT_PARTITION
    elif held.partition is None and len(run.labelled_nodes) == 1:
        (held.partition,) = run.labelled_nodes
    if held.size is None and rose:
        held.size = rise
    elif held.size is not None and min(held.size.amounts().values()) < 0:
        held.size = None


def _told(held: Held) -> str | None:
    """An event that names the node need not name its partition."""
    return DEFAULT_PARTITION if held.node else held.partition


def complete(run: Run, held: Held, reason: EndReason, *, lingers: bool) -> None:
    app, node = held.app, run.nodes.get(held.node or "")
    del run.containers[held.id], app.containers[held.id]
    run.leaf = app.queue
    run.changes_used(held, -1)
    run.emit(ContainerCompleted(app.id, held.id, reason, lingers and node is not None))
    if node and held.node:
        del node.containers[held.id]
        if lingers:
            node.lingering[held.id] = held
            run.lingering[held.id] = held.node
        if node.next_partition is not None and not (node.containers or node.reservation):
            finish_relabelling(run, held.node)
