"""The sums of YARN's two resource calculators, in steps of the minimum allocation."""

import math
from collections.abc import Callable
from typing import Final

from capledger.core.capacities.calculator import dominant_shares
from capledger.events import Resource
from capledger.events.floats import float32

_LARGEST: Final = 2**63 - 1
_LARGEST_FLOAT: Final = 2.0**63


def _toward_zero(amount: int, step: int) -> int:
    if not step:
        return amount
    return amount - amount % step if amount >= 0 else amount + -amount % step


def _up(amount: int, step: int) -> int:
    return _toward_zero(amount + step - 1, step) if step else amount


def _whole(number: float) -> int:
    """As Java casts it."""
    if abs(number) < _LARGEST_FLOAT:
        return int(number)
    return 0 if math.isnan(number) else _LARGEST if number > 0 else -_LARGEST


def _quotient(part: int, of: int) -> float:
    if not of:
        return math.copysign(math.inf, part) if part else 0.0
    return float32(float32(part) / float32(of))


class ByMemory:
    """Only memory counts. A result has one vcore if it has any memory."""

    def __init__(self, step: Resource) -> None:
        self.step = step

    def each(self, amount: Resource, change: Callable[[int, int], int]) -> Resource:
        memory = change(amount.memory, self.step.memory)
        return Resource(memory, int(memory > 0))

    def above(self, left: Resource, right: Resource, whole: Resource) -> bool:
        return left.memory > right.memory

    def fits(self, amount: Resource, room: Resource) -> bool:
        return amount.memory <= room.memory

    def holds_one(self, amount: Resource, room: Resource) -> bool:
        return self.fits(amount, room)

    def is_any(self, amount: Resource) -> bool:
        return amount.memory > 0

    def ratio(self, part: Resource, of: Resource) -> float:
        return _quotient(part.memory, of.memory)

    def times_up(self, amount: Resource, factor: float) -> Resource:
        return self.each(amount, lambda n, step: _up(_whole(n * factor + 0.5), step))

    def times_down(self, amount: Resource, factor: float) -> Resource:
        return self.each(amount, lambda n, step: _toward_zero(_whole(n * factor), step))

    def round_up(self, amount: Resource) -> Resource:
        return self.each(amount, _up)

    def round_down(self, amount: Resource) -> Resource:
        return self.each(amount, _toward_zero)

    def split(self, amount: Resource, ways: float) -> Resource:
        return self.each(amount, lambda n, _: math.ceil(float32(float32(n) / ways)) if ways else 0)

    def percent(self, amount: Resource, percent: float) -> Resource:
        return self.each(amount, lambda n, _: _up(int(n * percent), 100) // 100)

    def normalised(self, amount: Resource, largest: Resource) -> Resource:
        memory = min(_up(max(amount.memory, self.step.memory), self.step.memory), largest.memory)
        return Resource(memory, int(memory > 0))

    def lesser(self, left: Resource, right: Resource, whole: Resource) -> Resource:
        return right if self.above(left, right, whole) else left

    def greater(self, left: Resource, right: Resource, whole: Resource) -> Resource:
        return right if self.above(right, left, whole) else left


class ByDominantShare(ByMemory):
    """Every resource counts, and amounts compare by their largest shares of a whole."""

    def each(self, amount: Resource, change: Callable[[int, int], int]) -> Resource:
        step, others = self.step, {}
        for name, n in amount.others.items():
            if changed := change(n, step.others.get(name, 0)):
                others[name] = changed
        memory, vcores = change(amount.memory, step.memory), change(amount.vcores, step.vcores)
        return Resource(memory, vcores, others)

    def above(self, left: Resource, right: Resource, whole: Resource) -> bool:
        if not whole:
            return left != right and right.fits_in(left)
        return dominant_shares(left, whole) > dominant_shares(right, whole)

    def fits(self, amount: Resource, room: Resource) -> bool:
        if amount.memory > room.memory or amount.vcores > room.vcores:
            return False
        return not (amount.others or room.others) or min((room - amount).amounts().values()) >= 0

    def holds_one(self, amount: Resource, room: Resource) -> bool:
        """What is not asked for may be overdrawn."""
        offered = room.amounts()
        return all(n <= offered.get(name, 0) for name, n in amount.amounts().items() if n)

    def is_any(self, amount: Resource) -> bool:
        return max(amount.memory, amount.vcores, *amount.others.values()) > 0

    def ratio(self, part: Resource, of: Resource) -> float:
        largest = max(0.0, _quotient(part.memory, of.memory), _quotient(part.vcores, of.vcores))
        for name, n in part.others.items():
            largest = max(largest, _quotient(n, of.others.get(name, 0)))
        return largest

    def times_up(self, amount: Resource, factor: float) -> Resource:
        return self.each(amount, lambda n, step: _up(-_whole(-float32(n * factor) // 1), step))

    def normalised(self, amount: Resource, largest: Resource) -> Resource:
        rounded, most = (
            self.each(amount, lambda n, step: _up(max(n, step), step)),
            largest.amounts(),
        )
        return Resource.of(
            {name: min(n, most.get(name, n)) for name, n in rounded.amounts().items()}
        )
