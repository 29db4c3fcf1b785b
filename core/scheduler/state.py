"""What the scheduler reads, and what it remembers that is no fact of the cluster."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr, trait

from capledger import events as ev
from capledger.core.app import App
from capledger.core.capacities.capacity import Capacity
from capledger.core.queue import Queue
from capledger.core.rules import Rulebook
from capledger.core.scheduler.policies import Policies, Policy
from capledger.core.settings import Share
from capledger.events import NOTHING, ContainerId, NodeId, Partition, QueuePath, Resource

ANYWHERE: Final = "*"


@trait
@mypyc_attr(allow_interpreted_subclasses=True)
class Books(Rulebook):
    """A release decides from its own books, right or wrong. They follow each event at once.

    An app's event changes what is used or pending only in that app's queues, old and new.
    """

    @abstractmethod
    def bounds(self, queue: QueuePath, partition: Partition) -> Capacity: ...

    @abstractmethod
    def used(self, queue: QueuePath, partition: Partition, user: str = "") -> Resource: ...

    @abstractmethod
    def used_fractions(self, queue: Queue, partition: Partition) -> tuple[float, float]: ...

    @abstractmethod
    def reserved(self, queue: QueuePath) -> Resource: ...

    @abstractmethod
    def has_pending(self, queue: QueuePath, partition: Partition) -> bool: ...

    @abstractmethod
    def am_used(self, leaf: Queue, partition: Partition, user: str = "") -> Resource: ...

    @abstractmethod
    def free(self, node: NodeId) -> Resource: ...

    @abstractmethod
    def attempts(self, leaf: QueuePath, state: str, user: str = "") -> int: ...

    @abstractmethod
    def runnable(self, queue: QueuePath) -> int: ...


class Denial(NamedTuple):
    """Why the scheduler passed something over."""

    subject: str  # A node, a queue or an app.
    limit: str
    key: str | None  # The setting behind that limit.
    arithmetic: dict[str, object]


class Yardstick(NamedTuple):
    """A managed parent, as its template was last measured against it."""

    configured: Share
    absolute: float
    cluster: Resource


class Wish:
    """An ask's part for one node, one rack or anywhere."""

    def __init__(self, size: Resource, count: int, relaxes: bool = True) -> None:
        self.size, self.count, self.relaxes = size, count, relaxes


@dataclass(eq=False, slots=True)
class Attempt:
    number: int = 1
    began: int = 0
    containers_made: int = 0
    most_containers: int = 0
    running: bool = False  # Its AM has started.
    wishes: dict[int, dict[str, Wish]] = field(default_factory=dict)  # By priority, then place.
    answered: dict[ContainerId, int] = field(default_factory=dict)  # Priorities, while unfetched.
    reserved: dict[int, dict[NodeId, ContainerId]] = field(default_factory=dict)
    renewals: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    offers: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    offers_off_label: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    partitions_asked: set[Partition] = field(default_factory=set)
    headroom_from: QueuePath | None = None
    memory: int = 0  # Of its containers.
    ranked_use: int = 0  # That memory, as the fair order last saw it,
    ranked_demand: int = 0  # and with what was asked for then.
    needs_ranking: bool = False
    slipped_in: bool = False  # The fair order has it, though it was not activated.


@dataclass(eq=False, slots=True)
class Job:
    """An app, from its submission to its end."""

    id: ev.AppId
    number: int
    label: Partition | None = None  # For asks that name none.
    submitted: int = 0
    precedence: tuple[int, int] = (0, 0)  # The highest priority first, then the oldest.
    attempts_allowed: int = 1
    failures: int = 0
    finishing: bool = False
    attempt: Attempt = field(default_factory=Attempt)
    fetched: int = 0  # A scenario names a container by its number in this count.
    containers: dict[int, ContainerId] = field(default_factory=dict)  # The live ones,
    numbers: dict[ContainerId, int] = field(default_factory=dict)  # and the other way round.


@dataclass(eq=False, slots=True)
class Host:
    id: NodeId
    name: str
    rack: str
    was_labelled: bool = False
    containers: dict[ContainerId, ev.AppId] = field(default_factory=dict)  # Lingering ones too.
    most_containers: int = 0
    starting: list[ContainerId] = field(default_factory=list)
    launched: set[ContainerId] = field(default_factory=set)


@dataclass(eq=False, slots=True)
class Users:
    """What a leaf keeps towards its user limit."""

    ratios: dict[str, dict[Partition, float]] = field(default_factory=dict)  # Has every user.
    ratio: dict[Partition, float] = field(default_factory=dict)
    asking: dict[str, set[ev.AppId]] = field(default_factory=dict)
    active: set[str] = field(default_factory=set)
    used_by_active: dict[Partition, Resource] = field(default_factory=dict)
    weights: float | None = None  # Of the active users, once they have been added up.
    only_waiting: int = 0
    counted_at: tuple[int, int] | None = None  # `State.turns` and the users, at that count.
    limits: dict[tuple[Partition, bool], Resource] = field(default_factory=dict)
    weighted_limits: dict[tuple[Partition, bool, str], Resource] = field(default_factory=dict)
    turned_away: dict[tuple[Partition, bool, str], Resource] = field(default_factory=dict)
    old_guarantees: dict[Partition, Resource] | None = None  # While a refresh is under way.
    noted: Resource = NOTHING  # The leaf's limit, as the AM limit last took note of it.
    leftovers: list[tuple[Job, App]] = field(default_factory=list)  # Gone, but still waiting.


@dataclass(eq=False, slots=True)
class Lineup:
    """A leaf's apps in order, until one comes or goes."""

    by_precedence: list[Job]
    by_fairness: list[Job] | None = None
    changed: dict[ev.AppId, None] = field(default_factory=dict)  # Since that order was settled.


class State:
    def __init__(self, books: Books, emit: Callable[[ev.Event], None], policies: Policies) -> None:
        self.books, self.cluster, self.policies = books, books.cluster, policies
        self._emit = emit
        self.on_denial: Callable[[Denial], None] | None = None
        self.jobs: dict[ev.AppId, Job] = {}
        self.hosts: dict[NodeId, Host] = {}
        self.users: dict[QueuePath, Users] = defaultdict(Users)
        self.stopped: set[QueuePath] = set()
        self.favoured: dict[tuple[QueuePath, Partition], dict[QueuePath, float]] = {}
        self.yardsticks: dict[tuple[QueuePath, Partition], Yardstick] = {}
        self.without_minimum: set[tuple[QueuePath, Partition]] = set()
        self.lost_masters: list[tuple[App, bool]] = []  # True if it counts as the app's failure.
        self.to_fetch: dict[ev.AppId, None] = {}
        self.attempts_begun = 0
        self.turns = 0  # Counts the events that may change the state of an attempt.
        self.known_apps: set[int] = set()  # Also those that have ended, or were rejected.
        self.touched: set[QueuePath] = set()  # Leaves that their parents have yet to rank again.
        self.may_put_off = self.has_put_off = False  # The recalculation after a node has joined.
        self._lineups: dict[QueuePath, Lineup] = {}

    def emit(self, event: ev.Event) -> None:
        """Notes what the event puts out of date, too."""
        if isinstance(event, (ev.ContainerEvent, ev.AskChanged)):
            leaf = self.cluster.apps[event.app].queue
            self.touched.add(leaf)
            if (lineup := self._lineups.get(leaf)) and lineup.by_fairness is not None:
                lineup.changed[event.app] = None
        elif not isinstance(event, (ev.ContainerVacated, ev.AmLimitSet)):
            self.turns += 1
            self._forget_order(event)
        self._emit(event)

    def _forget_order(self, event: ev.Event) -> None:
        leaves = [event.queue] if isinstance(event, (ev.AppSubmitted, ev.AppMoved)) else []
        if isinstance(event, ev.AppEvent) and event.app in self.cluster.apps:
            leaves.append(self.cluster.apps[event.app].queue)
        self.touched.update(leaves)
        for leaf in self._lineups.keys() & leaves:
            if isinstance(event, (ev.AppSubmitted, ev.AppMoved, ev.AppFinished)):
                del self._lineups[leaf]
            else:
                self._lineups[leaf].by_fairness = None
        if isinstance(event, ev.QueuesConfigured):
            self._lineups.clear()

    def lineup(self, leaf: Queue) -> Lineup:
        if leaf.path not in self._lineups:
            jobs = map(self.jobs.__getitem__, leaf.apps)
            self._lineups[leaf.path] = Lineup(sorted(jobs, key=attrgetter("precedence")))
        return self._lineups[leaf.path]

    def policy(self, queue: QueuePath) -> Policy:
        return self.policies.known.get(queue) or self.policies.of(self.books, queue)

    def users_of(self, leaf: QueuePath) -> Users:
        return self.users[leaf]

    def deny(self, subject: str, limit: str, key: str | None = None, **arithmetic: object) -> None:
        if self.on_denial:
            self.on_denial(Denial(subject, limit, key, arithmetic))
