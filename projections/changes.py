"""Which sections of the figures an event can change."""

from capledger import events as ev
from capledger.core import App, Cluster
from capledger.projections.figures import Section

CHANGE_NOTHING = (ev.Report, ev.RemarkMade, ev.AppRejected, ev.LinePassedOver, ev.OpeningChanged)


def touched_sections(event: ev.Event, cluster: Cluster) -> list[Section] | None:
    """Asked before the event is applied. None stands for every section."""
    if isinstance(event, ev.AppEvent):
        return _of_app(event, event.app, cluster)
    if isinstance(event, CHANGE_NOTHING):
        return []
    if isinstance(event, ev.AmLimitSet | ev.LeftoverActivated):
        return [("queues", event.queue)]
    if isinstance(event, ev.Found):
        return [section for fact in event.facts for section in _of_fact(fact, cluster)]
    if isinstance(event, ev.ContainerVacated):
        return [(), ("nodes", event.node)]
    if isinstance(event, ev.NodeAdded) and event.size.others.keys() <= cluster.other_resource_types:
        return [
            (),
            *(("queues", queue.path) for queue in cluster.queues.walk()),
            ("nodes", event.node),
        ]
    return _of_app(event, event.app, cluster) if isinstance(event, ev.BlacklistChanged) else None


def _of_fact(fact: ev.Event, cluster: Cluster) -> list[Section]:
    """A node that is found has been there all along, so no queue's figures change."""
    if isinstance(fact, ev.NodeEvent):
        return [(), ("nodes", fact.node)]
    return touched_sections(fact, cluster) or []


def _of_app(event: ev.Event, name: ev.AppId | None, cluster: Cluster) -> list[Section]:
    sections: list[Section] = [()]
    app, named = cluster.apps.get(name or ""), getattr(event, "queue", None)
    queues = ev.lineage(app.queue) if app else ()
    if named:
        queues = tuple(dict.fromkeys(ev.lineage(named) + queues))
    for queue in queues:
        sections.append(("queues", queue))
    for node in _nodes_of(event, app):
        if node:
            sections.append(("nodes", node))
    if name:
        sections.append(("apps", name))
    return sections


def _nodes_of(event: ev.Event, app: App | None) -> list[ev.NodeId | None]:
    if app and type(event) is ev.AppFinished:
        return list(dict.fromkeys([held.node for held in app.containers.values()]))
    if app and (type(event) is ev.ContainerCompleted or type(event) is ev.ContainerResized):
        held = app.containers.get(event.container)
        return [held.node] if held else []
    return [getattr(event, "node", None)]
