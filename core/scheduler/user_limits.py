"""How much of a leaf one user may have: an equal share among those who ask, within bounds."""

from functools import lru_cache

from capledger.core.app import App
from capledger.core.java_order import hash_order, string_code
from capledger.core.rules import Rule
from capledger.core.scheduler.arithmetic import ByMemory
from capledger.core.scheduler.state import Books, State, Users
from capledger.events import NOTHING, Partition, QueuePath, Resource
from capledger.events.floats import float32


def user_limit(state: State, leaf: QueuePath, user: str, at: Partition, lent: bool) -> Resource:
    """`lent`: for asks that borrow a non-exclusive label."""
    weighted, policies = state.users[leaf].weighted_limits, state.policies
    if (limit := weighted.get((at, lent, user))) is None:
        shared, weight = (
            _fixed_limit(state, leaf, at, lent),
            policies.weight(state.books, leaf, user),
        )
        limit = weighted[at, lent, user] = policies.sums.times_down(shared, weight)
    return limit


def _fixed_limit(state: State, leaf: QueuePath, at: Partition, lent: bool) -> Resource:
    """It holds until the users next change."""
    users = state.users[leaf]
    if (limit := users.limits.get((at, lent))) is None:
        limit = users.limits[at, lent] = _shared_limit(state, leaf, at, lent)
        count_only_waiting(state, leaf)
    return limit


def count_only_waiting(state: State, leaf: QueuePath) -> None:
    """How many users have apps that wait to be activated, and none that are."""
    users, attempts = state.users[leaf], state.books.attempts
    if users.counted_at != (now := (state.turns, len(users.ratios))):
        users.counted_at = now
        users.only_waiting = sum(
            attempts(leaf, "pending", name) > 0 >= attempts(leaf, "active", name)
            for name in users.ratios
        )


def _shared_limit(state: State, leaf: QueuePath, at: Partition, lent: bool) -> Resource:
    books, sums = state.books, state.policies.sums
    users, policy = state.users[leaf], state.policy(leaf)
    size, bounds = books.partition_size(at), books.bounds(leaf, at)
    if users.weights is None:
        users.weights = sum(state.policies.weight(books, leaf, user) for user in users.active)
    most = None
    if lent:
        most = size
    elif ignores_user_factor(books, policy.user_factor, bounds.minimum):
        most = sums.round_down(bounds.maximum)
    return _equal_share(
        sums,
        policy.user_percent,
        policy.user_factor,
        size,
        bounds.minimum,
        most,
        sums.times_up(size, users.ratio.get(at, 0)),
        users.used_by_active.get(at, NOTHING),
        users.weights,
    )


@lru_cache(maxsize=4096)  # Containers of a few sizes come and go, so the same amounts recur.
def _equal_share(
    sums: ByMemory,
    percent: float,
    factor: float,
    size: Resource,
    minimum: Resource,
    most: Resource | None,
    consumed: Resource,
    used_by_active: Resource,
    weights: float,
) -> Resource:
    """At least `percent` of what the leaf has; at most `most`, or else `factor` guarantees."""
    guarantee = sums.greater(minimum, sums.step, size)
    current = guarantee if sums.above(guarantee, consumed, size) else consumed + sums.step
    share = sums.split(used_by_active + sums.step, weights)
    limit = sums.greater(share, sums.percent(current, percent), size)
    return sums.round_up(sums.lesser(limit, guarantee * factor if most is None else most, size))


@Rule
def ignores_user_factor(book: Books, factor: float, guarantee: Resource) -> bool:
    """If so, a user may fill the leaf to its maximum."""
    return factor == -1 or not guarantee


def unsettle(users: Users) -> None:
    users.limits.clear()
    users.weighted_limits.clear()
    users.turned_away.clear()


def usage_changes(
    state: State, leaf: QueuePath, user: str, changes: list[tuple[Partition, Resource]]
) -> None:
    """Called before the books have them. The RM sums floats, so their order counts."""
    users = state.users[leaf]
    used: dict[Partition, Resource] = {}
    for at, change in changes:
        used[at] = (used[at] if at in used else state.books.used(leaf, at, user)) + change
        ratios = users.ratios.setdefault(user, {})
        if user in users.active:
            users.used_by_active[at] = users.used_by_active.get(at, NOTHING) + change
        ratio = state.policies.sums.ratio(used[at], state.books.partition_size(at))
        users.ratio[at] = float32(users.ratio.get(at, 0) + float32(ratio - ratios.get(at, 0)))
        ratios[at] = ratio
        unsettle(users)


def recount_ratios(state: State, leaf: QueuePath) -> None:
    users = state.users[leaf]
    names = hash_order(users.ratios, string_code) if users.ratios else ()
    for at in state.cluster.partitions:
        users.ratio[at] = 0.0
        for user in names:
            size = state.books.partition_size(at)
            ratio = state.policies.sums.ratio(state.books.used(leaf, at, user), size)
            users.ratios[user][at], users.ratio[at] = ratio, float32(users.ratio[at] + ratio)


def starts_asking(state: State, app: App) -> None:
    users, user = state.users[app.queue], app.user
    if user in users.ratios and state.books.attempts(app.queue, "active", user) <= 0:
        return
    if user not in users.asking:
        unsettle(users)
        users.ratios.setdefault(user, {})
        _set_active(state, app.queue, user, active=True)
    users.asking.setdefault(user, set()).add(app.id)


def stops_asking(state: State, app: App, leaf: QueuePath) -> None:
    users = state.users[leaf]
    if app.user in users.asking:
        users.asking[app.user].discard(app.id)
        if not users.asking[app.user]:
            del users.asking[app.user]
            unsettle(users)
            _set_active(state, leaf, app.user, active=False)


def _set_active(state: State, leaf: QueuePath, user: str, *, active: bool) -> None:
    users = state.users[leaf]
    if active != (user in users.active):
        users.active ^= {user}
        users.weights = None
        for at in state.cluster.partitions:
            own = state.books.used(leaf, at, user) * (1 if active else -1)
            users.used_by_active[at] = users.used_by_active.get(at, NOTHING) + own


def attempt_left(state: State, leaf: QueuePath, user: str) -> None:
    users, books = state.users[leaf], state.books
    users.ratios.setdefault(user, {})
    if not books.attempts(leaf, "active", user) + books.attempts(leaf, "pending", user):
        del users.ratios[user]
        users.active.discard(user)
        users.weights = None


def master_calls(state: State, app: App) -> None:
    """Each answer to an AM has its headroom, which fixes the limit as it is at that moment."""
    attempt = state.jobs[app.id].attempt
    if attempt.headroom_from in state.cluster.queues.by_path:
        for at in sorted(attempt.partitions_asked) or [""]:
            _fixed_limit(state, attempt.headroom_from or "", at, False)
