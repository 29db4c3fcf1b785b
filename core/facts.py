"""What is where in one run of the RM, as data that can be stored."""

from msgspec import Struct, field

from capledger import events as ev
from capledger.core.app import App
from capledger.core.node import Node
from capledger.core.queue import Queue
from capledger.core.settings import Settings


class Facts(Struct):
    started: ev.RmStarted = ev.RmStarted()
    settings: Settings = Settings()
    partitions: dict[ev.Partition, bool | None] = field(default_factory=lambda: {"": True})
    queues: dict[ev.QueuePath, Queue] = field(
        default_factory=lambda: {ev.ROOT: Queue(ev.ROOT, leaf=False)}
    )
    nodes: dict[ev.NodeId, Node] = {}
    apps: dict[ev.AppId, App] = {}
    other_resource_types: set[str] = set()
    replies: tuple[ev.Reply, ...] = ()  # The last set.
