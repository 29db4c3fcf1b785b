"""The queue tree as a log prints it: its names, and the settings of a start or a refresh."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from capledger.events import ROOT, QueuePath, Resource, lineage
from capledger.events.floats import float32

_SETTINGS = {
    "userLimit": "minimum-user-limit-percent",
    "userLimitFactor": "user-limit-factor",
    "maxApplications": "maximum-applications",
    "maxAMResourcePerQueuePercent": "maximum-am-resource-percent",
    "maxParallelApps": "max-parallel-apps",
}


@mypyc_attr(serializable=True)
class QueueNames:
    """Resolves names, which a log gives now in full and now by their last part."""

    def __init__(self) -> None:
        self.is_leaf: dict[QueuePath, bool] = {}
        self.entitled: dict[QueuePath, bool | None] = {}  # Has every auto-created queue.
        self.managed: list[QueuePath] = []  # The parents that create queues.
        self._by_short_name: dict[str, list[QueuePath]] = {}

    def add(self, path: QueuePath, *, leaf: bool) -> None:
        if path not in self.is_leaf:
            self._by_short_name.setdefault(path.rpartition(".")[2], []).append(path)
        self.is_leaf[path] = leaf

    def remove(self, path: QueuePath) -> None:
        del self.is_leaf[path]
        self.entitled.pop(path, None)
        self._by_short_name[path.rpartition(".")[2]].remove(path)

    def find(self, name: str, *, leaf: bool, near: QueuePath | None = None) -> QueuePath | None:
        """Of several parents with one short name, the one above the leaf `near` is meant."""
        if self.is_leaf.get(name) is leaf:
            return name
        namesakes = [
            path
            for path in self._by_short_name.get(name.rpartition(".")[2], ())
            if self.is_leaf[path] is leaf and path.endswith(f".{name}")
        ]
        if len(namesakes) > 1 and near:
            namesakes = [path for path in namesakes if path in lineage(near)]
        return namesakes[0] if len(namesakes) == 1 else None


@mypyc_attr(serializable=True)
@dataclass
class PrintedQueue:
    path: QueuePath
    leaf: bool
    settings: dict[str, str] = field(default_factory=dict)
    children: list["PrintedQueue"] = field(default_factory=list)


@mypyc_attr(serializable=True)
class PrintedConfiguration:
    """The RM prints each queue's settings when parsed, and "Initialized" after its children."""

    def __init__(self) -> None:
        self.scheduler_settings: dict[str, str] = {}
        self.minimum_allocation = Resource(1024, 1)
        self.queues: list[PrintedQueue] = []
        self.open: list[PrintedQueue] = []
        self.announced: str | None = None
        self.parsing = False
        self.undecided = False  # Until the RM accepts or refuses what it has begun to parse.
        self.parsed_twice = False

    def begin(self) -> None:
        self.queues, self.open = [], []
        self.parsing, self.undecided, self.parsed_twice = True, True, False

    def open_queue(self, name: str, *, leaf: bool) -> None:
        if name == ROOT and self.queues:
            self.parsing, self.open = False, []
        if not self.parsing or (leaf and not self.open):
            return
        if self.open and self.open[-1].leaf:
            self.open.pop()
        short_name = name.rpartition(".")[2]
        queue = PrintedQueue(
            f"{self.open[-1].path}.{short_name}" if self.open else short_name, leaf
        )
        if self.open:
            self.open[-1].children.append(queue)
        self.open.append(queue)
        self.queues.append(queue)

    def set(self, setting: str, value: str) -> None:
        if self.open:
            self.open[-1].settings[setting] = value

    def close_queue(self, name: str) -> None:
        # From 3.4 on, the RM loads the old file again before it says that it refuses the new one.
        self.parsed_twice |= not self.parsing
        short_name = name.rpartition(".")[2]
        while any(queue.path.rpartition(".")[2] == short_name for queue in self.open):
            if self.open.pop().path.rpartition(".")[2] == short_name:
                break
        self.parsing = bool(self.open)

    def properties(self) -> dict[str, str]:
        properties = dict(self.scheduler_settings)
        for parent in self.queues:
            if not parent.leaf:
                names = ",".join(child.path.rpartition(".")[2] for child in parent.children)
                properties |= {f"{parent.path}.queues": names} if names else {}
                properties |= _settings_of_children(parent)
        return properties


def _settings_of_children(parent: PrintedQueue) -> dict[str, str]:
    # Absolute amounts and weights have become no fraction yet, and print as 0.
    fractions = [_number(child.settings.get("capacity")) for child in parent.children]
    in_percent = abs(sum(fractions) - 1) < 0.001
    properties: dict[str, str] = {}
    for child in parent.children:
        settings = {_SETTINGS[name]: v for name, v in child.settings.items() if name in _SETTINGS}
        if not in_percent or settings.get("maximum-applications") == "-1":
            settings.pop("maximum-applications", None)
        for name, key in (("capacity", "capacity"), ("maxCapacity", "maximum-capacity")):
            if in_percent and name in child.settings:
                settings[key] = _percent(_number(child.settings[name]))
        if not child.leaf and not child.children:
            settings["auto-create-child-queue.enabled"] = "true"
        properties |= {f"{child.path}.{key}": value for key, value in settings.items()}
    return properties


def _number(printed: str | None) -> float:
    try:
        return float(printed or 0)
    except ValueError:
        return 0.0


def _percent(fraction: float) -> str:
    """The shortest percentage from which the RM gets this 32-bit fraction."""
    candidates = [f"{fraction * 100:.{digits}g}" for digits in range(3, 10)]
    fits = (text for text in candidates if float32(float32(float(text)) / 100) == float32(fraction))
    return next(fits, candidates[-1])
