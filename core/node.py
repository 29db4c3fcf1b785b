"""A node, and what is on it."""

from msgspec import Struct

from capledger.core.app import Container
from capledger.events import AppId, ContainerId, ImpossibleEventError, NodeId, Partition, Resource


class Lingering(Struct, frozen=True, gc=False):
    """A container that the RM has ended, and its node has not."""

    app: AppId
    size: Resource | None
    was_master: bool


class Node(Struct):
    id: NodeId
    size: Resource
    partition: Partition
    occupants: set[tuple[AppId, ContainerId]] = set()  # The reservation among them.
    reservation: ContainerId | None = None
    lingering: dict[ContainerId, Lingering] = {}
    draining: bool = False

    @property
    def names(self) -> set[str]:
        """A blacklist may name the node by its id or by its host."""
        return {self.id, self.id.rpartition(":")[0] or self.id}

    def take(self, app: AppId, held: Container) -> None:
        if held.reserved:
            if self.reservation is not None:
                raise ImpossibleEventError(
                    f"{self.id} is reserved for {self.reservation}; a node has one reservation"
                )
            self.reservation = held.id
        self.occupants.add((app, held.id))

    def give_up(self, app: AppId, held: Container) -> None:
        self.occupants.remove((app, held.id))
        if held.reserved:
            self.reservation = None

    def lingering_size(self, container: ContainerId) -> Resource | None:
        if container not in self.lingering:
            raise ImpossibleEventError(f"{container} does not linger on {self.id}")
        return self.lingering[container].size

    def vacate(self, container: ContainerId) -> None:
        self.lingering_size(container)
        del self.lingering[container]
