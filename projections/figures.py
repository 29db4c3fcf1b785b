"""The figures of one moment, whole or a section at a time."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from capledger.projections.projection import Figures, Projection
from capledger.projections.view import View

# () is the cluster's own; the others are like ("queues", "root.a").
Section: TypeAlias = tuple[str, ...]
GROUPS = ("queues", "nodes", "apps")


def sections(view: View) -> Iterator[Section]:
    yield ()
    yield from (("queues", queue.path) for queue in view.cluster.queues.walk())
    yield from (("nodes", node) for node in view.cluster.nodes)
    yield from (("apps", app) for app in view.cluster.apps)


def describe(view: View, projections: Sequence[Projection], section: Section) -> Figures:
    """Empty for a queue, node or app that is not there."""
    cluster = view.cluster
    figures: Figures = {}
    for projection in projections:
        match section:
            case ():
                projection.describe_cluster(view, figures)
            case ("queues", path) if path in cluster.queues.by_path:
                projection.describe_queue(view, cluster.queues[path], figures)
            case ("nodes", node) if node in cluster.nodes:
                projection.describe_node(view, cluster.nodes[node], figures)
            case ("apps", app) if app in cluster.apps:
                projection.describe_app(view, cluster.apps[app], figures)
    return figures


def describe_all(view: View, projections: Sequence[Projection]) -> Figures:
    figures = describe(view, projections, ()) | {group: {} for group in GROUPS}
    for section in sections(view):
        if section:
            figures[section[0]][section[1]] = describe(view, projections, section)
    return figures


def section_of(path: Sequence[str]) -> Section:
    return tuple(path[:2]) if path and path[0] in GROUPS else ()


@lru_cache(maxsize=65536)
def _step(key: str) -> str:
    return f".{key}" if key.isidentifier() else f"[{json.dumps(key, ensure_ascii=False)}]"


def figure_name(path: Sequence[str]) -> str:
    """As jq would select it, less the first dot: `queues["root.a"].usage[""].used.memory`."""
    return "".join(map(_step, path)).removeprefix(".")


def flatten(figures: Figures, path: Sequence[str] = ()) -> dict[str, Any]:
    flat: dict[str, Any] = {}

    def collect(name: str, branch: Figures) -> None:
        for key, value in branch.items():
            if isinstance(value, dict):
                collect(name + _step(key), value)
            else:
                flat[(name + _step(key)).removeprefix(".")] = value

    collect("".join(map(_step, path)), figures)
    return flat
