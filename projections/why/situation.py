"""The cluster at one moment as the RM sees it, set up for the scheduler's checks.

The RM decides from its own figures, right or wrong. Replies give those; a log gives what its
release would have.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from capledger import events as ev
from capledger.core import Cluster, Queue
from capledger.core.capacities.capacity import Capacity
from capledger.core.capacities.shares import settings_path
from capledger.core.scheduler import Probe
from capledger.core.scheduler.policies import Policies
from capledger.core.settings import capacity_key
from capledger.events import NOTHING, Partition, QueuePath, Resource
from capledger.events.properties import in_full, smallest_container
from capledger.events.rm_log.shapes import resource
from capledger.projections.deciding import DecidingView
from capledger.projections.figures import look_up
from capledger.projections.ledger import Ledger
from capledger.projections.projection import Figures
from capledger.projections.quirk import Quirk
from capledger.projections.view import View
from capledger.projections.wording import size_in_words

_OF_THE_TREE = re.compile(r"\.queues$|auto-create-child|auto-queue-creation|capacity$")
_AM_ASK = re.compile(r"AM Resource Request = <(memory:[^>]*)>")


class Supposed(NamedTuple):
    """That a user had so many more containers, or apps with their masters, of one size."""

    leaf: QueuePath = ""
    user: str = ""
    partition: Partition = ""
    size: Resource = NOTHING
    times: int = 0


class Observed(DecidingView):
    """The books as the figures give them, and with what is supposed `more`."""

    def __init__(self, ledger: Ledger, quirks: Sequence[Quirk], figures: Figures) -> None:
        super().__init__(ledger, quirks)
        self.figures = figures
        self.more = Supposed()

    def bounds(self, queue: QueuePath, partition: Partition) -> Capacity:
        shares = look_up(self.figures, ("queues", queue, "capacities", partition)) or {}
        size = self.partition_size(partition)
        whole = 1.0 if queue == ev.ROOT else 0.0
        absolute = shares.get("absoluteCapacity") or whole
        ceiling = shares.get("absoluteMaximumCapacity") or whole
        least = amount(shares.get("effectiveMinResource")) or size * absolute
        most = amount(shares.get("effectiveMaxResource")) or size * ceiling
        return Capacity(
            shares.get("capacity") or whole,
            absolute,
            shares.get("maximumCapacity") or whole,
            ceiling,
            least,
            most,
        )

    def used(self, queue: QueuePath, partition: Partition, user: str = "") -> Resource:
        return self._usage("used", queue, partition, user)

    def am_used(self, leaf: Queue, partition: Partition, user: str = "") -> Resource:
        return self._usage("amUsed", leaf.path, partition, user)

    def _usage(self, figure: str, queue: QueuePath, partition: Partition, user: str) -> Resource:
        owner = ("queues", queue, *(("users", user) if user else ()))
        told = amount(look_up(self.figures, (*owner, "usage", partition, figure)))
        leaf, whose, at, size, count = self.more
        counts = queue in ev.lineage(leaf) and user in ("", whose) and partition == at
        return told + size * count if counts else told

    def free(self, node: ev.NodeId) -> Resource:
        told = look_up(self.figures, ("nodes", node, "available"))
        return self.cluster.nodes[node].size if told is None else amount(told)

    def runnable(self, queue: QueuePath) -> int:
        told = look_up(self.figures, ("queues", queue, "numRunnableApps"))
        more = self.more.times if queue in ev.lineage(self.more.leaf) else 0
        return int(super().runnable(queue) if told is None else told) + more


class Situation:
    def __init__(self, figures: Figures, logged: View, quirks: Sequence[Quirk]) -> None:
        self.figures, self.logged = figures, logged.cluster
        self._keys = {
            queue.path: settings_path(logged, queue) for queue in logged.cluster.queues.walk()
        }
        self.assumed: dict[ev.AppId, str] = {}  # In place of what the input does not tell.
        properties = self._properties()
        usual = logged.cluster.settings.minimum_allocation
        self.configured = ev.QueuesConfigured(properties, smallest_container(properties, usual))
        deciding = [quirk for quirk in quirks if quirk.kind == "definition"]
        ledger = Ledger(())
        ledger.fold(self._events())
        self.cluster: Cluster = ledger.books.cluster
        self.books = Observed(ledger, deciding, figures)
        self.probe = Probe(self.books, Policies(in_full(properties), self.configured))

    def key(self, key: str) -> str:
        """An auto-created leaf's settings stand under its parent's template."""
        leaf = max((path for path in self._keys if key.startswith(f"{path}.")), key=len, default="")
        return next(iter(in_full({self._keys.get(leaf, leaf) + key[len(leaf) :]: ""})))

    def _properties(self) -> dict[str, str]:
        given = self.logged.settings.properties
        properties = {key: value for key, value in given.items() if not _OF_THE_TREE.search(key)}
        children: dict[QueuePath, list[str]] = {}
        for path, queue in self.figures["queues"].items():
            parent, _, name = path.rpartition(".")
            children.setdefault(parent, []).append(name)
            if (template := self._keys.get(path, path)) != path:
                own = {k: v for k, v in properties.items() if k.startswith(f"{template}.")}
                properties |= {path + key.removeprefix(template): v for key, v in own.items()}
            told = {f"{path}.{key}": value for key, value in queue.get("settings", {}).items()}
            properties |= {key: v for key, v in told.items() if not _OF_THE_TREE.search(key)}
            for at, shares in (queue.get("capacities") or {}).items():
                if percent := look_up(shares, ("maxAMLimit",)):
                    owner = capacity_key(path, at).removesuffix("capacity")
                    properties[f"{owner}maximum-am-resource-percent"] = str(percent)
        limits = [
            look_up(q, ("usage", "", "amLimit", "vCores")) for q in self.figures["queues"].values()
        ]
        if any(limit and limit > 1 for limit in limits):  # The default calculator gives one vcore.
            properties.setdefault("resource-calculator", "DominantResourceCalculator")
        return properties | {
            f"{path}.queues": ",".join(names) for path, names in children.items() if path
        }

    def _events(self) -> Iterator[ev.Event]:
        yield from (ev.RmStarted(), self.configured)
        queues, nodes = self.figures["queues"], self.figures["nodes"]
        labels = {node.get("partition") for node in nodes.values()} | set(self.logged.partitions)
        labels |= {at for queue in queues.values() for at in queue.get("usage") or ()}
        labels |= {
            ask["partition"]
            for app in self.figures["apps"].values()
            for ask in app.get("asks") or ()
        }
        for label in sorted(filter(None, labels)):
            yield ev.PartitionAdded(label, self.logged.partitions.get(label))
        for name, node in nodes.items():
            if node.get("total"):
                yield ev.NodeAdded(name, amount(node["total"]), node.get("partition") or "")
        for path, queue in queues.items():
            for at, usage in (queue.get("usage") or {}).items() if "users" in queue else ():
                if limit := amount(look_up(usage, ("amLimit",))):
                    yield ev.AmLimitSet(path, limit, at)
        for name, app in self.figures["apps"].items():
            if "users" in queues.get(app.get("queue"), ()):
                yield from self._app(name, app, labels)

    def _app(self, name: ev.AppId, app: Figures, labels: set[Any]) -> Iterator[ev.Event]:
        state, asks, known = self._attempt(app), app.get("asks") or [], self.logged.apps.get(name)
        wanted = _AM_ASK.search(app.get("diagnostics") or "")
        first = asks[0] if asks and not app.get("numContainers") else {}
        size = resource(wanted[1]) if wanted else amount(first.get("resource"))
        at = first.get("partition") or app.get("amPartition") or ""
        if known:
            size, at = size or known.am_size or NOTHING, at or known.am_partition or ""
        if not size:
            size = self._usual_master(app["queue"])
            if state != "active" or app.get("numContainers") == 0:
                said = f"The size of its master is not told; {size_in_words(size)} is assumed."
                self.assumed[name] = said
        yield ev.AppSubmitted(
            name, app["queue"], app.get("user") or ev.UNKNOWN, size, at if at in labels else ""
        )
        yield ev.AttemptStarted(name, held_back=state == "held_back")
        yield from [ev.AppActivated(name)] * (state == "active")
        for ask in asks:
            yield ev.AskChanged(
                name, ask["priority"], amount(ask["resource"]), ask["count"], ask["partition"]
            )
        if app.get("asks") is None and not app.get("usage") and name not in self.assumed:
            yield from self._assumed_ask(name, app)
        hosts = look_up(self.figures, ("attempts", name, "blacklist"))
        yield ev.BlacklistChanged(name, tuple(hosts or (known.blacklist if known else ())))

    def _attempt(self, app: Figures) -> str:
        said, queue = app.get("diagnostics") or "", self.figures["queues"][app["queue"]]
        if "not yet activated" in said:
            return "pending"
        if "is Activated" in said:
            return "active"
        if app.get("attempt") not in (None, "none"):
            return str(app["attempt"])
        if app.get("state") == "RUNNING" or app.get("numContainers") != 0:
            return "active"
        counts = [queue.get(f"num{kind}Applications") or 0 for kind in ("", "Active", "Pending")]
        return "held_back" if counts[0] > sum(counts[1:]) else "pending" if counts[2] else "active"

    def _usual_master(self, leaf: QueuePath) -> Resource:
        others = [app for app in self.logged.apps.values() if app.queue == leaf]
        sizes = [app.am_size for app in others if app.am_size]
        return sizes[-1] if sizes else self.configured.minimum_allocation

    def _assumed_ask(self, name: ev.AppId, app: Figures) -> Iterator[ev.Event]:
        if known := self.logged.apps.get(name):
            for priority, ask in known.asks.items():
                yield ev.AskChanged(name, priority, ask.size, ask.count, ask.partition)
        if app.get("numContainers") and not (known and self.logged.started.asks_logged):
            sizes = [one["resource"] for one in (app.get("containers") or {}).values()]
            size = amount(sizes[-1] if sizes else None) or self.configured.minimum_allocation
            self.assumed[name] = (
                "The input does not tell what apps ask for, so each is taken to want one more"
                f" container, here of {size_in_words(size)}. The RM's `apps` reply tells it."
            )
            yield ev.AskChanged(name, 0, size, 1)


def amount(shown: dict[str, int] | None) -> Resource:
    return Resource.shown_as({name: n or 0 for name, n in (shown or {}).items()})
