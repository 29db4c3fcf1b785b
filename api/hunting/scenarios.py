"""Seeded scenarios that choose each command from the figures that the RM last gave."""

from collections.abc import Iterator
from random import Random
from typing import Any

from capledger.core.scenario import Fields
from capledger.hunting.configurations import GPU, RandomConfiguration
from capledger.projections.projection import Figures

_USERS = ("alice", "bob", "carol", "dave")
_RACKS = ("/r1", "/r2", "/r3")
_ODDS = {
    "heartbeat": 30,
    "ask": 20,
    "complete": 12,
    "submit": 8,
    "release": 3,
    "preempt": 3,
    "move": 3,
    "finish": 2,
    "kill": 2,
    "refresh": 2,
    "blacklist": 1,
    "add_node": 1,
    "remove_node": 1,
    "resize_node": 1,
    "relabel": 1,
    "manage_queues": 1,
}


class RandomScenario:
    def __init__(self, seed: int, features: frozenset[str]) -> None:
        self._random = Random(seed)
        self._pick = self._random.choice
        self._queues = RandomConfiguration(self._random, features)
        self._nodes_added = self._apps_submitted = 0
        self._grants: dict[str, list[str]] = {}
        self._figures: Figures = {}

    def commands(self, count: int) -> Iterator[Fields]:
        """Tell `observe` the answer to each before taking the next."""
        opening = [{"do": "configure", "properties": self._queues.start()}]
        labels = self._queues.labels.items()
        opening += [{"do": "add_label", "label": name, "exclusive": only} for name, only in labels]  # type: ignore[dict-item]
        opening += [
            {"do": "add_node", **self._add_node()} for _ in range(self._random.randint(3, 9))
        ]
        yield from opening
        for _ in range(count - len(opening)):
            yield self._next()

    def observe(self, figures: Figures) -> None:
        self._figures = figures
        for app_id, app in figures["apps"].items():
            granted = self._grants.setdefault(app_id, [])
            granted += [held for held in sorted(app.get("containers", ())) if held not in granted]

    def _next(self) -> Fields:
        while True:
            (name,) = self._random.choices(list(_ODDS), list(_ODDS.values()))
            try:
                return {"do": name, **getattr(self, f"_{name}")()}
            except IndexError:  # The cluster has nothing that this command could act on.
                continue

    def _refresh(self) -> Fields:
        return {"properties": self._queues.refresh()}

    def _manage_queues(self) -> Fields:
        return self._pick([{}] if self._queues.manages_leaves else [])

    def _add_node(self) -> Fields:
        self._nodes_added += 1
        node = {"node": f"n{self._nodes_added}", "rack": self._pick(_RACKS), **self._node_size()}
        labelled = self._queues.labels and self._nodes_added % 2 == 0
        return node | ({"label": self._pick(list(self._queues.labels))} if labelled else {})

    def _node_size(self) -> Fields:
        size = {"memory": self._pick([8, 8, 12, 16, 24]) * 1024, "vcores": self._pick([4, 8, 16])}
        return size | ({GPU: self._pick([2, 4])} if self._queues.gpus else {})

    def _node(self) -> str:
        return str(self._pick(sorted(self._figures["nodes"]))).partition(":")[0]

    def _running(self) -> tuple[int, str, Any]:
        apps = sorted(item for item in self._figures["apps"].items() if item[1].get("containers"))
        app_id, app = self._pick(apps)
        return int(app_id.rpartition("_")[2]), app_id, app

    def _heartbeat(self) -> Fields:
        return {"node": self._node()} if self._random.random() < 0.7 else {}

    def _remove_node(self) -> Fields:
        return self._pick([{"node": self._node()}] if len(self._figures["nodes"]) > 3 else [])

    def _resize_node(self) -> Fields:
        return {"node": self._node(), **self._node_size()}

    def _relabel(self) -> Fields:
        labels = self._queues.labels
        return {"node": self._node(), "label": self._pick(["", *labels] if labels else [])}

    def _submit(self) -> Fields:
        self._apps_submitted += 1
        labelled = self._queues.labels and self._random.random() < 0.1
        return {
            "app": self._apps_submitted,
            "queue": self._queues.queue(),
            "user": self._pick(_USERS),
            "memory": self._pick([1024, 1000, 2048]),
            "attempts": self._pick([1, 2]),
            "priority": self._pick([0, 0, 0, 3]),
        } | ({"label": "x"} if labelled else {})

    def _ask(self) -> Fields:
        number, priority = self._running()[0], self._random.randint(1, 4)
        habit = Random(number * 10 + priority)  # An AM keeps one kind of ask for each priority.
        ask: Fields = {"app": number, "priority": priority, "count": self._random.randint(0, 4)}
        ask["memory"] = habit.choice([1, 1, 2, 3, 4, 5, 7]) * 1024
        ask["vcores"] = habit.choice([1, 1, 2])
        if self._queues.gpus and habit.random() < 0.3:
            ask[GPU] = 1
        if self._queues.labels and habit.random() < 0.4:
            ask["label"] = habit.choice(list(self._queues.labels))
        elif habit.random() < 0.3:
            places = (
                {"nodes": sorted({self._node(), self._node()})},
                {"racks": [self._pick(_RACKS)]},
            )
            ask |= self._pick(places) | {"relax": habit.random() < 0.8}
        return ask

    def _complete(self) -> Fields:
        number, app_id, app = self._running()
        held = sorted(app["containers"])
        container = self._pick(held if self._random.random() < 0.1 else held[1:])
        return {"app": number, "container": self._grants[app_id].index(container) + 1}

    _release = _complete

    def _preempt(self) -> Fields:
        if self._random.random() < 0.5:
            return self._complete()
        nodes = sorted(held["node"] for held in self._running()[2]["reservations"].values())
        return {"node": self._pick(nodes).partition(":")[0]}

    def _move(self) -> Fields:
        number, _, app = self._running()
        others = [leaf for leaf in self._queues.leaves if leaf != app["queue"].rpartition(".")[2]]
        return {"app": number, "queue": self._pick(others)}

    def _finish(self) -> Fields:
        return {"app": self._running()[0]}

    def _kill(self) -> Fields:
        return {"app": int(self._pick(sorted(self._figures["apps"])).rpartition("_")[2])}

    def _blacklist(self) -> Fields:
        return {"app": self._running()[0], self._pick(["add", "add", "remove"]): [self._node()]}
