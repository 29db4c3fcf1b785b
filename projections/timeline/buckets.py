"""A figure over any length of time, in a bounded number of buckets that double in width."""

from dataclasses import dataclass
from itertools import zip_longest


@dataclass(slots=True)
class Bucket:
    area: int  # The figure times the ticks for which it held.
    ticks: int  # For which it was known.
    peak: int

    @property
    def mean(self) -> int | float:
        return round(self.area / self.ticks, 3) if self.ticks else self.peak


class Track:
    """A step function. It costs nothing while it keeps its value."""

    def __init__(self) -> None:
        self.value: int | None = None
        self._buckets: list[Bucket | None] = []
        self._since, self._width = 0, 1

    def step(self, value: int | None, tick: int, width: int) -> None:
        """The last value has held up to `tick`. `width` is a power of two, and never shrinks."""
        self._widen(width)
        held, since = self.value, self._since
        self.value, self._since = value, max(tick, since)
        while held is not None and since < tick:
            index = since // width
            until = min(tick, (index + 1) * width)
            self._add(index, held, until - since)
            since = until

    def end(self, tick: int, width: int) -> None:
        """The last value counts towards the peak, though it has held for no time."""
        last = self.value
        self.step(None, tick, width)
        if last is not None:
            self._add(tick // width, last, 0)

    def buckets(self, count: int, width: int) -> list[Bucket | None]:
        """None where the figure was not known at any time."""
        self._widen(width)
        return self._buckets + [None] * (count - len(self._buckets))

    def _add(self, index: int, value: int, ticks: int) -> None:
        if index >= len(self._buckets):
            self._buckets += [None] * (index + 1 - len(self._buckets))
        if bucket := self._buckets[index]:
            bucket.area += value * ticks
            bucket.ticks += ticks
            if value > bucket.peak:
                bucket.peak = value
        else:
            self._buckets[index] = Bucket(value * ticks, ticks, value)

    def _widen(self, width: int) -> None:
        while self._width < width:
            pairs = zip_longest(self._buckets[::2], self._buckets[1::2])
            self._buckets = [_joined(*pair) for pair in pairs]
            self._width *= 2


def _joined(first: Bucket | None, second: Bucket | None) -> Bucket | None:
    if not (first and second):
        return first or second
    return Bucket(
        first.area + second.area, first.ticks + second.ticks, max(first.peak, second.peak)
    )


def width_for(tick: int, most_buckets: int) -> int:
    """The least power of two at which that many buckets reach past the tick."""
    return 1 << (tick // most_buckets).bit_length()
