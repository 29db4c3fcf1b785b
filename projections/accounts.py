"""Running totals, each under the name of a figure, an owner, a partition and a user."""

from collections.abc import Iterable
from typing import Final, TypeAlias

from mypy_extensions import mypyc_attr

from capledger.events import NOTHING, Partition, QueuePath, Resource, lineage

# The owner is a queue or a node. The partition is None for "some label", and the user "" for all.
Account: TypeAlias = tuple[str, str, Partition | None, str]

# Resources, with a count of the containers that make them up.
USED: Final = "used"
RESERVED: Final = "reserved"
PENDING: Final = "pending"
AM_USED: Final = "amUsed"  # Only quirks post to it: the correct figure is summed from the apps.
ALLOCATED_GAUGE: Final = "allocated gauge"
RESERVED_GAUGE: Final = "reserved gauge"
PENDING_GAUGE: Final = "pending gauge"  # Only quirks post to it: it adds to what is pending.
ON_NODE: Final = "on node"
NODES: Final = "nodes"
ALL_NODES: Final = "all nodes"
DRAINING: Final = "draining nodes"
# Counts alone. So are the states of an attempt, and the outcomes of an app.
GRANTED: Final = "granted"
APPS: Final = "apps"
SUBMITTED: Final = "submitted"
WAITING: Final = "waiting"
RUNNING: Final = "running"
RUNNABLE: Final = "runnable"
HELD_BACK: Final = "held_back attempts"
PENDING_ATTEMPTS: Final = "pending attempts"
ACTIVE_ATTEMPTS: Final = "active attempts"

_NO_OTHERS: Final = NOTHING.others  # Shared, as no resource ever changes.
WHOLE: Final = 2**56  # Accounts hold whole numbers, and a 32-bit fraction times this is one.


# Memory, vcores, the count, how many of them have a size that the input does not tell, and others.
Sums: TypeAlias = tuple[int, int, int, int, dict[str, int]]


class Tally:
    def __init__(self) -> None:
        self.memory = self.vcores = self.count = self.unsized = 0
        self.others: dict[str, int] = {}

    @staticmethod
    def of(sums: Sums) -> "Tally":
        tally = Tally()
        tally.memory, tally.vcores, tally.count, tally.unsized, tally.others = sums
        return tally

    def sums(self) -> Sums:
        return self.memory, self.vcores, self.count, self.unsized, self.others.copy()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.sums() == other.sums()

    def __bool__(self) -> bool:
        return bool(self.memory or self.vcores or self.count or self.unsized or self.others)

    @property
    def known_part(self) -> Resource:
        return Resource(self.memory, self.vcores, self.others.copy() if self.others else _NO_OTHERS)

    @property
    def amount(self) -> Resource | None:
        return None if self.unsized else self.known_part

    def copy(self) -> "Tally":
        return Tally.of(self.sums())

    def absorb(self, other: "Tally", sign: int = 1) -> None:
        self.memory += other.memory * sign
        self.vcores += other.vcores * sign
        self.count += other.count * sign
        self.unsized += other.unsized * sign
        if other.others:
            self.add_others(other.others.copy(), sign)

    def add_others(self, others: dict[str, int], times: int) -> None:
        for name, amount in others.items():
            if total := self.others.pop(name, 0) + amount * times:
                self.others[name] = total


def post(tallies: list[Tally], size: Resource | None, count: int) -> None:
    """Adds `count` things of this size to each tally, or takes them away if it is negative."""
    if size is None:
        for tally in tallies:
            tally.count += count
            tally.unsized += count
        return
    memory, vcores, others = size.memory * count, size.vcores * count, size.others
    for tally in tallies:
        tally.memory += memory
        tally.vcores += vcores
        tally.count += count
        if others:
            tally.add_others(others, count)


@mypyc_attr(allow_interpreted_subclasses=True)
class Accounts(dict[Account, Tally]):
    def __init__(self, saved: Iterable[tuple[Account, Sums]] = ()) -> None:
        super().__init__([(account, Tally.of(sums)) for account, sums in saved])
        self._lineages = _Lineages(self)

    def __missing__(self, account: Account) -> Tally:
        tally = self[account] = Tally()
        return tally

    def saved(self) -> list[tuple[Account, Sums]]:
        return [(account, tally.sums()) for account, tally in self.items()]

    def post(
        self,
        figure: str,
        queue: QueuePath,
        partition: Partition | None,
        size: Resource | None,
        count: int,
        user: str = "",
    ) -> None:
        """Posts to the queue, to each of its ancestors, and to the user's account in the queue."""
        post(self._lineages[figure, queue, partition, user], size, count)

    def count(
        self,
        figure: str,
        queue: QueuePath,
        count: int,
        user: str = "",
        partition: Partition | None = "",
    ) -> None:
        for tally in self._lineages[figure, queue, partition, user]:
            tally.count += count


class _Lineages(dict[Account, list[Tally]]):
    """The tallies that a posting to an account reaches."""

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts

    def __missing__(self, account: Account) -> list[Tally]:
        figure, queue, partition, user = account
        tallies = [self._accounts[figure, above, partition, ""] for above in lineage(queue)]
        self[account] = [*tallies, self._accounts[account]] if user else tallies
        return self[account]
