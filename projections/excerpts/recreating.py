"""The events that lead straight to the facts of one moment, whatever their history was."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from capledger import events as ev
from capledger.core import App, Cluster, Facts
from capledger.core.dispatch import Routes, handlers
from capledger.events import Event, ImpossibleEventError, Resource
from capledger.events.replies import merged
from capledger.projections.figures import look_up


def recreated(cluster: Cluster) -> Iterator[Event]:
    settings = cluster.settings
    yield replace(cluster.started, opening="empty")
    for label, exclusive in cluster.partitions.items():
        yield from [ev.PartitionAdded(label, exclusive)] if label else []
    yield ev.QueuesConfigured(
        dict(settings.properties), settings.minimum_allocation, settings.partial
    )
    for queue in cluster.queues.walk():
        if queue.auto_created:
            yield ev.QueueCreated(queue.path, queue.leaf, dict(queue.entitled))
    for node in cluster.nodes.values():
        yield ev.NodeAdded(node.id, node.size, node.partition)
    for app in cluster.apps.values():
        yield from _recreated_app(app)


def _recreated_app(app: App) -> Iterator[Event]:
    yield ev.AppSubmitted(app.id, app.queue, app.user, app.am_size, app.am_partition or "")
    yield ev.AttemptStarted(app.id, held_back=app.attempt == "held_back")
    yield from [ev.AppActivated(app.id)] if app.attempt == "active" else []
    for held in app.holdings():
        placed = ev.ContainerReserved if held.reserved else ev.ContainerAllocated
        partition = "" if held.node else held.partition
        yield placed(app.id, held.id, held.node, held.size, partition, held.asked_partition)
    for priority, ask in app.asks.items():
        yield ev.AskChanged(app.id, priority, ask.size, ask.count, ask.partition)
    yield from [ev.BlacklistChanged(app.id, tuple(sorted(app.blacklist)))] if app.blacklist else []
    yield from [ev.AttemptFinished(app.id)] if app.attempt is None else []


def told_by_replies(cluster: Cluster) -> Iterator[Event]:
    """What a log leaves out of a stall: the asks, whose blacklist it is, and the reserved node."""
    given = merged(cluster.replies)
    for app in cluster.apps.values():
        for ask in look_up(given, ("apps", app.id, "asks")) or ():
            size = Resource.shown_as(ask["resource"])
            yield ev.AskChanged(app.id, ask["priority"], size, ask["count"], ask["partition"])
        if hosts := look_up(given, ("attempts", app.id, "blacklist")):
            refused = [node for node in cluster.nodes.values() if node.names & set(hosts)]
            unplaced = [held for held in app.reservations.values() if held.node is None]
            for node, held in zip(refused, unplaced, strict=False):
                yield ev.ReservationIdentified(app.id, held.id, node.id, held.size)
            yield ev.BlacklistChanged(app.id, tuple(hosts))


def possible(events: Iterable[Event]) -> list[Event]:
    """Without those that depend on one that has been left out."""
    routes, kept = Routes(list(handlers(Cluster(Facts()), "on"))), []
    for event in events:
        try:
            for handle in routes[type(event)]:
                handle(event)
        except (ImpossibleEventError, KeyError):
            continue
        kept.append(event)
    return kept
