"""What each queue has left of its guarantee, as far as it is more, less or just nothing."""

from typing import Final

from capledger.events import QueuePath
from capledger.projections.accounts import USED
from capledger.projections.view import View

# Three bits for each resource on each partition, so that it is quick to make and to compare.
SPARE: Final = 1
FULL: Final = 2
OVER: Final = 4
_BITS: Final = 3


def room_of(view: View, queue: QueuePath) -> int:
    """The lowest three bits sum up the others."""
    signs = every = 0
    for partition in view.cluster.partitions:
        if (capacity := view.capacity(queue, partition)) is None:
            continue
        promised, used = capacity.minimum, view.tally((USED, queue, partition, ""))
        if used.count or promised.memory or promised.vcores:
            left = [promised.memory - used.memory, promised.vcores - used.vcores]
            if promised.others:
                left += [n - used.others.get(name, 0) for name, n in promised.others.items()]
            for amount in left:
                sign = SPARE if amount > 0 else OVER if amount < 0 else FULL
                signs, every = signs << _BITS | sign, every | sign
    return signs << _BITS | every


def is_overcommitted(view: View, queue: QueuePath) -> tuple[int, ...]:
    room = room_of(view, queue)
    return (room,) if room & OVER else ()


def is_partly_full(view: View, queue: QueuePath) -> tuple[int, ...]:
    room = room_of(view, queue)
    return (room,) if room & SPARE and room & (FULL | OVER) else ()


FOLLOW_ROOM: Final = is_overcommitted, is_partly_full
