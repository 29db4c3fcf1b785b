"""What a user means by a SUBJECT."""

import difflib
import re
from typing import NamedTuple

from capledger.events import InputError, queues_named
from capledger.projections.figures import Path, figure_name, flatten
from capledger.projections.projection import Figures
from capledger.projections.why.provenance import names_app


class Subject(NamedTuple):
    kind: str
    name: str
    figure: Path = ()


def resolve(text: str, figures: Figures, *, has_story: bool) -> Subject:
    """`has_story`: the log tells of it, though it may be gone."""
    if text.startswith("container_") or any(
        text in (app.get("containers") or ()) for app in figures["apps"].values()
    ):
        return Subject("container", text)
    matches = {
        "queue": queues_named(text, figures["queues"]),
        "app": [app for app in figures["apps"] if names_app(text, app)],
        "node": [node for node in figures["nodes"] if text in (node, node.rpartition(":")[0])],
        "user": sorted(
            {
                app["user"]
                for app in figures["apps"].values()
                if app.get("user") == text.removeprefix("user:")
            }
        ),
    }
    for kind, names in matches.items():
        if len(names) > 1:
            raise InputError(f"{text} may be {' or '.join(names[:3])}; give it in full")
        if names:
            return Subject(kind, names[0])
    if path := _figure(text, figures):
        return Subject("figure", figure_name(path), path)
    if has_story:
        return Subject("gone", text)
    known = [*figures["queues"], *figures["nodes"], *figures["apps"]]
    near = "".join(
        f"; did you mean {name}?" for name in difflib.get_close_matches(text, known[:5000], 1)
    )
    raise InputError(f"the input has no app, queue, user, node, container or figure {text}{near}")


def _figure(text: str, figures: Figures) -> Path | None:
    """In full, or as `totalMB`, `root.a.used` or `a.capacity@gpu`."""
    short = re.fullmatch(r"(?:(.*)[.:])?(\w+)(?:@([\w-]*))?", text)
    owners = queues_named(short[1], figures["queues"]) if short and short[1] else []
    if short and len(owners) == 1:
        own = flatten(figures["queues"][owners[0]], ("queues", owners[0]))
        at = short[3] or ""
        fitting = [
            path
            for path in own
            if "users" not in path[2:3]
            and path[2] != "settings"
            and short[2].lower() in map(str.lower, path[2:])
            and (path[2] not in ("usage", "capacities") or path[3] == at)
        ]
        return fitting[0] if fitting else None
    if text in figures.get("clusterMetrics", ()):
        return "clusterMetrics", text
    return next((path for path in flatten(figures) if figure_name(path) == text), None)
