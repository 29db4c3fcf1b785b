"""What the reader remembers of the lines printed in one run of the RM."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, Literal

from msgspec.structs import force_setattr
from mypy_extensions import mypyc_attr

from capledger.events import (
    DEFAULT_PARTITION,
    NOTHING,
    UNKNOWN,
    AppId,
    ContainerEvent,
    ContainerId,
    Event,
    NodeId,
    Outcome,
    Partition,
    QueuePath,
    QueueReported,
    Resource,
    Underway,
    UserReported,
    lineage,
)
from capledger.events.rm_log.printed_queues import PrintedConfiguration, QueueNames

HELD_BACK: Final = 8
_REMEMBERED: Final = 5000


@mypyc_attr(serializable=True)
class Held:
    """A container or a reservation. None stands for what has not been printed."""

    def __init__(
        self,
        container: ContainerId,
        app: "SeenApp",
        node: NodeId | None = None,
        size: Resource | None = None,
        partition: Partition | None = None,
        *,
        reserved: bool = False,
        was_reserved: bool = False,
    ) -> None:
        self.id, self.app, self.node = container, app, node
        self.size, self.partition = size, partition
        self.reserved, self.was_reserved, self.audited = reserved, was_reserved, False


@mypyc_attr(serializable=True)
@dataclass(eq=False)
class SeenApp:
    id: AppId
    queue: QueuePath
    user: str
    attempt: Literal["held_back", "pending", "active"] | None = None
    outcome: Outcome = "completed"
    being_admitted: bool = False
    attempt_done: bool = False
    ending: bool = False
    asked_partition: Partition | None = None
    containers: dict[ContainerId, Held] = field(default_factory=dict)
    reservations: dict[ContainerId, Held] = field(default_factory=dict)
    ever_reserved: set[ContainerId] = field(default_factory=set)  # Since it last had none.
    asks: dict[int, tuple[Resource, int, Partition]] = field(default_factory=dict)
    # Of an app from before the log began.
    earlier: bool = False
    leaf_name: str = UNKNOWN
    attempt_assumed: bool = False
    reserves_unseen: bool = False  # It may have reservations that we do not hold.


@mypyc_attr(serializable=True)
@dataclass
class Ending:
    """What has been printed of the end of a container from before the log began."""

    container: ContainerId
    lingers: bool
    released: bool = False
    user: str = UNKNOWN
    leaf: str | None = None
    label: Partition | None = None
    size: Resource | None = None
    node: NodeId | None = None


@mypyc_attr(serializable=True)
@dataclass(eq=False)
class SeenNode:
    size: Resource
    partition: Partition
    size_inferred: bool = False
    earlier: bool = False
    next_partition: Partition | None = None
    containers: dict[ContainerId, Held] = field(default_factory=dict)
    lingering: dict[ContainerId, Held] = field(default_factory=dict)
    reservation: Held | None = None


def remember(recent: dict[str, None], name: str) -> None:
    recent[name] = None
    if len(recent) > 2 * _REMEMBERED:
        for old in list(recent)[:_REMEMBERED]:
            del recent[old]


@mypyc_attr(serializable=True)
class Run:
    def __init__(self, events: list[Event]) -> None:
        self.events = events
        self.line = 0
        self.time: str | None = None
        self.release: str | None = None
        self.restart()

    def restart(self) -> None:
        """Forgets the run, but not the place in the log, nor the release of the process."""
        self.in_rm_banner = False
        self.scheduler: str | None = None  # None until a run starts.

        self.configuration = PrintedConfiguration()
        self.queues = QueueNames()
        self.partitions: set[Partition] = set()
        self.relabelling_kills = False
        self.labels: dict[NodeId, Partition] = {}
        self.labelled_nodes: dict[Partition, int] = {}
        self.registered: dict[NodeId, Resource] = {}
        self.nodes: dict[NodeId, SeenNode] = {}
        self.cluster_size = NOTHING
        self.apps: dict[AppId, SeenApp] = {}
        self.containers: dict[ContainerId, Held] = {}
        self.lingering: dict[ContainerId, NodeId] = {}
        self.has_opportunistic = False
        self.resizing: dict[ContainerId, Resource] = {}  # To the size that was asked for.

        self.ended: dict[AppId, None] = {}  # The last few, of which late lines may still tell.
        self.asks_untold: set[AppId] | None = None  # None until an app's are.
        self.asks_logged = False

        self.mid_run = False
        self.lingering_earlier: dict[ContainerId, Resource | None] = {}
        self.just_ended: dict[ContainerId, None] = {}  # The last few that did not linger.
        self.resizing_earlier: set[AppId] = set()
        self.moved_unlabelled: set[ContainerId] = set()
        self.chain: list[str] = []  # The parents printed since the root last was.
        self.muted = False  # In a move that we cannot follow.
        # At the start of a file: what has been printed, and what does not follow from the last.
        self.on_trial: set[str] | None = None
        self.surprises: set[str] = set()
        self.printed_apps: int | None = None

        # A parent's `used` as last printed, and what has changed it since.
        self.printed_used: dict[QueuePath, Resource] = {}
        self.unprinted: dict[QueuePath, list[tuple[Resource, int]]] = defaultdict(list)

        # Steps that take the RM several lines to tell.
        self.leaf: QueuePath | None = None
        self.in_hand: SeenApp | None = None
        self.opening: Held | None = None
        self.ending: Ending | None = None
        self.asking: SeenApp | None = None
        self.listing: tuple[SeenApp | None, dict[int, tuple[Resource, int, Partition]]] = None, {}
        self.retrying: tuple[SeenApp, NodeId] | None = None
        self.arriving: AppId | None = None
        self.activated_early: AppId | None = None
        self.arriving_under = ""
        self.moving: SeenApp | None = None
        self.after_move: list[tuple[int, str | None, Callable[[], None]]] = []
        self.left_by_move: dict[QueuePath, QueueReported] = {}
        self.underway: dict[QueuePath, Underway] = {}
        self.postponed: list[tuple[int, str | None, Callable[[], None]]] = []
        self.waiting_for: str | None = None
        self.conclude: Callable[..., None] | None = None

    def emit(self, event: Event) -> None:
        if self.muted and isinstance(event, QueueReported | UserReported):
            return
        force_setattr(event, "line", self.line)
        force_setattr(event, "time", self.time)
        self.events.append(event)

    def expect(self, subject: str, *, as_expected: bool) -> None:
        """Only a file's first print of each total can tell that lines are missing before it."""
        if self.on_trial is not None and subject not in self.on_trial:
            self.on_trial.add(subject)
            self.surprises |= set() if as_expected else {subject}

    def surprise(self, subject: str) -> None:
        self.expect(subject, as_expected=False)

    @property
    def may_have_labels(self) -> bool:
        return self.mid_run or bool(self.labelled_nodes)

    def amend(self, kind: type[ContainerEvent], container: ContainerId, **told: object) -> None:
        """Adds what a later line tells to one of the events that the reader still holds back."""
        for event in self.events[-HELD_BACK:]:
            if isinstance(event, kind) and event.container == container:
                for name, value in told.items():
                    force_setattr(event, name, value)

    def wait_for(self, topic: str, conclude: Callable[..., None]) -> None:
        """Concludes a step, as of this line, once a line on another topic shows that it is over."""
        line, time = self.line, self.time
        self.waiting_for = topic
        self.conclude = lambda *told: self._as_of(line, time, lambda: conclude(*told))

    def stop_waiting(self, *told: object) -> None:
        conclude, self.conclude, self.waiting_for = self.conclude, None, None
        if conclude:
            conclude(*told)

    def postpone(self, action: Callable[[], None]) -> None:
        self.postponed.append((self.line, self.time, action))

    def catch_up(self) -> None:
        postponed, self.postponed = self.postponed, []
        for line, time, action in postponed:
            self._as_of(line, time, action)

    def _as_of(self, line: int, time: str | None, action: Callable[[], None]) -> None:
        now = self.line, self.time
        self.line, self.time = line, time
        action()
        self.line, self.time = now

    def get_underway(self, queue: QueuePath, used: Resource, containers: int, apps: int) -> None:
        so_far = self.underway.get(queue, Underway())
        self.underway[queue] = Underway(
            so_far.used + used, so_far.containers + containers, so_far.apps + apps
        )

    def changes_used(self, held: Held, sign: int) -> None:
        if held.partition == DEFAULT_PARTITION and held.size is not None:
            for parent in lineage(held.app.queue)[1:]:
                changes = self.unprinted[parent]
                changes.append((held.size, sign))
                if len(changes) > _REMEMBERED:  # Some logs never print a parent.
                    changes[:] = [(sum((size * by for size, by in changes), NOTHING), +1)]

    def rise_in_used(self, parent: QueuePath, printed: Resource) -> Resource | None:
        if self.mid_run and parent not in self.printed_used:
            return None
        changes = (size * sign for size, sign in self.unprinted[parent])
        return printed - sum(changes, self.printed_used.get(parent, NOTHING))
