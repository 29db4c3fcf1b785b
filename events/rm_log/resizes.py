"""Lines about containers that change size.

The RM does it with a temporary container. To grow one, it allocates the difference and releases
nothing. To shrink one, it assigns nothing and releases the difference.
"""

import re

from capledger.events import NOTHING, ContainerId, ContainerResized, Resource
from capledger.events.rm_log import unbooked
from capledger.events.rm_log.run import Held, Run
from capledger.events.rm_log.shapes import Shapes, app_of, resource

shapes: Shapes = Shapes()
_REQUEST = re.compile(r"containerId=(container_\w+), [^<}]*targetCapability=<(memory:[^>]*)>")


@shapes.reads(r"Resource (?:in|de)crease requests : ([^\n]*+)")
def requested(run: Run, requests: str) -> None:
    for container, size in _REQUEST.findall(requests):
        if container in run.containers:
            run.resizing[container] = resource(size)
        elif run.mid_run:
            run.resizing_earlier.add(app_of(container))


def is_shrinking(run: Run, temporary: ContainerId, size: Resource) -> bool:
    return not size and app_of(temporary) in map(app_of, run.resizing)


def swapped_with(run: Run, temporary: ContainerId, released: Resource) -> Held | None:
    """The container whose requested change the release of this one completes."""
    app, own = app_of(temporary), run.containers.get(temporary)
    change = ((own and own.size) or NOTHING) - released
    for container, wanted in list(run.resizing.items()):
        if (held := run.containers.get(container)) is None:
            del run.resizing[container]
        elif (held.app.id, held.size, held.node) == (app, wanted - change, (own or held).node):
            return held
    return None


def resize(run: Run, held: Held) -> None:
    unbooked.book(run, held, -1)
    held.size = size = run.resizing.pop(held.id)
    unbooked.book(run, held, +1)
    run.emit(ContainerResized(held.app.id, held.id, size))
