"""Which of some changes add up to a gap. Changes of one amount are counted, not enumerated."""

from typing import Final

from capledger.events import NOTHING, Resource

_MOST_SUMS: Final = 512  # With more, a total could be almost anything.


class Alike:
    """Changes of one amount, of which any number may have happened."""

    def __init__(self, amount: Resource) -> None:
        self.amount = amount
        self.count = 0
        self.names: list[str] = []  # Of those that have one.

    def times_in(self, gap: Resource) -> int | None:
        amounts = self.amount.amounts()
        name = next(name for name in amounts if amounts[name])
        times = gap.amounts().get(name, 0) // amounts[name]
        return times if 0 <= times <= self.count and self.amount * times == gap else None

    def named(self, times: int) -> list[str] | None:
        """None if it cannot be told which they were."""
        return self.names if times == self.count else None if times else []


class Sums:
    def __init__(self, kinds: list[Alike]) -> None:
        """The most numerous kind is left to a division."""
        kinds = sorted(kinds, key=lambda kind: kind.count)
        self._most = kinds.pop()
        # With the names of the changes that give each. None: there is more than one way.
        self._ways: dict[Resource, list[str] | None] = {NOTHING: []}
        self.are_too_many = not all(self._add(kind) for kind in kinds)

    def _add(self, kind: Alike) -> bool:
        if len(self._ways) * (kind.count + 1) > _MOST_SUMS:
            return False
        for total, way in list(self._ways.items()):
            for times in range(1, kind.count + 1):
                total += kind.amount
                self._ways[total] = None if total in self._ways else _both(way, kind.named(times))
        return True

    def behind(self, gap: Resource) -> list[str] | None:
        """The names of the changes that are surely in the gap. None if no sum gives it."""
        ways = [
            _both(way, self._most.named(times))
            for total, way in self._ways.items()
            if (times := self._most.times_in(gap - total)) is not None
        ]
        if not ways:
            return None
        return ways[0] or [] if len(ways) == 1 else []


def _both(some: list[str] | None, others: list[str] | None) -> list[str] | None:
    return None if some is None or others is None else some + others
