"""The facts of one run of the RM. Hands each event to every aggregate that it touches."""

from msgspec.structs import replace

from capledger import events as ev
from capledger.core.app import App, Container
from capledger.core.dispatch import on
from capledger.core.facts import Facts
from capledger.core.node import Lingering, Node
from capledger.core.queue_tree import QueueTree
from capledger.core.settings import Settings
from capledger.events import ImpossibleEventError, Resource


class Cluster:
    def __init__(self, facts: Facts) -> None:
        self.started, self.settings, self.replies = facts.started, facts.settings, facts.replies
        self.partitions, self.other_resource_types = facts.partitions, facts.other_resource_types
        self.queues, self.nodes, self.apps = QueueTree(facts.queues), facts.nodes, facts.apps

    def facts(self) -> Facts:
        return Facts(
            self.started,
            self.settings,
            self.partitions,
            self.queues.by_path,
            self.nodes,
            self.apps,
            self.other_resource_types,
            self.replies,
        )

    def app(self, app: ev.AppId) -> App:
        if (found := self.apps.get(app)) is None:
            raise ImpossibleEventError(f"{app} has not been submitted, or has finished")
        return found

    def node(self, node: ev.NodeId) -> Node:
        if (found := self.nodes.get(node)) is None:
            raise ImpossibleEventError(f"node {node} has not been added, or is gone")
        return found

    def occupants(self, node: ev.NodeId) -> list[tuple[App, Container]]:
        on_node = sorted(self.node(node).occupants)
        return [(self.apps[app], self.apps[app].holding(held)) for app, held in on_node]

    def partition_of(self, placed: ev.ContainerAllocated | ev.ContainerReserved) -> str | None:
        return placed.partition if placed.node is None else self.node(placed.node).partition

    @on(ev.LoggingChanged)
    def change_logging(self, changed: ev.LoggingChanged) -> None:
        self.started = replace(self.started, asks_logged=changed.asks_logged)

    @on(ev.RepliesReceived)
    def receive(self, received: ev.RepliesReceived) -> None:
        self.replies = received.replies

    @on(ev.PartitionAdded)
    def add_partition(self, added: ev.PartitionAdded) -> None:
        if added.partition in self.partitions:
            raise ImpossibleEventError(f"partition {added.partition!r} exists already")
        self.partitions[added.partition] = added.exclusive

    @on(ev.PartitionRemoved)
    def remove_partition(self, removed: ev.PartitionRemoved) -> None:
        label = self._declared(removed.partition)
        if not label or any(node.partition == label for node in self.nodes.values()):
            raise ImpossibleEventError(f"partition {label!r} is in use, and cannot be removed")
        del self.partitions[label]

    @on(ev.QueuesConfigured)
    def configure(self, configured: ev.QueuesConfigured) -> None:
        self.settings = Settings.of(configured)
        self.queues.configure(self.settings)

    @on(ev.RefreshRefused)
    def refuse_refresh(self, refused: ev.RefreshRefused) -> None:
        if refused.rolled_back:
            self.queues.reorder(self.settings)

    @on(ev.QueueCreated)
    def create_queue(self, created: ev.QueueCreated) -> None:
        self.queues.create(created, self.settings)

    @on(ev.QueueEntitled)
    def entitle_queue(self, entitled: ev.QueueEntitled) -> None:
        self.queues.entitle(entitled)

    @on(ev.AmLimitSet)
    def set_am_limit(self, told: ev.AmLimitSet) -> None:
        self.queues.leaf(told.queue).am_limits[told.partition] = told.limit

    @on(ev.TemplateMeasured)
    def measure_template(self, told: ev.TemplateMeasured) -> None:
        self.queues[told.queue].template_shares[told.partition] = told.share

    @on(ev.QueueRemoved)
    def remove_queue(self, removed: ev.QueueRemoved) -> None:
        self.queues.remove(removed.queue)

    @on(ev.NodeAdded)
    def add_node(self, added: ev.NodeAdded) -> None:
        if added.node in self.nodes:
            raise ImpossibleEventError(f"node {added.node} has been added already")
        self.nodes[added.node] = Node(added.node, added.size, self._declared(added.partition))
        self.resize_node(added)

    @on(ev.NodeResized)
    def resize_node(self, resized: ev.NodeResized | ev.NodeAdded) -> None:
        _check_size(resized.size)
        self.node(resized.node).size = resized.size
        self.other_resource_types.update(resized.size.others)

    @on(ev.NodeDraining)
    def drain_node(self, told: ev.NodeDraining) -> None:
        self.node(told.node).draining = told.draining

    @on(ev.NodeRelabelled)
    def relabel_node(self, relabelled: ev.NodeRelabelled) -> None:
        self.node(relabelled.node).partition = self._declared(relabelled.partition)
        for app, held in self.occupants(relabelled.node):
            if held.asked_partition is None:
                held.asked_partition = held.partition
            held.partition = relabelled.partition
            if held.id == app.master:
                app.am_partition = held.partition

    @on(ev.NodeRemoved)
    def remove_node(self, removed: ev.NodeRemoved) -> None:
        for app, held in self.occupants(removed.node):
            self._release(app, held)
        del self.nodes[removed.node]

    @on(ev.ContainerVacated)
    def vacate(self, vacated: ev.ContainerVacated) -> None:
        self.node(vacated.node).vacate(vacated.container)

    @on(ev.AppSubmitted)
    def submit(self, submitted: ev.AppSubmitted) -> None:
        if submitted.app in self.apps:
            raise ImpossibleEventError(f"{submitted.app} has been submitted already")
        _check_size(submitted.am_size)
        self.queues.leaf(submitted.queue).apps.add(submitted.app)
        partition = self._declared(submitted.am_partition)
        app = App(
            submitted.app, submitted.queue, submitted.user, submitted.am_size, partition, partition
        )
        self.apps[app.id] = app

    @on(ev.AttemptStarted)
    def start_attempt(self, started: ev.AttemptStarted) -> None:
        self.app(started.app).start_attempt(held_back=started.held_back)

    @on(ev.AttemptAdmitted)
    def admit_attempt(self, admitted: ev.AttemptAdmitted) -> None:
        self.app(admitted.app).advance_attempt("held_back", "pending")

    @on(ev.AppActivated)
    def activate(self, activated: ev.AppActivated) -> None:
        self.app(activated.app).advance_attempt("pending", "active")

    @on(ev.AttemptFinished)
    def finish_attempt(self, finished: ev.AttemptFinished) -> None:
        app = self.app(finished.app)
        app.finish_attempt()
        for held in list(app.reservations.values()):
            self._release(app, held)

    @on(ev.AppMoved)
    def move(self, moved: ev.AppMoved) -> None:
        app, target = self.app(moved.app), self.queues.leaf(moved.queue)
        self.queues[app.queue].apps.remove(app.id)
        target.apps.add(app.id)
        app.move(moved.queue)

    @on(ev.AppFinished)
    def finish(self, finished: ev.AppFinished) -> None:
        app = self.app(finished.app)
        for held in app.holdings():
            self._release(app, held)
        self.queues[app.queue].apps.remove(app.id)
        del self.apps[app.id]

    @on(ev.AskChanged)
    def change_ask(self, changed: ev.AskChanged) -> None:
        self._declared(changed.partition)
        _check_size(changed.size)
        self.app(changed.app).change_ask(changed)

    @on(ev.BlacklistChanged)
    def change_blacklist(self, changed: ev.BlacklistChanged) -> None:
        if changed.app is not None:
            self.app(changed.app).change_blacklist(changed.added, changed.removed)

    @on(ev.ContainerReserved)
    def reserve(self, reserved: ev.ContainerReserved) -> None:
        partition = self.partition_of(reserved)
        held = Container(
            reserved.container,
            reserved.node,
            partition,
            reserved.size,
            True,
            reserved.asked_partition,
        )
        self._place(self.app(reserved.app), held)

    @on(ev.ReservationIdentified)
    def identify(self, told: ev.ReservationIdentified) -> None:
        app = self.app(told.app)
        held, guessed = app.reservation(told.container), app.reservations_guessed
        self._release(app, held)
        partition = held.partition if told.node is None else self.node(told.node).partition
        self._place(
            app, Container(held.id, told.node, partition, told.size, True, held.asked_partition)
        )
        app.reservations_guessed = guessed

    @on(ev.ContainerUnreserved)
    def unreserve(self, unreserved: ev.ContainerUnreserved) -> None:
        app = self.app(unreserved.app)
        app.reservations_guessed |= unreserved.guessed
        self._release(app, app.reservation(unreserved.container))

    @on(ev.ContainerAllocated)
    def allocate(self, granted: ev.ContainerAllocated) -> None:
        app, asked = self.app(granted.app), granted.asked_partition
        if granted.priority is not None:
            asked = app.answer_ask(granted.priority).partition
        partition = self.partition_of(granted)
        self._place(
            app, Container(granted.container, granted.node, partition, granted.size, False, asked)
        )

    @on(ev.ContainerResized)
    def resize(self, resized: ev.ContainerResized) -> None:
        held = self.app(resized.app).holding(resized.container)
        if held.reserved:
            raise ImpossibleEventError(f"{held.id} is a reservation, and cannot be resized")
        _check_size(resized.size)
        held.size = resized.size

    @on(ev.ContainerCompleted)
    def complete(self, completed: ev.ContainerCompleted) -> None:
        app = self.app(completed.app)
        held = app.holding(completed.container)
        self._release(app, held)
        if completed.lingers:
            if held.reserved or held.node is None or held.id in self.nodes[held.node].lingering:
                raise ImpossibleEventError("only a container allocated on a node can linger, once")
            self.nodes[held.node].lingering[held.id] = Lingering(
                app.id, held.size, held.id == app.master
            )

    def _place(self, app: App, held: Container) -> None:
        _check_size(held.size)
        app.take(held)
        if held.node is not None:
            self.nodes[held.node].take(app.id, held)
        elif held.partition is not None:
            self._declared(held.partition)

    def _release(self, app: App, held: Container) -> None:
        app.give_up(held)
        if held.node is not None:
            self.nodes[held.node].give_up(app.id, held)

    def _declared(self, partition: ev.Partition) -> ev.Partition:
        if partition not in self.partitions:
            raise ImpossibleEventError(f"no partition {partition!r}; partition_added comes first")
        return partition


def _check_size(size: Resource | None) -> None:
    if size is not None and size.is_negative:
        raise ImpossibleEventError(f"a size cannot be negative, as {size} is")
