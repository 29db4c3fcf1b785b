"""What one app makes of a node: a container, a reservation, or nothing."""

from enum import Enum
from typing import Literal, TypeAlias

from capledger.core.app import App
from capledger.core.java_order import hash_order, node_code
from capledger.core.node import Node
from capledger.core.rules import Rule
from capledger.core.scheduler.arithmetic import ByMemory
from capledger.core.scheduler.state import ANYWHERE, Attempt, Books, State
from capledger.core.settings import capacity_key
from capledger.events import NOTHING, ContainerId, Partition, Resource
from capledger.events.floats import float32

Locality: TypeAlias = Literal["node", "rack", "any"]


class Pass(Enum):
    NEXT_ASK = "this ask does not apply to the node"
    OVER = "the next app or queue may have it"
    BLOCKED = "the app's queue is at its limit, so no later app of that leaf may have it"


class Allowance:
    """What a queue may take, on one walk down the tree."""

    def __init__(self, limit: Resource, lent: bool = False, headroom: Resource = NOTHING) -> None:
        self.limit, self.headroom = limit, headroom
        self.lent = lent  # A non-exclusive label's idle room, for asks that name no label.
        self.blocked = self.must_free = NOTHING


class Proposal:
    def __init__(self, app: App, priority: int, size: Resource, locality: Locality) -> None:
        self.app, self.priority, self.size, self.locality = app, priority, size, locality
        self.fits = True  # If not, it is a reservation.
        self.traded: ContainerId | None = None


def reserved_by(app: App, at: Partition) -> Resource:
    if not app.reservations:
        return NOTHING
    return sum((h.size or NOTHING for h in app.reservations.values() if h.partition == at), NOTHING)


def offer_to_app(state: State, app: App, node: Node, allowance: Allowance) -> Proposal | Pass:
    wanted_on = "" if allowance.lent else node.partition
    if not any(ask.partition == wanted_on for ask in app.asks.values()):
        return Pass.OVER
    if allowance.lent and app.master is None:
        state.deny(app.id, "an AM borrows no label")
        return Pass.OVER
    for priority in sorted(app.asks):
        applies = app.asks[priority].partition == wanted_on
        if not (applies or weighs_asks_for_other_partitions(state.books)):
            continue
        found: Proposal | Pass | None = _precheck(state, app, node, priority, allowance)
        if found is None and applies:
            found = try_ask(state, app, node, priority, allowance)
        if found is not None and found is not Pass.NEXT_ASK:
            return found
    return Pass.OVER


@Rule
def weighs_asks_for_other_partitions(book: Books) -> bool:
    """Whether an ask that cannot go on this node may still block it, or count as having waited."""
    return False


def _precheck(
    state: State, app: App, node: Node, priority: int, allowance: Allowance
) -> Pass | None:
    ask, attempt, policies = app.asks[priority], state.jobs[app.id].attempt, state.policies
    if not policies.looks_on and not _may_take_another(state, app, priority, ask.size):
        return Pass.NEXT_ASK
    room = allowance.headroom
    if policies.looks_on and app.reservations:
        room += reserved_by(app, node.partition)
    if not fits_headroom(state.books, policies.sums, ask.size, room):
        key = capacity_key(state.policy(app.queue).path, node.partition, "maximum-")
        state.deny(app.id, "queue's headroom", key, wanted=ask.size, allowed=room)
        return Pass.BLOCKED
    waited = 0
    if not ask.partition:
        waited = attempt.offers_off_label[priority] = attempt.offers_off_label[priority] + 1
    if allowance.lent and waited < len(state.hosts):
        state.deny(
            app.id, "waits before it borrows a label", offers=waited, needed=len(state.hosts)
        )
        return Pass.OVER
    return None


@Rule
def fits_headroom(book: Books, sums: ByMemory, size: Resource, room: Resource) -> bool:
    return sums.fits(size, room)


def try_ask(
    state: State, app: App, node: Node, priority: int, allowance: Allowance | None
) -> Proposal | Pass:
    """Without an allowance, this retries the node's own reservation."""
    host, attempt = state.hosts[node.id], state.jobs[app.id].attempt
    if is_blacklisted(state, app, node):
        state.deny(app.id, "blacklist", node=node.id)
        return Pass.OVER
    attempt.offers[priority] += 1
    wishes = attempt.wishes[priority]
    places: tuple[tuple[Locality, str], ...] = (
        ("node", host.name),
        ("rack", host.rack),
        ("any", ANYWHERE),
    )
    for locality, place in places:
        if place not in wishes or wishes[place].count <= 0:
            continue
        if locality != "node" and not wishes[place].relaxes:
            attempt.offers[priority] -= allowance is not None
            return Pass.NEXT_ASK
        retried = allowance is None and locality == "any"
        if retried or _has_waited(state, app, priority, locality, host.rack):
            proposal = Proposal(app, priority, wishes[place].size, locality)
            if _is_viable(state, proposal, node, allowance):
                return proposal
    return Pass.OVER


def is_blacklisted(state: State, app: App, node: Node) -> bool:
    host = state.hosts[node.id]
    return host.name in app.blacklist or host.rack in app.blacklist


def _has_waited(state: State, app: App, priority: int, locality: Locality, rack: str) -> bool:
    """Delay scheduling: an ask settles for a worse place only after it has let offers go by."""
    attempt, policies, nodes = state.jobs[app.id].attempt, state.policies, len(state.hosts)
    wishes, offers = attempt.wishes[priority], attempt.offers[priority]
    if locality == "node":
        return rack in wishes and wishes[rack].count > 0
    needed = min(nodes, policies.node_delay)
    if locality == "any":
        if len(wishes) == 1:
            return True
        spread = min(float32((len(wishes) - 1) / nodes), 1.0)
        needed = min(nodes, int(float32(wishes[ANYWHERE].count * spread)))
        if policies.rack_delay > -1:
            needed = min(nodes, policies.node_delay + policies.rack_delay)
    if offers <= needed:
        state.deny(
            app.id, "waits for locality", "node-locality-delay", offers=offers, needed=needed
        )
    return offers > needed


def _is_viable(state: State, proposal: Proposal, node: Node, allowance: Allowance | None) -> bool:
    """Settles whether it fits, and which reservation it would cost."""
    app, size, sums = proposal.app, proposal.size, state.policies.sums
    if not sums.fits(size, node.size):
        state.deny(app.id, "node too small", wanted=size, allowed=node.size)
        return False
    proposal.fits = sums.holds_one(size, state.books.free(node.id))
    if allowance is None:
        return True
    may_take = _may_take_another(state, app, proposal.priority, size)
    short = sums.greater(size - allowance.headroom, allowance.must_free, state.books.cluster_size())
    is_short = state.policies.looks_on and sums.is_any(short)
    if proposal.fits and (is_short or (state.policies.looks_on and not may_take)):
        attempt = state.jobs[app.id].attempt
        proposal.traded = _to_trade(
            state, app, attempt, proposal.priority, short if is_short else size
        )
        viable = proposal.traded is not None
    else:
        viable = proposal.fits or (may_take and not is_short)
    if not viable:
        limit = "no reservation to trade" if is_short or proposal.fits else "enough reservations"
        state.deny(app.id, limit, wanted=size, short_by=short if is_short else NOTHING)
    return viable


def _to_trade(
    state: State, app: App, attempt: Attempt, priority: int, needed: Resource
) -> ContainerId | None:
    reserved = attempt.reserved.get(priority, {})
    for node in hash_order(reserved, node_code):
        if state.policies.sums.fits(needed, app.reservations[reserved[node]].size or NOTHING):
            return reserved[node]
    return None


def _may_take_another(state: State, app: App, priority: int, size: Resource) -> bool:
    """As many reservations as containers asked for; more, the longer they have starved."""
    attempt, sums = state.jobs[app.id].attempt, state.policies.sums
    reserved = len(attempt.reserved.get(priority, ()))
    if not reserved:
        return True
    largest = state.policy(app.queue).largest
    bulk = min(sums.ratio(size, largest), sums.ratio(largest - sums.step, largest))
    starved = int(float32(float32(attempt.renewals[priority] / reserved) * float32(1 - bulk)))
    return starved + app.asks[priority].count > reserved
