"""Seeded scenarios that choose each command from the figures that the RM last gave."""

import random

PREFIX = "yarn.scheduler.capacity."
USERS = ("alice", "bob", "carol", "dave")
NODE_SIZES = (8192, 8192, 12288, 16384, 24576)
ASK_SIZES = (1024, 1024, 2048, 3072, 4096, 5120, 7168)
GPU = "yarn.io/gpu"
WEIGHTS = {
    "heartbeat": 30,
    "ask": 20,
    "complete": 12,
    "submit": 8,
    "release": 3,
    "preempt": 3,
    "move": 3,
    "finish": 2,
    "kill": 2,
    "blacklist": 1,
    "add_node": 1,
    "remove_node": 1,
    "resize_node": 1,
    "relabel": 1,
    "refresh": 2,
    "manage_queues": 1,
}


class RandomScenario:
    """A `gentle` scenario stays clear of the commands that are known to break the RM's books."""

    def __init__(self, seed, release, *, gentle):
        self.random = random.Random(seed)
        self.gentle = gentle
        version = tuple(map(int, release.split(".")))
        self.labels = {"x": True, "y": version < (2, 8)} if seed % 2 else {}
        self.gpus = version >= (2, 10) and seed % 3 == 0
        self.absolute = version >= (3, 1) and seed % 4 >= 2
        self.creates_leaves = version >= (3, 1) and seed % 3 == 1
        self.limits_parallel_apps = version >= (3, 3) and seed % 5 == 0 and not gentle
        self.tree = {"root": ["eng", "ops", "adhoc"], "root.eng": ["etl", "ml"]}
        self.tree["root.ops"] = [f"team{n}" for n in range(self.random.randint(1, 4))]
        self.tree["root.eng.ml"] = ["train", "serve"]
        self.leaves = [
            child
            for parent, children in self.tree.items()
            for child in children
            if f"{parent}.{child}" not in self.tree
        ]
        if self.creates_leaves:
            self.tree["root"].append("users")
            self.leaves += ["default"] * 3
        self.nodes_added = 0
        self.apps_submitted = 0
        self.grants = {}
        self.figures = {}

    def opening(self):
        yield {"do": "configure", "properties": self._configuration()}
        for label, exclusive in self.labels.items():
            yield {"do": "add_label", "label": label, "exclusive": exclusive}
        for _ in range(self.random.randint(5, 9)):
            yield self._add_node()

    def observe(self, figures):
        self.figures = figures
        for app_id, app in figures["apps"].items():
            granted = self.grants.setdefault(app_id, [])
            granted.extend(held for held in app.get("containers", {}) if held not in granted)

    def next_command(self):
        while True:
            (name,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            try:
                return {"do": name, **getattr(self, f"_{name}")()}
            except IndexError:  # The cluster has nothing that this command could act on.
                continue

    def _configuration(self):
        settings = {"maximum-am-resource-percent": self.random.choice(["0.3", "0.6", "1"])}
        if self.gpus or self.random.random() < 0.3:
            calculator = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
            settings["resource-calculator"] = calculator
        for parent, children in self.tree.items():
            settings[f"{parent}.queues"] = ",".join(children)
            for child in children:
                settings[f"{parent}.{child}.user-limit-factor"] = self.random.choice(["3", "20"])
                if self.labels:  # An empty value leaves the key out, so the labels are inherited.
                    choices = ["x,y", "*", ""] if parent == "root" else ["x,y", ""]
                    settings[f"{parent}.{child}.accessible-node-labels"] = self.random.choice(
                        choices
                    )
        if self.creates_leaves:
            share = "[memory=4096,vcores=2]" if self.absolute else "40"
            settings["queue-mappings"] = "u:%user:users.%user"
            settings["root.users.auto-create-child-queue.enabled"] = "true"
            settings["root.users.leaf-queue-template.capacity"] = share
            settings["root.users.leaf-queue-template.user-limit-factor"] = "20"
        for label in self.labels:
            settings[f"root.accessible-node-labels.{label}.capacity"] = "100"
        if self.limits_parallel_apps:
            settings["root.eng.max-parallel-apps"] = "2"
            settings["root.adhoc.max-parallel-apps"] = "1"
        properties = {PREFIX + key: value for key, value in settings.items()}
        if self.gpus:
            properties["yarn.resource-types"] = GPU
        return properties | self._capacities()

    def _refresh(self):
        roll, teams = self.random.random(), self.tree["root.ops"]
        if roll < 0.25:  # The RM refuses both.
            key, value = self.random.choice(
                [("root.eng.queues", "ml"), ("root.adhoc.capacity", "99")]
            )
            return {"properties": {PREFIX + key: value}}
        if roll < 0.5:
            teams.append(f"team{len(teams)}")
            self.leaves.append(teams[-1])
        return {"properties": {f"{PREFIX}root.ops.queues": ",".join(teams)} | self._capacities()}

    def _manage_queues(self):
        if not self.creates_leaves or self.gentle:
            raise IndexError
        return {}

    def _capacities(self):
        settings = {}
        for label in ("", *self.labels):
            infix = f"accessible-node-labels.{label}." if label else ""
            memory = {"root": self.random.choice([65536, 131072])}
            for parent, children in self.tree.items():
                cuts = sorted(self.random.sample(range(10, 190, 5), len(children) - 1))
                for child, low, high in zip(children, [0, *cuts], [*cuts, 200], strict=True):
                    path, percent = f"{parent}.{child}", (high - low) / 2
                    memory[path] = int(memory[parent] * percent / 100)
                    if self.absolute:
                        amount = f"[memory={memory[path]},vcores={memory[path] // 2048}]"
                        settings[f"{path}.{infix}capacity"] = amount
                    else:
                        settings[f"{path}.{infix}capacity"] = str(percent)
                        ceiling = self.random.choice([100, 100, min(100, percent + 40)])
                        settings[f"{path}.{infix}maximum-capacity"] = str(ceiling)
        return {PREFIX + key: value for key, value in settings.items()}

    def _add_node(self):
        self.nodes_added += 1
        command = {"do": "add_node", "node": f"n{self.nodes_added}", **self._node_size()}
        if self.labels and self.nodes_added % 2 == 0:
            command["label"] = self.random.choice(list(self.labels))
        return command

    def _node_size(self):
        size = {"memory": self.random.choice(NODE_SIZES), "vcores": self.random.choice([8, 16])}
        return size | ({GPU: self.random.choice([2, 4])} if self.gpus else {})

    def _node(self, *, idle=False):
        reserved = {
            held["node"]
            for app in self.figures["apps"].values()
            for held in app.get("reservations", {}).values()
        }
        nodes = [
            node_id.split(":")[0]
            for node_id, node in self.figures["nodes"].items()
            if not (idle and (node["numContainers"] or node_id in reserved))
        ]
        return self.random.choice(nodes)

    def _running_app(self):
        apps = [item for item in self.figures["apps"].items() if item[1].get("containers")]
        app_id, app = self.random.choice(apps)
        return int(app_id.split("_")[-1]), app_id, app

    def _heartbeat(self):
        return {"node": self._node()} if self.random.random() < 0.7 else {}

    def _remove_node(self):
        return {"node": self._node()} if len(self.figures["nodes"]) > 4 else self._add_node()

    def _resize_node(self):
        return {"node": self._node(), **self._node_size()}

    def _relabel(self):
        label = self.random.choice(["", *self.labels] if self.labels else [])
        return {"node": self._node(idle=self.gentle), "label": label}

    def _submit(self):
        self.apps_submitted += 1
        return {
            "app": self.apps_submitted,
            "queue": self.random.choice(self.leaves),
            "user": self.random.choice(USERS),
            "memory": self.random.choice([1024, 1024, 2048]),
            "attempts": self.random.choice([1, 2]),
        }

    def _ask(self):
        priority = self.random.randint(1, 4)
        number = self._running_app()[0]
        # An AM keeps one size and one label for each priority.
        habit = random.Random(number * 10 + priority)
        ask = {"app": number, "priority": priority, "count": self.random.randint(0, 4)}
        ask |= {"memory": habit.choice(ASK_SIZES), "vcores": habit.choice([1, 1, 2])}
        if self.gpus and habit.random() < 0.3:
            ask[GPU] = 1
        if self.labels and habit.random() < 0.4:
            ask["label"] = habit.choice(list(self.labels))
        return ask

    def _complete(self):
        number, app_id, app = self._running_app()
        held = list(app["containers"])
        container = self.random.choice(held if self.random.random() < 0.1 else held[1:])
        return {"app": number, "container": self.grants[app_id].index(container) + 1}

    _release = _complete

    def _preempt(self):
        if self.random.random() < 0.5:
            return self._complete()
        held = self.random.choice(list(self._running_app()[2]["reservations"].values()))
        return {"node": held["node"].split(":")[0]}

    def _move(self):
        number, _, app = self._running_app()
        if self.gentle and (self.labels or app["reservations"]):
            raise IndexError
        others = [
            leaf for leaf in self.leaves if leaf not in ("default", app["queue"].split(".")[-1])
        ]
        return {"app": number, "queue": self.random.choice(others)}

    def _finish(self):
        return {"app": self._running_app()[0]}

    def _kill(self):
        return {"app": int(self.random.choice(list(self.figures["apps"])).split("_")[-1])}

    def _blacklist(self):
        node = self._node(idle=self.gentle)
        return {"app": self._running_app()[0], self.random.choice(["add", "remove"]): [node]}
