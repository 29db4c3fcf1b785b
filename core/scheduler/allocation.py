"""A node's turn: its reservation is retried, or else the queues are searched for a grant."""

from capledger import events as ev
from capledger.core.app import App
from capledger.core.node import Node
from capledger.core.scheduler import user_limits
from capledger.core.scheduler.offers import Proposal, try_ask
from capledger.core.scheduler.search import consult_user_limit, search
from capledger.core.scheduler.state import ANYWHERE, Attempt, State, Wish
from capledger.core.settings import capacity_key
from capledger.events import NOTHING, ContainerId, Partition, QueuePath, Resource, lineage


def schedule(state: State, node: Node) -> None:
    policies = state.policies
    assigned = off_switch = 0
    while off_switch < policies.most_off_switch and assigned != policies.most_assignments:
        proposal = _propose(state, node)
        if proposal is None or not proposal.fits:
            return
        assigned, off_switch = assigned + 1, off_switch + (proposal.locality == "any")


def _propose(state: State, node: Node) -> Proposal | None:
    books, sums = state.books, state.policies.sums
    if node.reservation is not None:
        _retry_reservation(state, node)
        return None
    if not sums.holds_one(sums.step, books.free(node.id)):
        state.deny(node.id, "node full", free=books.free(node.id), needed=sums.step)
        return None
    for lent in (False,) if state.cluster.partitions[node.partition] else (False, True):
        found = search(state, node, lent)
        if isinstance(found, Proposal):
            _restart_waiting(state, found, node)
            if _is_accepted(state, found, node, lent):
                _commit(state, found, node)
            return found
    return None


def _restart_waiting(state: State, proposal: Proposal, node: Node) -> None:
    attempt, locality = state.jobs[proposal.app.id].attempt, proposal.locality
    if locality == "node" or (locality == "rack" and state.policies.rack_resets):
        attempt.offers[proposal.priority] = 0
    if not node.partition:
        attempt.offers_off_label[proposal.priority] = 0


def _is_accepted(state: State, proposal: Proposal, node: Node, lent: bool) -> bool:
    """A second, stricter look at the limits, net of the reservation that is traded."""
    app, at, books, sums = proposal.app, node.partition, state.books, state.policies.sums
    if proposal.fits and not sums.fits(proposal.size, books.free(node.id)):
        return False
    more, used = proposal.size, books.used(app.queue, at, app.user)
    if proposal.traded:
        freed = app.reservations[proposal.traded].size or NOTHING
        more, used = more - freed, used - freed
    limit = consult_user_limit(state, app, at, lent)
    if limit is None or sums.above(used, limit, books.cluster_size()):
        key = f"{state.policy(app.queue).path}.user-limit-factor"
        state.deny(app.id, "user limit", key, used=used, allowed=limit)
        return False
    return all(fits_maximum(state, queue, at, more, lent) for queue in lineage(app.queue))


def fits_maximum(state: State, queue: QueuePath, at: Partition, more: Resource, lent: bool) -> bool:
    books = state.books
    maximum = books.partition_size(at) if lent else books.bounds(queue, at).maximum
    used = books.used(queue, at)
    if not (fits := state.policies.sums.fits(used + more, maximum)):
        key = capacity_key(state.policy(queue).path, at, "maximum-")
        state.deny(queue, "maximum capacity", key, used=used, wanted=more, allowed=maximum)
    return fits


def _commit(state: State, proposal: Proposal, node: Node) -> None:
    app, attempt = proposal.app, state.jobs[proposal.app.id].attempt
    attempt.containers_made += 1
    number = f"{str(attempt.number).zfill(2)}_{str(attempt.containers_made).zfill(6)}"
    container = f"container{app.id.removeprefix('application')}_{number}"
    if proposal.fits:
        _take_from_wishes(state, proposal, node)
    changes = [(node.partition, proposal.size)]
    if proposal.traded:
        traded = app.reservations[proposal.traded]
        changes.insert(0, (traded.partition or "", -(traded.size or NOTHING)))
        forget_reservation(attempt, traded.id)
    user_limits.usage_changes(state, app.queue, app.user, changes)
    attempt.needs_ranking = True
    if proposal.traded:
        state.emit(ev.ContainerUnreserved(app.id, proposal.traded))
    if proposal.fits:
        _grant(state, proposal, node, container)
        return
    attempt.reserved.setdefault(proposal.priority, {})[node.id] = container
    attempt.renewals[proposal.priority] = 0
    asked = app.asks[proposal.priority].partition
    borrowed = None if asked == node.partition else asked
    state.emit(ev.ContainerReserved(app.id, container, node.id, proposal.size, "", borrowed))


def _retry_reservation(state: State, node: Node) -> None:
    app, held = reservation_on(state, node)
    attempt = state.jobs[app.id].attempt
    priority = next(p for p, on in attempt.reserved.items() if node.id in on)
    if priority not in app.asks:
        drop_reservation(state, app, held)
        return
    found = try_ask(state, app, node, priority, None)
    if not isinstance(found, Proposal):
        return
    if not found.fits:
        attempt.renewals[priority] += 1
        state.deny(
            node.id, "node reserved", app=app.id, wanted=found.size, free=state.books.free(node.id)
        )
    elif state.policies.sums.fits(found.size, state.books.free(node.id)):
        found.size = app.reservations[held].size or found.size
        forget_reservation(attempt, held)
        _take_from_wishes(state, found, node)
        state.emit(ev.ContainerUnreserved(app.id, held, fulfilled=True))
        _grant(state, found, node, held)


def reservation_on(state: State, node: Node) -> tuple[App, ContainerId]:
    app, held = next(pair for pair in node.occupants if pair[1] == node.reservation)
    return state.cluster.apps[app], held


def drop_reservation(
    state: State, app: App, container: ContainerId, *, preempted: bool = False
) -> None:
    held, attempt = app.reservations[container], state.jobs[app.id].attempt
    forget_reservation(attempt, container)
    attempt.needs_ranking = True
    change = held.partition or "", -(held.size or NOTHING)
    user_limits.usage_changes(state, app.queue, app.user, [change])
    ended = ev.ContainerCompleted(app.id, container, "preempted")
    state.emit(ended if preempted else ev.ContainerUnreserved(app.id, container))


def forget_reservation(attempt: Attempt, container: ContainerId) -> None:
    for priority, on_nodes in attempt.reserved.items():
        for node in [node for node, held in on_nodes.items() if held == container]:
            del on_nodes[node]
            attempt.renewals[priority] = 0


def _take_from_wishes(state: State, proposal: Proposal, node: Node) -> None:
    app, host = proposal.app, state.hosts[node.id]
    all_wishes = state.jobs[app.id].attempt.wishes
    wishes = all_wishes[proposal.priority]
    if proposal.locality == "node":
        _take_one(wishes, host.name)
    if proposal.locality != "any":
        _take_one(wishes, host.rack)
    _take_one(wishes, ANYWHERE)
    if ANYWHERE not in wishes and len(app.asks) == 1:
        user_limits.stops_asking(state, app, app.queue)


def _take_one(wishes: dict[str, Wish], place: str) -> None:
    wishes[place].count -= 1
    if not wishes[place].count:
        del wishes[place]


def _grant(state: State, proposal: Proposal, node: Node, container: ContainerId) -> None:
    app, host = proposal.app, state.hosts[node.id]
    attempt = state.jobs[app.id].attempt
    state.emit(
        ev.ContainerAllocated(app.id, container, node.id, proposal.size, priority=proposal.priority)
    )
    host.containers[container], attempt.answered[container] = app.id, proposal.priority
    host.most_containers = max(host.most_containers, len(host.containers))
    attempt.most_containers = max(attempt.most_containers, len(app.containers))
    attempt.memory += proposal.size.memory
    state.to_fetch[app.id] = None
