"""What nodes, masters, clients and administrators ask of the scheduler: one line of a scenario."""

from typing import Literal

from msgspec import Struct

from capledger.events import Partition, Resource
from capledger.events.vocabulary.event import snake_case

ONLY_ON_THE_REAL_RM = ("restart", "set_health", "decommission", "resize_container")


class Command(
    Struct, frozen=True, kw_only=True, tag_field="do", tag=snake_case, forbid_unknown_fields=True
):
    pass


class Sized(Command, frozen=True, kw_only=True):
    memory: int = 1024
    vcores: int = 1
    others: dict[str, int] = {}  # A scenario names these beside `memory`.

    @property
    def size(self) -> Resource:
        return Resource.of({"memory": self.memory, "vcores": self.vcores, **self.others})


class Configure(Command, frozen=True):
    properties: dict[str, str] = {}
    scheduler: Literal["capacity", "fair"] = "capacity"


class Refresh(Command, frozen=True):
    properties: dict[str, str] = {}


class AddLabel(Command, frozen=True):
    label: Partition
    exclusive: bool = True


class AddNode(Sized, frozen=True):
    node: str
    label: Partition = ""
    rack: str = "/default-rack"


class ResizeNode(Sized, frozen=True):
    node: str


class Relabel(Command, frozen=True):
    node: str
    label: Partition = ""


class RemoveNode(Command, frozen=True):
    node: str


class Heartbeat(Command, frozen=True):
    node: str | None = None


class Submit(Sized, frozen=True):
    app: int
    queue: str = "default"
    user: str = "alice"
    label: Partition | None = None
    priority: int = 0
    attempts: int = 1


class Ask(Sized, frozen=True):
    app: int
    priority: int = 1
    count: int = 1
    label: Partition | None = None
    nodes: tuple[str, ...] = ()
    racks: tuple[str, ...] = ()
    relax: bool = True


class Blacklist(Command, frozen=True):
    app: int
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


class Complete(Command, frozen=True):
    app: int
    container: int


class Release(Command, frozen=True):
    app: int
    container: int


class Preempt(Command, frozen=True):
    app: int = 0
    container: int = 0
    node: str | None = None


class Move(Command, frozen=True):
    app: int
    queue: str


class Finish(Command, frozen=True):
    app: int


class Kill(Command, frozen=True):
    app: int


class ManageQueues(Command, frozen=True):
    pass


class Snapshot(Command, frozen=True):
    name: str = "snapshot"


class RefusedError(Exception):
    """The RM would refuse this call."""
