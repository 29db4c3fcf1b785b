"""One figure of one queue, over time."""

from msgspec import Struct

from capledger.events import Partition, QueuePath


class Series(Struct):
    """One value for each bucket; None where the input tells nothing of it."""

    queue: QueuePath
    partition: Partition
    figure: str
    mean: list[float | None]  # Weighted by time.
    peak: list[int | None]
