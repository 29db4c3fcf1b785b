"""A queue, and what is in it."""

from msgspec import Struct

from capledger.events import (
    AppId,
    Partition,
    QueuePath,
    Resource,
)


class Queue(Struct):
    path: QueuePath
    leaf: bool
    auto_created: bool = False
    children: list[QueuePath] = []
    apps: set[AppId] = set()
    entitled: dict[Partition, bool] = {}  # To its template's capacity. Unknown where not listed.
    am_limits: dict[Partition, Resource] = {}
    template_shares: dict[Partition, float] = {}
    visited: list[QueuePath] = []  # The children in the RM's order, which breaks ties.

    @property
    def parent(self) -> QueuePath:
        return self.path.rpartition(".")[0]
