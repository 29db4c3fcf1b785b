"""An application: its attempt, and what it holds and asks for."""

from typing import Literal, TypeAlias

from msgspec import Struct

from capledger.events import (
    AppId,
    AskChanged,
    ContainerId,
    ImpossibleEventError,
    NodeId,
    Partition,
    QueuePath,
    Resource,
)

AttemptState: TypeAlias = Literal["held_back", "pending", "active"]


class Container(Struct, gc=False):
    """An allocation or a reservation. None stands for what the input has not told."""

    id: ContainerId
    node: NodeId | None
    partition: Partition | None  # Its node's. None: one of the labels.
    size: Resource | None
    reserved: bool = False
    asked_partition: Partition | None = None


class Ask(Struct, frozen=True, gc=False):
    size: Resource
    count: int
    partition: Partition


class App(Struct):
    id: AppId
    queue: QueuePath
    user: str
    am_size: Resource | None
    am_partition: Partition | None
    am_asked_partition: Partition | None  # Where the next attempt will ask for its AM.
    attempt: AttemptState | None = None
    master: ContainerId | None = None  # The attempt's first container, even once it has ended.
    containers: dict[ContainerId, Container] = {}
    reservations: dict[ContainerId, Container] = {}
    reservations_guessed: bool = False  # Their sizes are right, but their ids may be swapped.
    asks: dict[int, Ask] = {}
    blacklist: set[str] = set()

    def holdings(self) -> list[Container]:
        return [*self.containers.values(), *self.reservations.values()]

    def holding(self, container: ContainerId) -> Container:
        held = self.containers.get(container) or self.reservations.get(container)
        if held is None:
            raise ImpossibleEventError(f"{self.id} does not hold {container}")
        return held

    def reservation(self, container: ContainerId) -> Container:
        if container not in self.reservations:
            raise ImpossibleEventError(f"{self.id} has no reservation {container}")
        return self.reservations[container]

    def ask(self, priority: int) -> Ask:
        if priority not in self.asks:
            raise ImpossibleEventError(f"{self.id} asks for nothing at priority {priority}")
        return self.asks[priority]

    def start_attempt(self, *, held_back: bool) -> None:
        if self.attempt is not None:
            raise ImpossibleEventError(
                f"{self.id} has an attempt already; it may have one at a time"
            )
        self.attempt = "held_back" if held_back else "pending"

    def advance_attempt(self, expected: AttemptState, reached: AttemptState) -> None:
        self._need_attempt()
        if self.attempt != expected:
            raise ImpossibleEventError(
                f"{self.id} is {self.attempt}; only an attempt that is {expected} becomes {reached}"
            )
        self.attempt = reached

    def finish_attempt(self) -> None:
        self._need_attempt()
        self.attempt = self.master = None
        self.am_partition = self.am_asked_partition
        self.asks, self.blacklist = {}, set()

    def move(self, queue: QueuePath) -> None:
        self.queue = queue
        if self.attempt == "active":
            self.attempt = "pending"

    def change_ask(self, changed: AskChanged) -> None:
        self._need_attempt()
        if changed.count < 0:
            raise ImpossibleEventError("an ask's count cannot be negative")
        self.asks.pop(changed.priority, None)
        if changed.count:
            self.asks[changed.priority] = Ask(changed.size, changed.count, changed.partition)

    def change_blacklist(self, added: tuple[str, ...], removed: tuple[str, ...]) -> None:
        self._need_attempt()
        self.blacklist = self.blacklist.union(added).difference(removed)

    def answer_ask(self, priority: int) -> Ask:
        ask = self.ask(priority)
        del self.asks[priority]
        if ask.count > 1:
            self.asks[priority] = Ask(ask.size, ask.count - 1, ask.partition)
        return ask

    def take(self, held: Container) -> None:
        self._need_attempt()
        if held.id in self.containers:
            raise ImpossibleEventError(f"{self.id} holds {held.id} already")
        if held.id in self.reservations:
            raise ImpossibleEventError(f"{held.id} is reserved; container_unreserved comes first")
        if held.reserved:
            self.reservations[held.id] = held
            return
        self.containers[held.id] = held
        if self.master is None:
            self.master, self.am_partition = held.id, held.partition
            asked = held.asked_partition
            self.am_asked_partition = held.partition if asked is None else asked
            self.am_size = self.am_size or held.size

    def give_up(self, held: Container) -> None:
        if held.reserved:
            del self.reservations[held.id]
            self.reservations_guessed &= bool(self.reservations)
        else:
            del self.containers[held.id]

    def _need_attempt(self) -> None:
        if self.attempt is None:
            raise ImpossibleEventError(f"{self.id} has no attempt; attempt_started comes first")
