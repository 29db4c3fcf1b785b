"""Lines that allocate containers.

A container "opens" at its first line. It becomes an event once its size and partition are known,
from its own lines or, failing those, from the rise in its parent queue's `used`.
"""

from typing import Final

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    ROOT,
    UNKNOWN,
    ClusterReported,
    ContainerAllocated,
    ContainerId,
    ContainerReserved,
    NodeId,
    Resource,
    Underway,
)
from capledger.events.rm_log import asks, earlier, resizes, unbooked
from capledger.events.rm_log.run import Held, Run, SeenApp
from capledger.events.rm_log.shapes import Shapes, app_of, label_in, resource
from capledger.events.rm_log.totals import (
    QUEUE_STATE,
    report_node,
    report_parent,
    report_queue_state,
)

shapes: Shapes = Shapes()
FULFILMENT: Final = "fulfilment"
AUDIT = (
    r"USER=([^\t \n]*+)[^O\n]*+{skip}OPERATION=AM %s Container[^C\n]++{skip}CONTAINERID={container}"
    r"(?:[\t ]++RESOURCE={size}(?:[\t ]++QUEUENAME=(\S++)(?:[\t ]++NODELABEL=(\S++))?)?)?"
)


@shapes.reads(r"assignedContainer queue={word} [^<\n]*+{size} cluster={size}")
def parent_total_after_assignment(run: Run, name: str, used: str, cluster: str) -> None:
    opening = run.opening
    if opening:
        known = run.queues.find(name, leaf=False, near=run.leaf)
        announce(run, rise=run.rise_in_used(known, resource(used)) if known else None)
    if queue := earlier.parent_named(run, name, run.leaf):
        report_parent(run, queue, used, cluster, check=opening is None)


@shapes.reads(
    r"{container} Container Transitioned from NEW to (ALLOCATED|RUNNING|RESERVED)",
    FULFILMENT,
    begins_step=True,
)
def opened(run: Run, container: ContainerId, state: str) -> None:
    """A container that is RUNNING at once has been recovered after a restart."""
    if run.opening:
        announce(run)
    app = run.apps.get(app_of(container))
    if app is None and app_of(container) not in run.ended:
        if not run.mid_run:
            run.surprise(app_of(container))
        elif state == "RESERVED":
            app = earlier.app_named(run, app_of(container))
        else:  # The audit line will name its user.
            app = SeenApp(app_of(container), f"{ROOT}.{UNKNOWN}", UNKNOWN)
    fulfilled = run.waiting_for == FULFILMENT and state == "ALLOCATED"
    if run.waiting_for:
        run.stop_waiting(*([container] if fulfilled else []))
    if app and container not in run.containers:
        run.in_hand, run.leaf, run.retrying = app, app.queue, None
        run.opening = run.opening or Held(container, app, reserved=state == "RESERVED")


@shapes.reads(
    r"Assigned container {container} of capacity {size} on host ([^,\n]++),"
    r" which (?:currently )?has {count}"
    r" containers, {size} used and {size} available"
)
def assigned(
    run: Run, container: ContainerId, size: str, node: NodeId, count: str, used: str, free: str
) -> None:
    opening = run.opening
    if run.mid_run:
        earlier.add_node(run, node, resource(used) + resource(free))
    if opening and opening.id == container:
        opening.size = resource(size)
        opening.node = node if node in run.nodes else None
        if run.mid_run and _awaits_audit_line(run, opening):
            run.postpone(lambda: report_node(run, node, count, free, used))
            return
        announce(run)
    elif resizes.is_shrinking(run, container, resource(size)):
        count = str(int(count) - 1)
    elif container not in run.containers:
        run.has_opportunistic = True
    report_node(run, node, count, free, used)


def _awaits_audit_line(run: Run, held: Held) -> bool:
    """It may name the user, the leaf and the label."""
    unlabelled = held.node is not None and run.nodes[held.node].partition == UNKNOWN
    unplaced = held.app.id not in run.apps or earlier.is_unplaced(held.app.queue)
    return (unlabelled or unplaced) and not held.audited


@shapes.reads(
    r"assignedContainer application attempt={attempt} container=([nc][^ \n]*+) [^<\n]*+{size}"
    r" type=\w+(?: requestedPartition{label})?"
)
def proposed(run: Run, attempt: str, container: str, cluster: str, label: str) -> None:
    """2.8 prints this after the allocation, later releases before."""
    app, asked = run.apps.get(f"application_{attempt}"), label_in(label)
    if run.mid_run and asked:
        earlier.add_partition(run, asked)
    if run.opening and run.opening.id == container:
        run.opening.app.asked_partition = asked
    elif app and container not in run.containers:
        app.asked_partition, run.leaf = asked, app.queue
    elif app and asked not in (None, run.containers[container].partition):
        run.amend(ContainerAllocated, container, asked_partition=asked)
    run.emit(ClusterReported(resource(cluster)))


@shapes.reads(AUDIT % "Allocated")
def allocation_audited(
    run: Run, user: str, container: ContainerId, size: str, leaf: str, label: str
) -> None:
    if container in run.containers:
        return
    if not (run.opening and run.opening.id == container):
        opened(run, container, "ALLOCATED")
    if (opening := run.opening) is None:
        return
    if run.mid_run:
        _meet_app(run, opening, user)
        opening.audited = True
        if leaf:
            earlier.learn_label(run, opening.node, label)
            opening.partition = label
    if leaf and earlier.is_unplaced(opening.app.queue):
        earlier.leaf_named(run, leaf, opening.app)
    if size:
        opening.size = resource(size)
        if label in run.partitions:
            opening.partition = label
        placed = opening.partition is not None or opening.node or opening.was_reserved
        if placed or not run.may_have_labels:
            announce(run)


def _meet_app(run: Run, held: Held, user: str = UNKNOWN) -> None:
    if held.app.id not in run.apps and (app := earlier.app_named(run, held.app.id, user)):
        app.asked_partition = held.app.asked_partition
        run.in_hand = held.app = app


@shapes.reads(
    r"assignedContainer application attempt=\S+ container=Container: \[ContainerId: {container}"
    r"{skip} queue=" + QUEUE_STATE + r" clusterResource={size}"
)
def leaf_total_before_assignment(run: Run, container: ContainerId, name: str, *state: str) -> None:
    """2.6 and 2.7 print the leaf as it was before the container that they have just announced."""
    if run.opening and run.opening.id == container:
        announce(run)
    behind = counted = None
    if (held := run.containers.get(container)) and not held.was_reserved:
        counted = held.size if held.partition == DEFAULT_PARTITION else None
        behind = Underway(-(counted or NOTHING), containers=-1)
    used, apps, containers, cluster = state
    queue = earlier.leaf_named(run, name, held.app if held else None)
    if run.mid_run and not (held and counted and not held.was_reserved):
        return  # It cannot be told what the total is behind by.
    report_queue_state(run, queue, used, apps, containers, cluster, underway=behind)


def announce(run: Run, rise: Resource | None = None) -> None:
    """Turns the opening container into an event, with whatever is known of it by now."""
    held, run.opening = run.opening, None
    assert held is not None
    if run.mid_run:
        _meet_app(run, held)
    app = held.app
    if app.attempt is not None and held.id not in app.reservations:
        _place(run, held, rise)
        if not held.reserved:
            _allocate(run, held)
        elif run.mid_run and held.size is None and held.partition == UNKNOWN:
            unbooked.forget_reservations(run, app)
            unbooked.change_holding(run, app.queue, held, +1)
        else:
            _reserve(run, held)
    if run.postponed and not run.moving:
        run.catch_up()


def _allocate(run: Run, held: Held) -> None:
    app = held.app
    if held.node:
        run.nodes[held.node].containers[held.id] = held
    run.containers[held.id] = app.containers[held.id] = held
    asked = app.asked_partition if app.asked_partition != held.partition else None
    priority = None if run.asks_untold is None else asks.answered_by(run, held)
    run.emit(
        ContainerAllocated(app.id, held.id, held.node, held.size, _told(held), asked, priority)
    )
    unbooked.book(run, held, +1)


def _reserve(run: Run, held: Held) -> None:
    app, node = held.app, run.nodes.get(held.node or "")
    if node and node.reservation:
        held.node = None
    elif node:
        node.reservation = held
    if not app.reservations:
        app.ever_reserved.clear()
    app.ever_reserved.add(held.id)
    app.reservations[held.id] = held
    run.emit(ContainerReserved(app.id, held.id, held.node, held.size, _told(held)))
    unbooked.book(run, held, +1)


def _place(run: Run, held: Held, rise: Resource | None) -> None:
    rose = rise is not None and rise.memory > 0 and not rise.is_negative
    if held.node:
        held.partition = run.nodes[held.node].partition
    elif held.partition is None and (rose or not run.may_have_labels):
        held.partition = DEFAULT_PARTITION
    elif held.partition is None and run.mid_run:
        held.partition = UNKNOWN if rise is None else None
    elif held.partition is None and len(run.labelled_nodes) == 1:
        (held.partition,) = run.labelled_nodes
    if held.size is None and rose:
        held.size = rise
    elif held.size is not None and held.size.is_negative:
        held.size = None


def _told(held: Held) -> str | None:
    """An event that names the node need not name its partition."""
    return DEFAULT_PARTITION if held.node else held.partition
