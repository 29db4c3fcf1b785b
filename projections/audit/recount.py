"""A plain recount from the facts. It shares no arithmetic with the books, and vouches for them."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from capledger.core import Cluster
from capledger.events import Resource
from capledger.projections import accounts as names
from capledger.projections.accounts import Account
from capledger.projections.projection import Books

Totals: TypeAlias = Counter[tuple[Account, str]]  # By account, and by resource type or "count".
_RECOUNTED = {
    names.USED,
    names.RESERVED,
    names.PENDING,
    names.ALLOCATED_GAUGE,
    names.RESERVED_GAUGE,
    names.ON_NODE,
    names.NODES,
    names.APPS,
    names.HELD_BACK,
    names.PENDING_ATTEMPTS,
    names.ACTIVE_ATTEMPTS,
}


def disagreements(books: Books) -> list[tuple[Account, str, int, int]]:
    """Each account and resource type, with what the recount finds and what the books say."""
    counted, booked = _recount(books.cluster), _booked(books)
    wrong = [key for key in counted.keys() | booked.keys() if counted[key] != booked[key]]
    return [(*key, counted[key], booked[key]) for key in sorted(wrong, key=str)]


def _recount(cluster: Cluster) -> Totals:
    totals: Totals = Counter()
    for account, size, times in _things(cluster):
        totals[account, "count"] += times
        for name, amount in (size.amounts() if size is not None else {"unsized": 1}).items():
            totals[account, name] += amount * times
    return totals


def _things(cluster: Cluster) -> Iterator[tuple[Account, Resource | None, int]]:
    for node in cluster.nodes.values():
        yield (names.NODES, "", node.partition, ""), node.size, 1
        for ended in node.lingering.values():
            yield (names.ON_NODE, node.id, "", ""), ended.size, 1
    for app in cluster.apps.values():
        for held in app.containers.values():
            yield (names.ON_NODE, held.node or "", "", ""), held.size, 1
        in_queue: Counter[tuple[str, str | None, Resource | None]] = Counter()
        in_queue[names.APPS, "", Resource(0, 0)] = 1
        if app.attempt:
            in_queue[f"{app.attempt} attempts", "", Resource(0, 0)] = 1
        for ask in app.asks.values():
            in_queue[names.PENDING, ask.partition, ask.size] += ask.count
        alike = Counter((held.reserved, held.partition, held.size) for held in app.holdings())
        for (reserved, partition, size), times in alike.items():
            own = (names.RESERVED, names.RESERVED_GAUGE) if reserved else (names.ALLOCATED_GAUGE,)
            for figure in (names.USED, *own):
                in_queue[figure, partition, size] += times
        parts = app.queue.split(".")
        for (figure, partition, size), times in in_queue.items():
            for depth in range(len(parts)):
                yield (figure, ".".join(parts[: depth + 1]), partition, ""), size, times
            if app.user and (figure == names.USED or figure.endswith("attempts")):
                yield (figure, app.queue, partition, app.user), size, times


def _booked(books: Books) -> Totals:
    totals: Totals = Counter()
    for account, tally in books.accounts.items():
        if account[0] in _RECOUNTED and tally:
            plain = {"memory": tally.memory, "vcores": tally.vcores, **tally.others}
            for name, amount in (plain | {"count": tally.count, "unsized": tally.unsized}).items():
                totals[account, name] = amount
    return totals
