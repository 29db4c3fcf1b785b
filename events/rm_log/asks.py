"""Lines at DEBUG that list what an app asks for."""

from capledger.events import AppId, AskChanged, LoggingChanged, Partition, Resource
from capledger.events.rm_log.run import Held, Run, SeenApp
from capledger.events.rm_log.shapes import Shapes, resource

shapes: Shapes = Shapes()
TOPIC = "asks"
_REQUEST = (
    r"[Rr]equest=\{{(?:AllocationRequestId: \S+ )?Priority: {count}, Capability: {size},"
    r" # Containers: {count}, Location: \*(?:{skip}Node Label Expression: ([\w-]*))?"
)


@shapes.reads(r"allocate: pre-update(?: {attempt})?")
def update_begins(run: Run, attempt: str) -> None:
    """2.x names the app only in the lists."""
    run.asking = run.apps.get(f"application_{attempt}")


@shapes.reads(r"allocate: post-update")
def update_made(run: Run) -> None:
    _begin_list(run, run.asking)


@shapes.reads(r"showRequests: application={app} headRoom=", TOPIC)
def priority_listed(run: Run, app: AppId) -> None:
    run.asking = seen = run.apps.get(app)
    if run.waiting_for != TOPIC or run.listing[0] is not seen:
        listed_nothing = run.waiting_for == TOPIC and run.listing[0] is None
        if not listed_nothing:
            run.stop_waiting()
        _begin_list(run, seen)


@shapes.reads(r"(?:showRequests: application=\S+ |\t)" + _REQUEST, TOPIC)
def request_listed(run: Run, priority: str, size: str, count: str, label: str) -> None:
    if int(count) > 0 and min(resource(size).amounts().values()) >= 0:
        partition = label if label in run.partitions else ""
        run.listing[1][int(priority)] = resource(size), int(count), partition


def _begin_list(run: Run, app: SeenApp | None) -> None:
    listed: dict[int, tuple[Resource, int, Partition]] = {}
    run.listing = app, listed
    run.wait_for(TOPIC, lambda: _end_list(run, app, listed))


def _end_list(
    run: Run, app: SeenApp | None, listed: dict[int, tuple[Resource, int, Partition]]
) -> None:
    if app is None or app.attempt is None or app.id not in run.apps:
        return
    for priority, (size, _, partition) in app.asks.items():
        if priority not in listed:
            run.emit(AskChanged(app.id, priority, size, 0, partition))
    for priority, (size, count, partition) in listed.items():
        if app.asks.get(priority) != (size, count, partition):
            run.emit(AskChanged(app.id, priority, size, count, partition))
    app.asks = listed
    if run.asks_untold is None:
        run.asks_untold = {other.id for other in run.apps.values() if other.attempt}
    tell(run, app, told=True)


def answered_by(run: Run, held: Held) -> int | None:
    """The priority of the ask that the RM would have served first."""
    app = held.app
    for priority, (size, count, partition) in sorted(app.asks.items()):
        if size == held.size and partition in ("", held.partition):
            on_its_own = any(ask[::2] == (size, held.partition) for ask in app.asks.values())
            if partition == held.partition or not on_its_own:
                app.asks[priority] = size, count - 1, partition
                if count == 1:
                    del app.asks[priority]
                return priority
    tell(run, app, told=False)
    return None


def tell(run: Run, app: SeenApp, *, told: bool) -> None:
    """What is pending is known while every app's asks are."""
    if run.asks_untold is not None:
        (run.asks_untold.discard if told else run.asks_untold.add)(app.id)
        if (logged := not (run.asks_untold or run.mid_run)) != run.asks_logged:
            run.asks_logged = logged
            run.emit(LoggingChanged(logged))
