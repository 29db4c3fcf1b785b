"""The books as one rule set shows them: the correct totals, plus its quirks' errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeVar

from mypy_extensions import mypyc_attr

from capledger import events as ev
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import capacity_of
from capledger.core.rules import Rulebook
from capledger.events import Partition, QueuePath, Resource
from capledger.projections.accounts import ALL_NODES, NODES, Account, Accounts, Tally
from capledger.projections.projection import Books

if TYPE_CHECKING:
    from capledger.projections.quirk import Quirk

RESHAPE_CAPACITIES: Final = (
    ev.QueuesConfigured,
    ev.RefreshRefused,
    ev.QueueCreated,
    ev.QueueEntitled,
    ev.TemplateMeasured,
    ev.QueueRemoved,
    ev.Found,
    ev.NodeAdded,
    ev.NodeRemoved,
    ev.NodeResized,
    ev.NodeRelabelled,
)
Kept = TypeVar("Kept")
_NO_TALLY: Final = Tally()


@mypyc_attr(allow_interpreted_subclasses=True)
class View(Rulebook):
    """Capacities are worked out once, so forget them after an event that reshapes them."""

    def __init__(
        self, books: Books, quirks: Sequence["Quirk"] = (), errors: Mapping[str, Accounts] = {}
    ) -> None:
        self.cluster = books.cluster
        self.opening = books.opening
        self._accounts = books.accounts
        self._errors = [errors[quirk.name] for quirk in quirks if quirk.name in errors]
        self.identity = (*map(id, quirks), *map(id, self._errors))  # Views that share it agree.
        self._adjustments: dict[object, list[Callable[..., Any]]] = {}
        for quirk in quirks:
            for rule, adjust in quirk.adjustments + quirk.decisions:
                self._adjustments.setdefault(rule, []).append(adjust)
        self._capacities: dict[Partition, dict[QueuePath, Capacity | None]] = {}
        self._remembered: dict[object, Any] = {}
        self._cluster_size: Resource | None = None

    def adjustments(self, rule: object) -> list[Callable[..., Any]] | None:
        return self._adjustments.get(rule)

    def capacity(self, queue: QueuePath, partition: Partition) -> Capacity | None:
        if (known := self._capacities.get(partition)) is None:
            known = self._capacities[partition] = {}
        if (capacity := known.get(queue)) is None and queue not in known:
            capacity = known[queue] = capacity_of(self, self.cluster.queues[queue], partition)
        return capacity

    def remembered(self, key: object, work_out: Callable[[], Kept]) -> Kept:
        """Kept as long as capacities are."""
        if key not in self._remembered:
            self._remembered[key] = work_out()
        kept: Kept = self._remembered[key]
        return kept

    def forget_capacities(self) -> None:
        self._remembered.clear()
        self._capacities.clear()
        self._cluster_size = None

    def tally(self, account: Account) -> Tally:
        """For reading only: it may be the books' own."""
        shown = self._accounts.get(account, _NO_TALLY)
        for error in self._errors:
            if error and account in error:  # Most are empty, which is quicker to see.
                shown = shown.copy()
                shown.absorb(error[account])
        return shown

    def has(self, account: Account) -> bool:
        """Whether anything has ever been posted to it."""
        return account in self._accounts

    def wrong_accounts(self) -> list[Account]:
        return [account for error in self._errors for account, tally in error.items() if tally]

    def amount(
        self, figure: str, queue: QueuePath, partition: Partition, user: str = ""
    ) -> Resource | None:
        """Unknown on every label while something is on a label that the input does not name."""
        if partition and self.tally((figure, queue, None, user)):
            return None
        return self.tally((figure, queue, partition, user)).amount

    def total(
        self, figure: str, queue: QueuePath, partitions: Iterable[Partition | None], user: str = ""
    ) -> Tally:
        total = Tally()
        for partition in partitions:
            total.absorb(self.tally((figure, queue, partition, user)))
        return total

    def count(self, figure: str, queue: QueuePath, user: str = "") -> int:
        return self.tally((figure, queue, "", user)).count

    def every_partition(self) -> list[Partition | None]:
        return [*self.cluster.partitions, None]

    def partition_size(self, partition: Partition) -> Resource:
        return self.tally((NODES, "", partition, "")).known_part

    def cluster_size(self) -> Resource:
        if self._cluster_size is None:
            self._cluster_size = self.tally((ALL_NODES, "", "", "")).known_part
        return self._cluster_size

    def show(self, amount: Resource | None) -> dict[str, int] | None:
        """Under YARN's own names, and with every resource type that the cluster has."""
        if amount is None:
            return None
        if not (self.cluster.other_resource_types or amount.others):
            return {"memory": amount.memory, "vCores": amount.vcores}
        others = dict.fromkeys(sorted(self.cluster.other_resource_types), 0) | amount.others
        return {"memory": amount.memory, "vCores": amount.vcores, **others}
