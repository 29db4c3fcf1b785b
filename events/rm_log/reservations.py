"""Lines that make and end reservations. Few of them say which reservation they mean."""

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    UNKNOWN,
    AppId,
    AppReported,
    ClusterReported,
    ContainerId,
    ContainerUnreserved,
    NodeId,
    Partition,
    QueueReported,
    ReservationIdentified,
    Resource,
)
from capledger.events.rm_log import earlier, unbooked
from capledger.events.rm_log.allocations import FULFILMENT, announce
from capledger.events.rm_log.completions import vacated
from capledger.events.rm_log.nodes import finish_relabelling
from capledger.events.rm_log.run import Held, Run, SeenApp
from capledger.events.rm_log.shapes import Shapes, label_in, resource
from capledger.events.rm_log.totals import (
    NODE_STATE,
    QUEUE_STATE,
    meet_node,
    report_node_state,
    report_queue_state,
)

shapes: Shapes = Shapes()


@shapes.reads(
    r"Reserved container[= ]{container},? on node[= ]" + NODE_STATE + r"(?: with resource={size})?"
)
def reserved_on_node(run: Run, container: ContainerId, node: NodeId, *told: str) -> None:
    """2.9 to 3.1, and the Fair Scheduler, which gives no size."""
    *state, size = told
    meet_node(run, node, *state)
    if (opening := run.opening) and opening.id == container:
        opening.node = node if node in run.nodes else None
        opening.size = resource(size) if size else opening.size
        if size or run.scheduler == "fair":  # At DEBUG, a line with the size follows.
            announce(run)
    report_node_state(run, node, *state)


@shapes.reads(
    r"Reserved container +application={app} resource={size}"
    r"(?: queue=" + QUEUE_STATE + r"{skip} used={size})?{skip} cluster={size}"
)
def reserved_by_size(run: Run, app: AppId, size: str, name: str, *state: str) -> None:
    """2.6 to 2.8, on reserving and on each renewal. The leaf is printed as it was before."""
    used, apps, containers, used_again, cluster = state
    if leaf := name and earlier.leaf_named(run, name, run.apps.get(app)):
        report_queue_state(run, leaf, used, apps, containers, cluster)
        run.emit(QueueReported(leaf, resource(used_again)))
    else:
        run.emit(ClusterReported(resource(cluster)))
    if (opening := run.opening) and opening.reserved and opening.app.id == app:
        opening.size = resource(size)
        if not run.may_have_labels:
            announce(run)
    elif run.retrying and run.retrying[0].id == app:
        identify(run, *run.retrying, resource(size))


@shapes.reads(r"Trying to fulfill reservation for application {app} on node: {word}")
def retried(run: Run, app: AppId, node: NodeId) -> None:
    if seen := run.apps.get(app):
        run.retrying = seen, node
        identify(run, seen, node, None)


def identify(
    run: Run, app: SeenApp, node: NodeId, size: Resource | None, container: str | None = None
) -> None:
    """Learns where one of the app's reservations is, if only one of them can be meant."""
    seen = run.nodes.get(node)
    if seen is None:
        return
    candidates = _candidates(app, node, seen.partition, size)
    candidates = [held for held in candidates if held.id == container] or candidates
    if app.reserves_unseen:
        candidates = [held for held in candidates if container == held.id or node == held.node]
    if not candidates or (len(candidates) > 1 and container is None):
        return
    held = candidates[0]
    size = held.size if size is None else size
    is_news = seen.partition != UNKNOWN and held.partition != UNKNOWN
    if is_news and seen.reservation in (None, held) and (held.node, held.size) != (node, size):
        held.node, held.size, held.partition, seen.reservation = node, size, seen.partition, held
        run.emit(ReservationIdentified(app.id, held.id, node, size))


@shapes.reads(
    r"Application {app} unreserved +on node " + NODE_STATE + r", currently has {skip}"
    r"currentReservation {size}(?: on node-label{label})?"
)
def unreserved(run: Run, app: AppId, node: NodeId, *told: str) -> None:
    *state, remaining, printed_label = told
    label = label_in(printed_label)
    if run.opening and run.opening.reserved:
        announce(run)
    if node in run.nodes and state[0] == "0":  # From 3.3 on, a lost node is emptied first.
        for container in list(run.nodes[node].lingering):
            vacated(run, container)
        if run.nodes[node].earlier:
            unbooked.lose_node(run, node)
    report_node_state(run, node, *state)
    if run.mid_run and label is not None:
        earlier.learn_label(run, node, label)
    if seen := earlier.app_named(run, app):
        run.in_hand, run.leaf = seen, seen.queue
        run.wait_for(
            FULFILMENT,
            lambda allocated=None: _unreserve(
                run, seen, node, label, resource(remaining), allocated
            ),
        )


def _unreserve(
    run: Run,
    app: SeenApp,
    node: NodeId,
    label: Partition | None,
    remaining: Resource,
    allocated: ContainerId | None,
) -> None:
    """`allocated` is the container that the next line allocates, if it does."""
    # We follow what remains reserved on the default partition, or on all if no label is named.
    counted = [h.size for h in app.reservations.values() if label is None or h.partition == ""]
    if any(held.partition == UNKNOWN for held in app.reservations.values()):
        app.reserves_unseen = True
    size = None
    if not label and None not in counted:
        size = sum(filter(None, counted), NOTHING) - remaining
    candidates = _candidates(app, node, label, None)
    alike = [held for held in candidates if held.size == size] or candidates
    if app.reserves_unseen:
        is_last = (
            len(candidates) == 1 and not remaining and candidates[0].partition == (label or "")
        )
        alike = [
            held for held in candidates if held.node == node or held.id == allocated or is_last
        ]
    if not alike and run.mid_run:
        unbooked.forget_reservations(run, app)
        unseen = Held("", app, None, None, UNKNOWN if label is None else label)
        unbooked.change_holding(run, app.queue, unseen, -1)
    if not alike:
        return
    named = [held for held in alike if held.id == allocated]
    held = (named or alike)[0]
    fulfilled = allocated is not None and allocated in app.ever_reserved
    if not named and any(other.size != held.size for other in alike):
        for other in alike:  # Each of them may be the one that stays.
            other.size = None
            run.emit(ReservationIdentified(app.id, other.id, None, None))
    drop(run, held, fulfilled=fulfilled, guessed=len(alike) > 1 and not named)
    if len(candidates) == 1 and not app.reserves_unseen and (label == "" or not run.partitions):
        run.emit(AppReported(app.id, reserved=remaining))
    if fulfilled and allocated:
        run.opening = Held(allocated, app, None, held.size, held.partition, was_reserved=True)


def drop(run: Run, held: Held, *, fulfilled: bool = False, guessed: bool = False) -> None:
    del held.app.reservations[held.id]
    if held.node:
        run.nodes[held.node].reservation = None
    run.emit(ContainerUnreserved(held.app.id, held.id, fulfilled, guessed))
    unbooked.book(run, held, -1)
    if held.node and not run.nodes[held.node].containers:
        finish_relabelling(run, held.node)


def _candidates(
    app: SeenApp, node: NodeId, partition: Partition | None, size: Resource | None
) -> list[Held]:
    def may_be_it(held: Held) -> bool:
        on_some_label = held.partition is None and partition != DEFAULT_PARTITION
        placed = (
            partition in (None, UNKNOWN) or held.partition in (partition, UNKNOWN) or on_some_label
        )
        return held.node is None and placed and (size is None or held.size in (size, None))

    reservations = app.reservations.values()
    return [held for held in reservations if held.node == node] or [
        *filter(may_be_it, reservations)
    ]
