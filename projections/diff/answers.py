"""The real RM's answers, which have the shape of our figures but fewer keys."""

import math
from collections.abc import Iterator
from typing import Any

from capledger.events import queues_named
from capledger.events.floats import float32, shortest
from capledger.projections.figures import Path, differences, flatten
from capledger.projections.projection import Figures

_BY_NAME = ("queues", "nodes", "apps", "containers", "reservations", "users")
_NOT_FIGURES = ("step", "logBytes", "logLines")


def tidied(answer: Figures) -> Figures:
    """Without what makes no difference: the order of asks, and short names."""
    answer = {key: value for key, value in answer.items() if key not in _NOT_FIGURES}
    for queue in answer.get("queues", {}).values():
        for shares in queue.get("capacities", {}).values():
            shares |= {name: _as_we_show(n) for name, n in shares.items() if isinstance(n, float)}
    for app in answer.get("apps", {}).values():
        app["queue"] = queues_named(app["queue"], answer["queues"])[0]
        app.get("asks", []).sort(key=lambda ask: ask["priority"])
    return answer


def _as_we_show(share: float) -> float | None:
    return shortest(float32(share)) if math.isfinite(share) else None


def answer_differences(left: Figures, right: Figures) -> Iterator[tuple[Path, Any, Any]]:
    """Decisions first. A figure that one side does not keep is no difference."""
    if ("refused" in left) != ("refused" in right):
        yield ("refused",), left.get("refused"), right.get("refused")
    if "queues" in left and "queues" in right:
        for group in ("apps", "nodes", "queues", "clusterMetrics"):
            ours, theirs = left[group], right[group]
            if ours != theirs:
                yield from differences(*shared(ours, theirs, (group,)), (group,))


def shared(left: Figures, right: Figures, path: Path) -> tuple[Figures, Figures]:
    """Both, with only the figures that both keep."""
    by_name = bool(path) and path[-1] in _BY_NAME
    ours, theirs = {}, {}
    for key in left | right if by_name else left.keys() & right.keys():
        one, other = left.get(key), right.get(key)
        is_idle_user = path[-1:] == ("users",) and not any(flatten({"": one, key: other}).values())
        if one == other or is_idle_user:
            continue
        if isinstance(one, dict) and isinstance(other, dict):
            one, other = shared(one, other, (*path, "" if by_name else key))
        ours[key], theirs[key] = one, other
    order = [key for key in left | right if key in ours]
    return {key: ours[key] for key in order}, {key: theirs[key] for key in order}
