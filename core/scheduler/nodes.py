"""What nodes do: join, report, change and leave."""

from capledger import events as ev
from capledger.core.commands import RefusedError
from capledger.core.java_order import container_code, hash_order
from capledger.core.node import Node
from capledger.core.scheduler import allocation, lifecycle, user_limits
from capledger.core.scheduler.recalculation import recalculate
from capledger.core.scheduler.state import Host, State
from capledger.events import NOTHING, ContainerId, Partition, Resource


def add(state: State, host: Host, size: Resource, label: Partition) -> None:
    _check_label(state, label)
    if host.id in state.hosts:
        raise RefusedError(f"{host.name} has been added already")
    if not state.policies.sums.step.fits_in(size):
        raise RefusedError(f"{size} is less than the smallest container")
    # Before the first app, a recalculation leaves nothing behind that the next would not replace.
    state.has_put_off = state.may_put_off and not state.known_apps
    if label and not state.has_put_off:
        recalculate(state)
    state.hosts[host.id], host.was_labelled = host, bool(label)
    state.emit(ev.NodeAdded(host.id, size, label))
    if not state.has_put_off:
        _recalculate_twice(state)


def catch_up(state: State) -> None:
    if state.has_put_off:
        state.has_put_off = False
        recalculate(state)


def _recalculate_twice(state: State) -> None:
    """The label manager announces the change as well. Only an app that waits can tell."""
    recalculate(state)
    if any(app.attempt == "pending" for app in state.cluster.apps.values()):
        recalculate(state)


def heartbeat(state: State, node: Node, exited: ContainerId | None = None) -> None:
    host = state.hosts[node.id]
    while host.starting:
        if (container := host.starting.pop()) in host.containers:
            host.launched.add(container)
    while node.lingering:
        _vacate(state, host, next(iter(node.lingering)))
    if exited is not None:
        lifecycle.end_container(
            state, state.cluster.apps[host.containers[exited]], exited, "finished"
        )
    allocation.schedule(state, node)
    lifecycle.settle(state)


def _vacate(state: State, host: Host, container: ContainerId) -> None:
    del host.containers[container]
    host.launched.remove(container)
    state.emit(ev.ContainerVacated(host.id, container))


def resize(state: State, node: Node, size: Resource) -> None:
    if not NOTHING.fits_in(size):
        raise RefusedError("a size cannot be negative")
    changes = size != node.size
    state.emit(ev.NodeResized(node.id, size))
    recalculate(state)
    if changes:  # The label manager takes it for a new node.
        _give_label(state, node, node.partition)


def relabel(state: State, node: Node, label: Partition) -> None:
    _check_label(state, label)
    host = state.hosts[node.id]
    if label != node.partition or not host.was_labelled:
        host.was_labelled = True
        _give_label(state, node, label)


def _give_label(state: State, node: Node, label: Partition) -> None:
    if node.reservation is not None:
        allocation.drop_reservation(state, *allocation.reservation_on(state, node))
    before = _used_by_active_users(state)
    state.emit(ev.NodeRelabelled(node.id, label))
    for (leaf, at), used in _used_by_active_users(state).items():
        totals = state.users[leaf].used_by_active
        totals[at] = totals.get(at, NOTHING) + used - before[leaf, at]
    for app in filter(None, map(state.cluster.apps.get, state.hosts[node.id].containers.values())):
        state.users[app.queue].ratios.setdefault(app.user, {})
        user_limits.unsettle(state.users[app.queue])
    recalculate(state)


def _used_by_active_users(state: State) -> dict[tuple[str, Partition], Resource]:
    return {
        (leaf, at): sum((state.books.used(leaf, at, user) for user in users.active), NOTHING)
        for leaf, users in state.users.items()
        for at in state.cluster.partitions
    }


def remove(state: State, node: Node) -> None:
    host = state.hosts[node.id]
    host.launched.clear()
    for container in hash_order(host.containers, container_code, host.most_containers):
        if container not in node.lingering:
            app = state.cluster.apps[host.containers[container]]
            lifecycle.end_container(state, app, container, "killed")
    if node.reservation is not None:
        allocation.drop_reservation(state, *allocation.reservation_on(state, node))
    del state.hosts[node.id]
    state.emit(ev.NodeRemoved(node.id))
    _recalculate_twice(state)


def _check_label(state: State, label: Partition) -> None:
    if label not in state.cluster.partitions:
        raise RefusedError(f"there is no label {label}")
