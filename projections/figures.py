"""The figures of one moment, whole or a section at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from capledger.projections.projection import Figures, Projection
from capledger.projections.view import View

# () is the cluster's own; the others are like ("queues", "root.a").
Section: TypeAlias = tuple[str, ...]
Path: TypeAlias = tuple[str, ...]  # Of one figure: its section, then the keys within.
GROUPS = ("queues", "nodes", "apps")


def sections(view: View) -> Iterator[Section]:
    yield ()
    yield from (("queues", queue.path) for queue in view.cluster.queues.walk())
    yield from (("nodes", node) for node in sorted(view.cluster.nodes))
    yield from (("apps", app) for app in sorted(view.cluster.apps))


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


def assemble(described: Iterable[tuple[Section, Figures]]) -> Figures:
    own, groups = {}, {group: dict[str, Figures]() for group in GROUPS}
    for section, figures in described:
        if section:
            groups[section[0]][section[1]] = figures
        else:
            own = figures
    return own | groups


def section_of(path: Sequence[str]) -> Section:
    return tuple(path[:2]) if path and path[0] in GROUPS else ()


@lru_cache(maxsize=65536)
def _step(key: str) -> str:
    return f".{key}" if key.isidentifier() else f"[{json.dumps(key, ensure_ascii=False)}]"


def figure_name(path: Sequence[str]) -> str:
    """As jq would select it, less the first dot: `queues["root.a"].usage[""].used.memory`."""
    return "".join(map(_step, path)).removeprefix(".")


def figure_path(name: str) -> Path:
    steps = re.findall(r'\[("(?:[^"\\]|\\.)*")\]|(\w+)', name)
    return tuple(json.loads(quoted) if quoted else plain for quoted, plain in steps)


def look_up(figures: Any, path: Sequence[str]) -> Any:
    for key in path:
        figures = figures.get(key) if isinstance(figures, dict) else None
    return figures


def put(figures: Figures, path: Path, value: Any) -> None:
    for key in path[:-1]:
        if not isinstance(figures.get(key), dict):
            figures[key] = {}
        figures = figures[key]
    if path:
        figures[path[-1]] = value


def flatten(figures: Figures, path: Path = ()) -> dict[Path, Any]:
    flat: dict[Path, Any] = {}
    for key, value in figures.items():
        if isinstance(value, dict):
            flat |= flatten(value, (*path, key))
        else:
            flat[*path, key] = value
    return flat


def differences(left: Figures, right: Figures, path: Path) -> Iterator[tuple[Path, Any, Any]]:
    """Each figure on which the two disagree. One that a side lacks is None there."""
    if left == right:
        return
    for key in left | right:
        ours, theirs = left.get(key), right.get(key)
        if ours == theirs:
            continue
        if isinstance(ours, dict | None) and isinstance(theirs, dict | None):
            yield from differences(ours or {}, theirs or {}, (*path, key))
        else:
            yield (*path, key), ours, theirs


def changes(before: Figures, now: Figures, path: Path) -> list[tuple[Path, Any]]:
    """What to `put` into `before` to make it `now`."""
    found: list[tuple[Path, Any]] = []
    for key in before | now:
        old, new = before.get(key), now.get(key)
        if old == new and key in before:
            continue
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
            found += changes(old, new, (*path, key))
        else:
            found.append(((*path, key), new))
    return found
