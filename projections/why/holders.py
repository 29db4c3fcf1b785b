"""Who holds what is limited, and since when."""

from collections.abc import Iterator

from capledger.events import lineage
from capledger.projections.figures import look_up
from capledger.projections.ledger_state import Position
from capledger.projections.projection import Figures
from capledger.projections.why.answer import Holder
from capledger.projections.why.provenance import Provenance
from capledger.projections.why.situation import Situation

_MOST_LISTED = 10


def holders(
    situation: Situation,
    provenance: Provenance,
    *,
    queue: str | None = None,
    user: str | None = None,
    node: str | None = None,
    only_masters: bool = False,
) -> list[Holder]:
    """The largest first."""
    found = [
        _holder(name, app, provenance.since.get(name, {}), node, only_masters)
        for name, app in situation.figures["apps"].items()
        if queue in (None, *lineage(app.get("queue") or "")) and user in (None, app.get("user"))
    ]
    found = [one for one in found if one.containers or one.reserved_memory]
    found.sort(key=lambda one: -(one.memory or 0) - (one.reserved_memory or 0))
    return found[:_MOST_LISTED]


def _holder(
    name: str, app: Figures, since: dict[str, Position], node: str | None, only_masters: bool
) -> Holder:
    def own(kind: str) -> Iterator[tuple[str, int | None]]:
        for container, held in (app.get(kind) or {}).items():
            if node in (None, held["node"]):
                yield container, look_up(held, ("resource", "memory"))

    running, reserved = dict(own("containers")), dict(own("reservations"))
    if only_masters:
        running, reserved = dict(list(running.items())[:1]), {}
    memory, count, held_back = _total(running), len(running), _total(reserved)
    if node is None and "allocated" in app:  # The replies know those from before the log too.
        if only_masters:
            masters = [
                look_up(on, ("amUsed", "memory")) for on in (app.get("usage") or {}).values()
            ]
            memory, count = (
                sum(filter(None, masters)) or memory or None,
                min(app["numContainers"], 1),
            )
        else:
            memory, count = app["allocated"].get("memory"), app["numContainers"]
            held_back = look_up(app, ("reserved", "memory"))
    places = [since[container] for container in running | reserved if container in since]
    first = min(places, key=lambda place: place.event, default=None)
    return Holder(name, app.get("user"), app.get("queue"), memory, count, held_back, first)


def _total(sizes: dict[str, int | None]) -> int | None:
    return None if None in sizes.values() else sum(filter(None, sizes.values()))
