"""The accounts in which one quirk keeps its error."""

from collections.abc import Iterable

from capledger.events import Partition, QueuePath, Resource
from capledger.projections.accounts import Account, Accounts, Sums, Tally


class ErrorBook(Accounts):
    """By how much one quirk has put each account wrong."""

    def __init__(self, saved: Iterable[tuple[Account, Sums]] = ()) -> None:
        super().__init__(saved)
        self._opened: dict[str, set[Account]] = {}  # By owner. Some may have been deleted since.
        for account in self:
            self._opened.setdefault(account[1], set()).add(account)

    def __missing__(self, account: Account) -> Tally:
        self._opened.setdefault(account[1], set()).add(account)
        return super().__missing__(account)

    def transfer(
        self,
        figure: str,
        size: Resource | None,
        source: tuple[QueuePath, Partition | None],
        target: tuple[QueuePath, Partition | None],
        user: str = "",
    ) -> None:
        self.post(figure, *source, size, -1, user)
        self.post(figure, *target, size, +1, user)

    def balances(self) -> dict[Account, Tally]:
        """A copy of each account that is wrong."""
        return {account: tally.copy() for account, tally in self.items() if tally}

    def drop(self, owner: str, partition: Partition | None) -> None:
        """None stands for every partition."""
        if opened := self._opened.get(owner):
            for account in [one for one in opened if partition is None or one[2] == partition]:
                opened.remove(account)
                self.pop(account, None)
