"""Non-legacy queue mode, in which each resource of each queue has a unit of its own.

Of each resource, absolute amounts are served first, percentages share what remains, and weights
share what remains after those.
"""

import math

from capledger.core.queue import Queue
from capledger.core.rules import Rulebook
from capledger.core.units import Entry, Vector
from capledger.events import Partition, QueuePath, Resource
from capledger.events.floats import float32

Bounds = dict[str, int]


def share_out(
    book: Rulebook,
    parent: Queue,
    partition: Partition,
    room: tuple[Resource, Resource],
    vectors: dict[QueuePath, tuple[Vector, Vector]],
) -> dict[QueuePath, tuple[Resource, Resource]]:
    """Each child's minimum and maximum, from the parent's and from the child's own two vectors."""
    size = book.partition_size(partition).amounts()
    floor, ceiling = (bound.amounts() for bound in room)
    managed = book.cluster.settings.manages_leaves(parent.path)
    minimums: dict[QueuePath, Bounds] = {path: {} for path in vectors}
    maximums: dict[QueuePath, Bounds] = {path: {} for path in vectors}
    for name, whole in size.items():
        asked = {path: least.entry(name) for path, (least, _) in vectors.items()}
        given, limit = floor.get(name, 0), ceiling.get(name, 0)
        left = given
        for unit in ("", "%", "w"):
            pool, claims = left, {p: e.amount for p, e in asked.items() if e.unit == unit}
            for path, claim in claims.items():
                least = _claimed(unit, claim, sum(claims.values()), pool, given, whole, managed)
                most = _allowed(vectors[path][1].entry(name), limit, whole)
                if name != "memory" and not minimums[path]["memory"]:
                    least = 0
                least = min(least, most)
                if least > left:
                    least = 0 if managed else left
                minimums[path][name], maximums[path][name] = least, most
                left -= least
    return {path: (Resource.of(minimums[path]), Resource.of(maximums[path])) for path in vectors}


def _claimed(
    unit: str, claim: float, claims: float, pool: int, given: int, whole: int, managed: bool
) -> int:
    """The factors come in the RM's order, which decides the last digit before rounding."""
    if not (given and claim):
        return 0
    if not unit:
        scaled = given < claims and not managed
        return math.floor(claim * (float32(float32(given) / float32(claims)) if scaled else 1))
    remaining = given / whole * (pool / given) if whole else 0
    if unit == "%":
        return math.floor(whole * (remaining * claim / 100))
    exact = whole * (remaining * (claim / claims))
    return pool if claim == claims else math.floor(exact) + (exact % 1 >= 0.5)


def _allowed(entry: Entry, limit: int, whole: int) -> int:
    own = entry.amount
    if entry.unit:
        own = whole * (limit / whole * own / 100) if whole else 0
    return min(math.floor(own), limit) or limit
