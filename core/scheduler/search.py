"""Offers a node down the queue tree, within each queue's maximum and each user's limit."""

from capledger.core.app import App
from capledger.core.node import Node
from capledger.core.queue import Queue
from capledger.core.rules import Rule
from capledger.core.scheduler.arithmetic import ByMemory
from capledger.core.scheduler.offers import Allowance, Pass, Proposal, offer_to_app, reserved_by
from capledger.core.scheduler.ordering import apps_in_order
from capledger.core.scheduler.siblings import queues_in_order
from capledger.core.scheduler.state import Books, State
from capledger.core.scheduler.user_limits import user_limit
from capledger.core.settings import capacity_key
from capledger.events import NOTHING, ROOT, Partition, QueuePath, Resource


def search(state: State, node: Node, lent: bool) -> Proposal | Pass:
    root, asked_on = state.cluster.queues[ROOT], "" if lent else node.partition
    if not state.books.has_pending(ROOT, asked_on):
        return Pass.OVER
    return _search_parent(state, root, node, Allowance(state.books.partition_size(asked_on), lent))


def has_access(state: State, queue: QueuePath, at: Partition) -> bool:
    policy = state.policy(queue)
    if not (accesses := policy.accesses(at)):
        state.deny(queue, "no access", f"{policy.path}.accessible-node-labels", label=at)
    return accesses


def _search_parent(
    state: State, parent: Queue, node: Node, allowance: Allowance
) -> Proposal | Pass:
    at, lent, books, sums = node.partition, allowance.lent, state.books, state.policies.sums
    # Every parent would give the same answer.
    if parent.path == ROOT and not has_room_for_smallest(books, sums, books.free(node.id)):
        return Pass.OVER
    if not _under_maximum(state, parent, at, allowance):
        return Pass.OVER
    outcome, room = Pass.OVER, room_below(books, sums, parent.path, at, allowance.limit)
    for standing in queues_in_order(state, parent, at, lent):
        child = standing.queue
        if standing.shut_out and not (lent or has_access(state, child.path, at)):
            continue
        below = Allowance(child_limit(books, sums, child.path, at, room), lent)
        if child.leaf:
            found = _search_leaf(state, child, node, below)
        else:
            found = _search_parent(state, child, node, below)
        if isinstance(found, Proposal):
            return found
        if found is Pass.BLOCKED:  # Keep its room for it, so that its siblings cannot starve it.
            kept = below.headroom if child.leaf else below.blocked
            kept = sums.greater(kept, NOTHING, books.cluster_size())
            allowance.blocked, room = allowance.blocked + kept, room - kept
            outcome = Pass.BLOCKED
    return outcome


@Rule
def has_room_for_smallest(book: Books, sums: ByMemory, free: Resource) -> bool:
    return sums.fits(sums.step, free)


@Rule
def room_below(
    book: Books, sums: ByMemory, parent: QueuePath, partition: Partition, limit: Resource
) -> Resource:
    """What the parent may still take."""
    limit = sums.lesser(limit, book.bounds(parent, partition).maximum, book.cluster_size())
    return limit - book.used(parent, partition)


@Rule
def child_limit(
    book: Books, sums: ByMemory, child: QueuePath, partition: Partition, room: Resource
) -> Resource:
    """What the child has, plus the room below its parent."""
    return sums.round_down(room + book.used(child, partition))


def note_offer(state: State, leaf: QueuePath, limit: Resource) -> None:
    """The AM limit takes note of what the leaf's parent would let it have."""
    sums = state.policies.sums
    maximum = sums.round_down(state.books.bounds(leaf, "").maximum)
    state.users[leaf].noted = sums.lesser(maximum, limit, state.books.cluster_size())


def _under_maximum(
    state: State,
    queue: Queue,
    at: Partition,
    allowance: Allowance,
    reserved: Resource | None = None,
) -> bool:
    """A full queue may go on if it could trade a reservation: one of these, or else any."""
    books, sums = state.books, state.policies.sums
    cluster, used = books.cluster_size(), books.used(queue.path, at)
    limit = sums.lesser(books.bounds(queue.path, at).maximum, allowance.limit, cluster)
    if allowance.lent:
        limit = books.partition_size(at)
    if queue.leaf:
        allowance.headroom = limit - used
    if sums.above(limit, used, cluster):
        return True
    if reserved is None:
        gauged = books.reserved(queue.path)
        reserved = Resource(gauged.memory, gauged.vcores)
    may_trade = state.policies.looks_on and sums.above(reserved, NOTHING, cluster)
    if may_trade and sums.above(limit, used - reserved, cluster):
        return True
    key = capacity_key(state.policy(queue.path).path, at, "maximum-")
    state.deny(queue.path, "maximum capacity", key, used=used, allowed=limit)
    return False


def _search_leaf(state: State, leaf: Queue, node: Node, allowance: Allowance) -> Proposal | Pass:
    at, checks_maximum, noted = node.partition, True, False
    for app in apps_in_order(state, leaf):
        reserved = reserved_by(app, "")
        if checks_maximum and not _under_maximum(state, leaf, at, allowance, reserved):
            return Pass.OVER
        checks_maximum &= state.policies.looks_on and bool(reserved)
        if not noted and app.user in state.users[leaf.path].ratios:
            note_offer(state, leaf.path, allowance.limit)
            noted = True
        if under_user_limit(state, app, at, allowance, reserved):
            found = offer_to_app(state, app, node, allowance)
            if found is not Pass.OVER:
                return found
    return Pass.OVER


def consult_user_limit(state: State, app: App, at: Partition, lent: bool) -> Resource | None:
    """None if the leaf has no record of the user."""
    if app.user not in state.users[app.queue].ratios:
        return None
    state.jobs[app.id].attempt.headroom_from = app.queue
    return user_limit(state, app.queue, app.user, at, lent)


def under_user_limit(
    state: State, app: App, at: Partition, allowance: Allowance, reserved: Resource
) -> bool:
    books, sums, users = state.books, state.policies.sums, state.users[app.queue]
    limit, key = consult_user_limit(state, app, at, allowance.lent), (at, allowance.lent, app.user)
    used, cluster = books.used(app.queue, at, app.user), books.cluster_size()
    # Once turned away, a user is asked again only for an app that has more to trade.
    if not (key in users.turned_away and reserved.fits_in(users.turned_away[key])):
        if limit is not None:
            allowance.must_free = NOTHING
            if not sums.above(used, limit, cluster):
                return True
            net = books.used(app.queue, "", app.user) - reserved
            if state.policies.looks_on and not sums.above(net, limit, cluster):
                allowance.must_free = used - limit
                return True
        if users.turned_away.get(key, NOTHING).fits_in(reserved):
            users.turned_away[key] = reserved
    setting = f"{state.policy(app.queue).path}.user-limit-factor"
    state.deny(app.id, "user limit", setting, used=used, allowed=limit)
    return False
