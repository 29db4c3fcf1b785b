"""The settings that decisions follow, read once for each configuration."""

from typing import NamedTuple

from capledger.core.capacities.limits import max_parallel_apps
from capledger.core.capacities.shares import settings_path
from capledger.core.rules import Rulebook
from capledger.core.scheduler.arithmetic import ByDominantShare, ByMemory
from capledger.core.settings import Settings
from capledger.events import ROOT, Partition, QueuePath, QueuesConfigured, Resource, lineage
from capledger.events.floats import float32

_UNLIMITED = 2**63 - 1


class Policy(NamedTuple):
    """One queue's."""

    path: QueuePath  # Under which its keys stand.
    labels: frozenset[str]
    default_label: Partition
    user_percent: float
    user_factor: float
    parallel_apps: int | None
    order: str
    weighs_size: bool
    priority: int
    largest: Resource
    am_partitions: tuple[Partition, ...]  # Those on which it has an AM limit.
    weights: dict[str, float]  # Each user's, once it has been read.
    am_fractions: dict[tuple[Partition, bool], float]  # Likewise; True: general settings count.

    def accesses(self, partition: Partition) -> bool:
        return not partition or _reaches(self.labels, partition)


def _reaches(labels: frozenset[str], label: Partition) -> bool:
    return "*" in labels or label in labels


class Policies:
    def __init__(self, site: dict[str, str], configured: QueuesConfigured) -> None:
        """`site` has the keys of yarn-site.xml."""
        self.site = Settings(site)
        self.settings = settings = Settings.of(configured)
        self.sums = (ByDominantShare if settings.compares_all_resources else ByMemory)(
            configured.minimum_allocation
        )
        self.looks_on = settings.is_on("reservations-continue-look-all-nodes", default=True)
        self.node_delay = int(settings.number_or(40, "node-locality-delay"))
        self.rack_delay = int(settings.number_or(-1, "rack-locality-additional-delay"))
        self.rack_resets = settings.is_on("rack-locality-full-reset", default=True)
        beat = "per-node-heartbeat"
        self.most_off_switch = max(
            settings.number_or(1, f"{beat}.maximum-offswitch-assignments"), 1
        )
        self.most_assignments = settings.number_or(100, f"{beat}.maximum-container-assignments")
        if not settings.is_on(f"{beat}.multiple-assignments-enabled", default=True):
            self.most_assignments = 1.0
        self.known: dict[QueuePath, Policy] = {}

    def of(self, book: Rulebook, queue: QueuePath) -> Policy:
        if queue not in self.known:
            self.known[queue] = self._read(book, queue)
        return self.known[queue]

    def weight(self, book: Rulebook, leaf: QueuePath, user: str) -> float:
        weights = (self.known.get(leaf) or self.of(book, leaf)).weights
        if user not in weights:
            keys = (f"{queue}.user-settings.{user}.weight" for queue in lineage(leaf))
            weights[user] = float32(book.cluster.settings.number_or(1, *keys))
        return weights[user]

    def _read(self, book: Rulebook, queue: QueuePath) -> Policy:
        settings, path = book.cluster.settings, settings_path(book, book.cluster.queues[queue])
        parent = None if queue == ROOT else self.of(book, lineage(queue)[1])
        labels = frozenset(settings.accessible_labels(path) or ())
        inherited = parent.default_label if parent and labels >= parent.labels else ""
        largest = parent.largest if parent else self.largest()

        def setting(name: str, default: float) -> float:
            return float32(settings.number_or(default, f"{path}.{name}", name))

        return Policy(
            path,
            labels,
            settings.text(f"{path}.default-node-label-expression") or inherited,
            setting("minimum-user-limit-percent", 100),
            setting("user-limit-factor", 1),
            max_parallel_apps(book, book.cluster.queues[queue]),
            settings.text(f"{path}.ordering-policy") or _inherited_order(settings, queue, parent),
            settings.is_on(f"{path}.ordering-policy.fair.enable-size-based-weight"),
            int(settings.number_or(0, f"{path}.priority")),
            Resource(
                int(settings.number_or(largest.memory, f"{path}.maximum-allocation-mb")),
                int(settings.number_or(largest.vcores, f"{path}.maximum-allocation-vcores")),
                largest.others,
            ),
            ("", *(at for at in settings.labels_mentioned(path) if _reaches(labels, at))),
            {},
            {},
        )

    def largest(self) -> Resource:
        """The largest container that the site allows."""
        memory = self.site.number_or(8192, "yarn.scheduler.maximum-allocation-mb")
        vcores = self.site.number_or(4, "yarn.scheduler.maximum-allocation-vcores")
        others = dict.fromkeys(self.site.names("yarn.resource-types"), _UNLIMITED)
        return Resource(int(memory), int(vcores), others)


def _inherited_order(settings: Settings, queue: QueuePath, parent: Policy | None) -> str:
    return parent.order if parent and not settings.is_leaf(queue) else ""
