"""The rule of progress for reservations: one on a node that its app refuses is never fulfilled."""

from dataclasses import dataclass

from capledger import events as ev
from capledger.core import App, Container, Node
from capledger.core.dispatch import on
from capledger.events.replies import merged
from capledger.events.timestamps import seconds_between
from capledger.projections.audit.entry import Entry
from capledger.projections.audit.laws import stuck_reservation
from capledger.projections.books.nodes import on_node
from capledger.projections.figures import figure_name
from capledger.projections.ledger import Ledger
from capledger.projections.ledger_state import Position
from capledger.projections.quirks.blacklists import reservation_outlives_blacklisting
from capledger.projections.wording import size_in_words

# Nodes are scheduled every second. What ends sooner than this was not stuck.
STUCK_AFTER_SECONDS = 60


@dataclass(eq=False)
class _Watch:
    """A node that was blacklisted while it was, or may have been, reserved."""

    blacklisted: Position
    app: ev.AppId | None
    candidates: set[tuple[ev.AppId, ev.ContainerId]]
    quiet_since: str | None


class BlacklistedReservations:
    def __init__(self, ledger: Ledger, entries: list[Entry]) -> None:
        self._ledger, self._entries = ledger, entries
        self._watches: dict[ev.NodeId, _Watch] = {}

    @on(ev.BlacklistChanged)
    def blacklisted(self, changed: ev.BlacklistChanged) -> None:
        cluster = self._ledger.books.cluster
        for node, watch in list(self._watches.items()):
            if watch.app == changed.app and cluster.nodes[node].names & set(changed.removed):
                self._close(node, changed.time)
        apps = cluster.apps.values() if changed.app is None else [cluster.app(changed.app)]
        held = [(app.id, held) for app in apps for held in app.reservations.values()]
        for named in cluster.nodes.values() if held and changed.added else ():
            if named.names & set(changed.added) and named.id not in self._watches:
                candidates = {(app, one.id) for app, one in held if _may_be_on(one, named)}
                if candidates:
                    place = self._ledger.position
                    self._watches[named.id] = _Watch(place, changed.app, candidates, place.time)

    @on(ev.ContainerAllocated)
    def allocated(self, granted: ev.ContainerAllocated) -> None:
        """A node that takes a container is not held."""
        if self._watches:
            self._watches.pop(granted.node or "", None)

    @on(ev.ContainerCompleted, ev.ContainerUnreserved)
    def ended(self, ended: ev.ContainerCompleted | ev.ContainerUnreserved) -> None:
        if not self._watches:
            return
        held = self._ledger.books.cluster.app(ended.app).holding(ended.container)
        if held.reserved:
            fulfilled = isinstance(ended, ev.ContainerUnreserved) and ended.fulfilled
            self._rule_out({(ended.app, held.id)}, None if fulfilled else ended.time)
        elif watch := self._watches.get(held.node or ""):
            watch.quiet_since = ended.time

    @on(ev.AttemptFinished, ev.AppFinished)
    def app_left(self, left: ev.AppEvent) -> None:
        held = self._ledger.books.cluster.app(left.app).reservations
        self._rule_out({(left.app, container) for container in held}, left.time)

    @on(ev.NodeRemoved)
    def node_removed(self, removed: ev.NodeRemoved) -> None:
        cluster = self._ledger.books.cluster
        if removed.node in self._watches:
            self._close(removed.node, removed.time)
        self._rule_out(cluster.node(removed.node).occupants, None)

    @on(ev.RepliesDated)
    def replies_dated(self, _dated: ev.RepliesDated) -> None:
        """Replies can tell whose blacklist it is, where the reservation is, and who waits."""
        cluster = self._ledger.books.cluster
        given = merged(cluster.replies)
        for node, watch in list(self._watches.items()):
            for app, container in sorted(watch.candidates):
                held = cluster.apps[app].reservation(container)
                stuck = stuck_reservation(given, app, node, is_there=held.node == node)
                if stuck is False:
                    watch.candidates.remove((app, container))
                elif isinstance(stuck, str) and node in self._watches:
                    del self._watches[node]
                    entry = _entry(
                        watch, cluster.nodes[node], cluster.apps[app], held, certain=True
                    )
                    entry.seen = stuck
                    self._entries.append(entry)

    def run_ends(self) -> None:
        for node, watch in self._watches.items():
            self._judge(node, watch)
        self._watches = {}

    def _rule_out(self, ended: set[tuple[ev.AppId, ev.ContainerId]], time: str | None) -> None:
        for node, watch in list(self._watches.items()):
            if watch.candidates <= ended:
                self._close(node, time)
            watch.candidates -= ended

    def _close(self, node: ev.NodeId, time: str | None) -> None:
        watch = self._watches.pop(node)
        if (seconds_between(watch.quiet_since, time) or 0) >= STUCK_AFTER_SECONDS:
            self._judge(node, watch)

    def _judge(self, node_id: ev.NodeId, watch: _Watch) -> None:
        cluster, tally = self._ledger.books.cluster, on_node(self._ledger.correct, node_id)
        node = cluster.nodes[node_id]
        room = node.size - tally.known_part if tally else node.size
        for app, container in sorted(watch.candidates):
            holder, held = cluster.apps[app], cluster.apps[app].reservation(container)
            if not _may_be_on(held, node):
                continue
            starved = [a for a in cluster.apps.values() if a is not holder and _fits(a, node, room)]
            certain = watch.app is not None and held.node is not None and bool(starved)
            # A log cannot show who waits, but it can show that the holder need not.
            needless = held.size is None or held.size.memory <= room.memory
            if certain or (needless and watch.app is None):
                entry = _entry(watch, node, holder, held, certain=certain)
                if certain:
                    entry.seen = (
                        f"{starved[0].id} waits for a container that would fit on {node.id}"
                    )
                self._entries.append(entry)
                return


def _may_be_on(held: Container, node: Node) -> bool:
    if held.node is not None or node.reservation is not None:
        return held.node == node.id
    return held.partition == node.partition or (held.partition is None and bool(node.partition))


def _fits(app: App, node: Node, room: ev.Resource) -> bool:
    """Whether the app waits for something that the node could give it."""
    if app.attempt != "active" or app.blacklist & node.names:
        return False
    wanted = [ask.size for ask in app.asks.values() if ask.partition == node.partition]
    if app.master is None and app.am_size and app.am_partition == node.partition:
        wanted.append(app.am_size)
    return any(size.memory <= room.memory for size in wanted)


def _entry(watch: _Watch, node: Node, holder: App, held: Container, *, certain: bool) -> Entry:
    quirk = reservation_outlives_blacklisting
    entry = Entry.at(watch.blacklisted, quirk, "observed" if certain else "suspected")
    entry.queue = holder.queue
    entry.figure = figure_name(("apps", holder.id, "reservations", held.id, "resource", "memory"))
    entry.expected, entry.actual = 0, held.size and held.size.memory
    size = f" of {size_in_words(held.size)}" if held.size else ""
    if certain:
        entry.message = f"{holder.queue}: {node.id} stays reserved for an app that refuses it"
        entry.cause = f"{holder.id} blacklisted {node.id} while it held a reservation{size} there"
    else:
        entry.message = f"{holder.queue}: {node.id} may be reserved for an app that refuses it"
        entry.cause = (
            f"{node.id} was blacklisted while {holder.id} held a reservation{size}, which was"
            " never fulfilled although the node has room. The input does not tell whether that"
            " app blacklisted that node"
        )
        entry.remedy = f"look for the node in the app attempt's blacklist; if so, {quirk.remedy}"
    return entry
