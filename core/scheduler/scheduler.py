"""Takes each command, and emits the events that the RM would make of it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from capledger import events as ev
from capledger.core import commands as do
from capledger.core.app import App
from capledger.core.commands import RefusedError
from capledger.core.node import Node
from capledger.core.rules import Rule
from capledger.core.scheduler import (
    admission,
    allocation,
    entitlement,
    lifecycle,
    nodes,
    refreshing,
    user_limits,
)
from capledger.core.scheduler.offers import is_blacklisted
from capledger.core.scheduler.placement import RejectedError
from capledger.core.scheduler.policies import Policies
from capledger.core.scheduler.state import ANYWHERE, Books, Denial, Host, Job, State, Wish
from capledger.events.properties import PREFIX, smallest_container

_NODE_PORT = 8041


@lru_cache(maxsize=1024)
def app_id(number: int) -> ev.AppId:
    return f"application_1700000000000_{number:04d}"


@Rule
def cancels_blacklisted_reservations(book: Books) -> bool:
    return True


class Scheduler:
    """`emit` must apply each event to the facts and the books before it returns.

    Each node that joins changes every leaf's AM limit. If `terse`, those that join before the first
    app do so together: at the next other command, or at `catch_up`.
    """

    def __init__(
        self,
        books: Books,
        emit: Callable[[ev.Event], None],
        start: do.Configure,
        *,
        terse: bool = False,
    ) -> None:
        site = {key: v for key, v in start.properties.items() if not key.startswith(PREFIX)}
        self._configured = ev.QueuesConfigured({}, smallest_container(site))
        self._configured = self._laid_over(start.properties)
        self._state = State(books, emit, Policies(site, self._configured))
        self._state.may_put_off = terse
        self._submitted: set[int] = set()
        self._deciders: dict[type[do.Command], Callable[[Any], None]] = {
            do.Configure: self._configure,
            do.Snapshot: self._snapshot,
            do.Refresh: self._refresh,
            do.ManageQueues: self._manage_queues,
            do.AddLabel: self._add_label,
            do.AddNode: self._add_node,
            do.ResizeNode: self._resize_node,
            do.Relabel: self._relabel,
            do.RemoveNode: self._remove_node,
            do.Heartbeat: self._heartbeat,
            do.Submit: self._submit,
            do.Ask: self._ask,
            do.Blacklist: self._blacklist,
            do.Complete: self._complete,
            do.Release: self._release,
            do.Preempt: self._preempt,
            do.Move: self._move,
            do.Finish: self._finish,
            do.Kill: self._kill,
        }
        refreshing.start(self._state, self._configured)

    def explain_to(self, listener: Callable[[Denial], None] | None) -> None:
        self._state.on_denial = listener

    def decide(self, command: do.Command) -> None:
        """Raises `RefusedError` for a call that the RM would refuse."""
        if self._state.has_put_off and not isinstance(command, do.AddNode):
            self.catch_up()
        self._deciders[type(command)](command)
        lifecycle.settle(self._state)

    def catch_up(self) -> None:
        nodes.catch_up(self._state)

    def _configure(self, command: do.Configure) -> None:
        raise RefusedError("the scheduler has been configured already")

    def _snapshot(self, command: do.Snapshot) -> None:
        """Only the real RM has anything to save."""

    def _refresh(self, command: do.Refresh) -> None:
        configured = self._laid_over(command.properties)
        refreshing.refresh(self._state, configured)
        self._configured = configured

    def _manage_queues(self, command: do.ManageQueues) -> None:
        for queue in self._state.cluster.queues.walk():
            if self._state.cluster.settings.manages_leaves(queue.path):
                entitlement.manage(self._state, queue)

    def _add_label(self, command: do.AddLabel) -> None:
        exclusive = self._state.cluster.partitions.get(command.label)
        if exclusive is None:
            self._state.emit(ev.PartitionAdded(command.label, command.exclusive))
        elif exclusive != command.exclusive:
            raise RefusedError("a label's exclusivity cannot change")

    def _add_node(self, command: do.AddNode) -> None:
        host = Host(f"{command.node}:{_NODE_PORT}", command.node, command.rack)
        nodes.add(self._state, host, command.size, command.label)

    def _resize_node(self, command: do.ResizeNode) -> None:
        nodes.resize(self._state, self._node(command.node), command.size)

    def _relabel(self, command: do.Relabel) -> None:
        nodes.relabel(self._state, self._node(command.node), command.label)

    def _remove_node(self, command: do.RemoveNode) -> None:
        nodes.remove(self._state, self._node(command.node))

    def _heartbeat(self, command: do.Heartbeat) -> None:
        every = self._state.cluster.nodes.values()
        for node in every if command.node is None else [self._node(command.node)]:
            nodes.heartbeat(self._state, node)

    def _submit(self, command: do.Submit) -> None:
        if command.app in self._submitted:
            raise RefusedError(f"app {command.app} was already submitted")
        self._submitted.add(command.app)
        try:
            admission.submit(
                self._state, Job(app_id(command.app), command.app, command.label), command
            )
        except RejectedError as rejection:
            self._state.emit(ev.AppRejected(app_id(command.app), str(rejection)))

    def _ask(self, command: do.Ask) -> None:
        state, app = self._state, self._running(command.app)
        label = state.jobs[app.id].label if command.label is None else command.label
        size, at = admission.checked_ask(state, app.queue, command.size, label)
        racks = [self._state.hosts[self._node(name).id].rack for name in command.nodes]
        relaxes = dict.fromkeys([*racks, ANYWHERE], command.relax)
        relaxes |= dict.fromkeys([*command.nodes, *command.racks], True)
        wishes = {place: Wish(size, max(command.count, 0), on) for place, on in relaxes.items()}
        lifecycle.change_ask(state, app, command.priority, at, wishes)
        user_limits.master_calls(state, app)

    def _blacklist(self, command: do.Blacklist) -> None:
        state, app = self._state, self._running(command.app)
        state.emit(ev.BlacklistChanged(app.id, command.add, command.remove))
        for held in list(app.reservations.values()):
            refused = is_blacklisted(state, app, state.cluster.node(held.node or ""))
            if refused and cancels_blacklisted_reservations(state.books):
                allocation.drop_reservation(state, app, held.id)
        user_limits.master_calls(state, app)

    def _complete(self, command: do.Complete) -> None:
        self._exit(*self._container(command.app, command.container))

    def _release(self, command: do.Release) -> None:
        app, container = self._container(command.app, command.container)
        lifecycle.end_container(self._state, app, container, "released")
        user_limits.master_calls(self._state, app)

    def _preempt(self, command: do.Preempt) -> None:
        state = self._state
        if command.node is None:
            lifecycle.end_container(
                state, *self._container(command.app, command.container), "preempted"
            )
        elif (node := self._node(command.node)).reservation is None:
            raise RefusedError("no such reservation")
        else:
            allocation.drop_reservation(
                state, *allocation.reservation_on(state, node), preempted=True
            )

    def _move(self, command: do.Move) -> None:
        if (app := self._app(command.app)) is None:
            raise RefusedError("that app has ended")
        admission.move(self._state, app, command.queue)

    def _finish(self, command: do.Finish) -> None:
        app = self._running(command.app)
        self._state.jobs[app.id].finishing = True
        self._exit(app, app.master or "")

    def _kill(self, command: do.Kill) -> None:
        if app := self._app(command.app):
            lifecycle.end_attempt(self._state, app)
            lifecycle.end_app(self._state, app, "killed")

    def _laid_over(self, properties: dict[str, str]) -> ev.QueuesConfigured:
        own = {k.removeprefix(PREFIX): v for k, v in properties.items() if k.startswith(PREFIX)}
        merged = {key: value for key, value in (self._configured.properties | own).items() if value}
        return ev.QueuesConfigured(merged, self._configured.minimum_allocation)

    def _exit(self, app: App, container: ev.ContainerId) -> None:
        node = self._state.cluster.node(app.containers[container].node or "")
        nodes.heartbeat(self._state, node, container)

    def _node(self, name: str) -> Node:
        if (node := self._state.cluster.nodes.get(f"{name}:{_NODE_PORT}")) is None:
            raise RefusedError("no such node")
        return node

    def _app(self, number: int) -> App | None:
        if number not in self._state.known_apps:
            raise RefusedError("no such app")
        return self._state.cluster.apps.get(app_id(number))

    def _running(self, number: int) -> App:
        app = self._app(number)
        if app is None or not self._state.jobs[app.id].attempt.running:
            raise RefusedError("no such running master")
        return app

    def _container(self, number: int, nth: int) -> tuple[App, ev.ContainerId]:
        app = self._app(number)
        if app is None or (container := self._state.jobs[app.id].containers.get(nth)) is None:
            raise RefusedError("no such container")
        return app, container
