"""Lines that configure, create and remove queues."""

from capledger.events import (
    DEFAULT_PARTITION,
    ROOT,
    QueueCreated,
    QueueEntitled,
    QueuePath,
    QueueRemoved,
    QueuesConfigured,
    RefreshRefused,
    lineage,
)
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes, resource
from capledger.events.rm_log.totals import QUEUE_STATE, report_queue_state

shapes: Shapes = Shapes()
TOPIC = "configuration"


@shapes.reads(r"Re-initializing queues", begins_step=True)
def refresh_begins(run: Run) -> None:
    run.configuration.begin()


@shapes.reads(r"{name}, (?:capacity={number}|weight=){skip}, maxCapacity={number}, a", TOPIC)
def parent_parsed(run: Run, name: str, capacity: str, maximum: str) -> None:
    run.configuration.open_queue(name, leaf=False)
    run.configuration.set("capacity", capacity or "0")
    run.configuration.set("maxCapacity", maximum)


@shapes.reads(r"Initializing {name}(?=\s*\n)", TOPIC)
def leaf_announced(run: Run, name: str) -> None:
    """It is a leaf if its settings follow."""
    run.configuration.announced = name


@shapes.reads(r"(capacity|max[CAP]\w+|userLimit\w*) = {number}", TOPIC)
def leaf_setting(run: Run, setting: str, value: str) -> None:
    printed = run.configuration
    if printed.announced:
        printed.open_queue(printed.announced, leaf=True)
    printed.announced = None
    printed.set(setting, value)


@shapes.reads(r"Initialized queue: {name}", TOPIC)
def queue_parsed(run: Run, name: str) -> None:
    run.configuration.close_queue(name)


@shapes.reads(r"Initialized root queue ", TOPIC)
def start_accepted(run: Run) -> None:
    run.wait_for(TOPIC, lambda: _accept(run))


@shapes.reads(
    r"Initialized CapacityScheduler with calculator=class {name}, minimumAllocation=<?{size}"
    r"{skip}asynchronousScheduling=(true|false)",
    TOPIC,
)
def scheduler_settings(run: Run, calculator: str, minimum: str, asynchronous: str) -> None:
    run.configuration.minimum_allocation = resource(minimum)
    run.configuration.scheduler_settings = {
        "resource-calculator": calculator,
        "schedule-asynchronously.enable": asynchronous,
    }
    start_accepted(run)


@shapes.reads(r"{name}: (?:re-configured|added new child) queue: " + QUEUE_STATE, TOPIC)
def queue_refreshed(run: Run, parent_name: str, name: str, *state: str) -> None:
    """The new file has passed validation, though the RM may still refuse it further on."""
    parent = run.queues.find(parent_name, leaf=False)
    path = f"{parent}.{name.rpartition('.')[2]}"
    if path in run.queues.is_leaf:
        report_queue_state(run, path, *state)
    run.wait_for(TOPIC, lambda: _accept(run))


@shapes.reads(r"(?:Exception refresh|Failed to re-init queues|Error refreshing queues)", TOPIC)
def refresh_refused(run: Run) -> None:
    printed = run.configuration
    if printed.undecided:
        printed.undecided = printed.parsing = False
        parsed = (queue.path for queue in printed.queues if queue.path in run.queues.is_leaf)
        run.emit(RefreshRefused(() if printed.parsed_twice else (*parsed,), printed.parsed_twice))
        if printed.parsed_twice:
            policy_may_start_over(run)


@shapes.reads(r"USER=[^O\n]*+{skip}OPERATION=refreshQueues{skip}SUCCESS")
def refresh_audited(run: Run) -> None:
    """As a line on no topic, it concludes the refresh."""


def _accept(run: Run) -> None:
    printed, names = run.configuration, run.queues
    if not printed.undecided or printed.parsed_twice:
        return
    printed.undecided = False
    configured = {queue.path: queue.leaf for queue in printed.queues}
    in_use = {app.queue for app in run.apps.values()} - names.entitled.keys()
    if ROOT not in configured or not all(configured.get(path) for path in in_use):
        return  # Refused, or lines are missing: the RM drops no queue that has apps.
    for path in sorted(names.is_leaf.keys() - configured.keys()):
        if path not in names.entitled or names.is_leaf.get(lineage(path)[1]) is not False:
            names.remove(path)
    for path, leaf in configured.items():
        names.add(path, leaf=leaf)
        names.entitled.pop(path, None)
    names.managed = [queue.path for queue in printed.queues if not (queue.leaf or queue.children)]
    run.emit(QueuesConfigured(printed.properties(), printed.minimum_allocation, partial=True))
    policy_may_start_over(run)


@shapes.reads(
    r"(?:(?<=Manager: )(Creation)|Creation) of AutoCreatedLeafQueue {name}: capacity={number}"
)
def leaf_created(run: Run, by_manager: str, name: str, capacity: str) -> None:
    """Before 3.3 the leaf's parent is not named, and is known only if there is just one.

    The releases whose queue manager prints this also work out the leaf's siblings afresh.
    """
    parents = run.queues.managed
    if not name.startswith(f"{ROOT}.") and len(parents) == 1:
        name = f"{parents[0]}.{name}"
    if name.startswith(f"{ROOT}."):
        create_queue(run, name, entitled=capacity != "0.0", alone=not by_manager)


def create_queue(
    run: Run, path: QueuePath, *, entitled: bool | None = None, alone: bool = False
) -> bool:
    """Creates a leaf and its missing ancestors, unless a leaf stands in the way."""
    known = run.queues.is_leaf
    if path in known or ROOT not in known or any(known.get(above) for above in lineage(path)):
        return False
    for missing in reversed([queue for queue in lineage(path) if queue not in known]):
        run.queues.add(missing, leaf=missing == path)
        run.queues.entitled[missing] = entitled
        told = {} if entitled is None else {DEFAULT_PARTITION: entitled}
        run.emit(QueueCreated(missing, missing == path, told, alone))
    return True


def policy_may_act(run: Run, leaf: QueuePath) -> None:
    """The policy silently hands an idle leaf's capacity to a sibling that has none."""
    entitled = run.queues.entitled
    if entitled.get(leaf) is None or any(app.queue == leaf for app in run.apps.values()):
        return
    for path in entitled:
        waiting = entitled[path] is False and lineage(path)[1] == lineage(leaf)[1]
        if path == leaf or waiting:
            entitled[path] = None
            run.emit(QueueEntitled(path, None))


def policy_may_start_over(run: Run) -> None:
    """A refresh may change any leaf's entitlement, in silence."""
    for path, entitled in run.queues.entitled.items():
        if entitled is not None:
            run.queues.entitled[path] = None
            run.emit(QueueEntitled(path, None, recalculated=True))


@shapes.reads(r"Removing queue: {name}")
def queue_removed(run: Run, name: str) -> None:
    path = run.queues.find(name, leaf=True) or name
    below = (queue for queue in run.queues.entitled if queue.startswith(f"{path}."))
    busy = any(below) or any(app.queue == path for app in run.apps.values())
    if path in run.queues.entitled and not busy:
        run.queues.remove(path)
        run.emit(QueueRemoved(path))
