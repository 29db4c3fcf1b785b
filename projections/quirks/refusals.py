"""What a refused refresh leaves behind: the queues built from it share the real ones' gauges."""

from capledger import events as ev
from capledger.core.scheduler.refreshing import rolls_back
from capledger.events import DEFAULT_PARTITION, NOTHING, ROOT, Partition, QueuePath, Resource
from capledger.projections.books.queue_capacities import guarantee
from capledger.projections.books.queue_metrics import unused
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk, an_error
from capledger.projections.quirks.lags import (
    CONTAINER_CHANGES,
    RECALCULATIONS,
    catch_up_above,
    catch_up_everywhere,
    change,
    is_fulfilment,
)
from capledger.projections.view import View

_UNTIL = "until the queue next changes"
frees_available = Quirk(
    "refused-refresh-frees-available",
    "display",
    f"After a refused refresh, a queue shows its whole guarantee as available, {_UNTIL}.",
    figure="totalMB",
    effect="the cluster seems to have grown by all that is in use",
    remedy="correct the configuration, and refresh again",
    woken_by=an_error,
)
zeroes_available = Quirk(
    "refused-refresh-zeroes-available",
    "display",
    f"After a refused refresh, a queue shows nothing as available, {_UNTIL}.",
    figure="totalMB",
    effect="the cluster seems to have shrunk to what is in use",
    remedy="correct the configuration, and refresh again",
    woken_by=an_error,
)


def _track(quirk: Quirk) -> None:
    """Counts 1 for a queue whose gauge was overwritten, and 2 once that is no longer certain."""
    quirk.on(*RECALCULATIONS)(catch_up_everywhere)

    @quirk.on(ev.RefreshRefused)
    def _(refused: ev.RefreshRefused, books: Books, error: ErrorBook) -> str | None:
        for queue in refused.parsed:
            error[quirk.name, queue, "", ""].count = 1
        return "the RM refused a refresh" if refused.parsed else None

    @quirk.on(*CONTAINER_CHANGES, ev.AppMoved)
    def _(event: ev.AppEvent, books: Books, error: ErrorBook) -> None:
        if not error or (isinstance(event, ev.ContainerEvent) and is_fulfilment(event, error)):
            return
        app = books.cluster.app(event.app)
        partitions = {held.partition for held in app.holdings()}
        if isinstance(event, ev.ContainerEvent):
            partitions = {change(event, books.cluster)[0]}
        for leaf in {app.queue, getattr(event, "queue", app.queue)} if partitions else ():
            if DEFAULT_PARTITION in partitions:
                catch_up_above(error, leaf, None)
            for account in error.keys() & {
                (quirk.name, above, "", "") for above in ev.lineage(leaf)
            }:
                error[account].count = 2


_track(frees_available)
_track(zeroes_available)
frees_available.decides(rolls_back, False)
zeroes_available.decides(rolls_back, False)


@frees_available.adjusts(unused)
def _(room: Resource | None, view: View, queue: QueuePath, partition: Partition) -> Resource | None:
    """Below the root, it is the guarantee that the refused file would have given."""
    state = view.count(frees_available.name, queue)
    if not state:
        return room
    return guarantee(view, queue, partition) if queue == ROOT and state == 1 else None


@zeroes_available.adjusts(unused)
def _(room: Resource | None, view: View, queue: QueuePath, partition: Partition) -> Resource | None:
    return NOTHING if view.count(zeroes_available.name, queue) else room
