"""The Capacity Scheduler's configuration, read by meaning rather than by key."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

from capledger.events import (
    ROOT,
    ImpossibleEventError,
    Partition,
    QueuePath,
    QueuesConfigured,
    Resource,
    lineage,
)
from capledger.events.floats import float32

# A fraction of the parent, an absolute amount, or None: unknown, or in a mode that we do not model.
Share: TypeAlias = float | Resource | None

MAX_DEPTH = 100
TEMPLATE = "leaf-queue-template"
_PREFIX = "yarn.scheduler.capacity."
_MB_PER_UNIT = {"": 1, "Mi": 1, "Gi": 2**10, "Ti": 2**20, "Pi": 2**30}
_NUMBERS = (
    "maximum-applications",
    "global-queue-max-application",
    "minimum-user-limit-percent",
    "user-limit-factor",
    "max-parallel-apps",
)


class Settings(Struct, frozen=True):
    properties: dict[str, str] = {}
    minimum_allocation: Resource = Resource(1024, 1)
    partial: bool = True
    mentioned: dict[QueuePath, list[Partition]] = {}
    has_absolute_amounts: bool = False

    @classmethod
    def of(cls, configured: QueuesConfigured) -> "Settings":
        properties = {key.removeprefix(_PREFIX): v for key, v in configured.properties.items()}
        absolute = any(value.lstrip().startswith("[") for value in properties.values())
        settings = cls(properties, configured.minimum_allocation, configured.partial, {}, absolute)
        for key in properties:
            queue, _, labelled = key.partition(".accessible-node-labels.")
            if not settings.mentions(queue, label := labelled.partition(".")[0]):
                settings.mentioned.setdefault(queue, []).append(label)
            if key.endswith((".capacity", ".maximum-capacity")):
                settings._share(key)
            elif key.endswith(_NUMBERS):
                settings.number(key)
        return settings

    @staticmethod
    def check_depth(path: QueuePath) -> None:
        if path.count(".") >= MAX_DEPTH:
            raise ImpossibleEventError(f"queues may be nested at most {MAX_DEPTH} deep")

    def tree(self, path: QueuePath = ROOT) -> Iterator[tuple[QueuePath, bool, list[QueuePath]]]:
        """Each configured queue's path, whether it is a leaf, and its children."""
        self.check_depth(path)
        names = self._names(f"{path}.queues")
        if any("." in name for name in names):
            raise ImpossibleEventError(f"{path}.queues: a queue's name cannot contain a dot")
        children = [f"{path}.{name}" for name in names]
        creates_children = self.manages_leaves(path) or self.is_on(
            f"{path}.auto-queue-creation-v2.enabled"
        )
        yield path, not (children or creates_children or path == ROOT), list(children)
        for child in children:
            yield from self.tree(child)

    def is_on(self, key: str) -> bool:
        return self.properties.get(key, "").lower() == "true"

    def manages_leaves(self, queue: QueuePath) -> bool:
        return self.is_on(f"{queue}.auto-create-child-queue.enabled")

    @property
    def compares_all_resources(self) -> bool:
        return "Dominant" in self.properties.get("resource-calculator", "")

    def number(self, *keys: str) -> float | None:
        """The value of the first of these keys that is set."""
        key = next((key for key in keys if key in self.properties), None)
        if key is None:
            return None
        if not re.fullmatch(
            r"\s*[-+]?(\d{1,20}\.?\d*|\.\d+)([eE][-+]?\d)?\s*", self.properties[key]
        ):
            raise ImpossibleEventError(f"{key} must be a number, not {self.properties[key]!r}")
        return float(self.properties[key])

    def accessible_labels(self, queue: QueuePath) -> list[str] | None:
        """A queue that names none has its parent's. The root has `*`, which is every label."""
        if self.partial:
            return None
        for path in lineage(queue)[:-1]:
            if f"{path}.accessible-node-labels" in self.properties:
                labels = self._names(f"{path}.accessible-node-labels")
                return ["*"] if "*" in labels else sorted(labels)
        return ["*"]

    def labels_mentioned(self, queue: QueuePath) -> list[Partition]:
        """A queue has capacities only on the labels that its keys mention."""
        return self.mentioned.get(queue, [])

    def mentions(self, queue: QueuePath, partition: Partition) -> bool:
        return not partition or partition in self.labels_mentioned(queue)

    def minimum(self, queue: QueuePath, partition: Partition) -> Share:
        key = _prefix(queue, partition) + "capacity"
        if key in self.properties:
            return self._share(key)
        return None if self.partial else 0.0

    def maximum(self, queue: QueuePath, partition: Partition) -> Share:
        key = _prefix(queue, partition) + "maximum-capacity"
        if key in self.properties:
            return self._share(key)
        return None if self.partial else 1.0

    def _share(self, key: str) -> Share:
        value = self.properties[key].strip()
        if value.endswith("w") or self.properties.get("legacy-queue-mode.enabled") == "false":
            return None
        if value.startswith("["):
            return _amount(key, value)
        percent = self.number(key)
        if percent == -1 and key.endswith("maximum-capacity"):
            return 1.0
        if percent is None or not 0 <= percent <= 100:
            raise ImpossibleEventError(f"{key} must be from 0 to 100, not {value}")
        return float32(float32(percent) / 100)

    def _names(self, key: str) -> list[str]:
        names = (name.strip() for name in self.properties.get(key, "").split(","))
        return list(dict.fromkeys(filter(None, names)))


def _prefix(queue: QueuePath, partition: Partition) -> str:
    return f"{queue}.accessible-node-labels.{partition}." if partition else f"{queue}."


def _amount(key: str, value: str) -> Resource | None:
    """From `[memory=10Gi,vcores=4]`. A vector that mixes in percentages or weights gives None."""
    amounts = {}
    for entry in value.strip("[] ").split(","):
        parts = re.fullmatch(r"\s*([\w./-]+)\s*=\s*(\d{1,18})(\.\d+)?\s*([A-Za-z%]*)\s*", entry)
        if parts is None:
            raise ImpossibleEventError(f"{key}: expected a resource=amount, not {entry.strip()!r}")
        name, amount, decimals, unit = parts.groups()
        if decimals or unit not in _MB_PER_UNIT:
            return None
        amounts[name.lower().removesuffix("-mb")] = int(amount) * _MB_PER_UNIT[unit]
    return Resource.of(amounts)
