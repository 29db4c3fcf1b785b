"""What goes wrong when an app moves to another queue."""

from capledger.core import Container
from capledger.core.capacities.limits import max_parallel_apps
from capledger.core.scheduler.admission import admits_after_move
from capledger.events import NOTHING, AppMoved, QueuePath, lineage
from capledger.projections.accounts import (
    ALLOCATED_GAUGE,
    GRANTED,
    RESERVED,
    RESERVED_GAUGE,
    RUNNABLE,
    USED,
)
from capledger.projections.books.queue_metrics import reserved_containers
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.users import ends_with_users_record
from capledger.projections.view import View
from capledger.projections.wording import RESTART, held_by, move_of

reservation_stays_used = Quirk(
    "YARN-9838",
    "drift",
    "A moved app's reservations stay in the old queue's `used`, and later leave the new one's.",
    figure="used",
    effect="the old queue reaches its limits early, and the new one late",
    remedy=f"{RESTART}; fixed in 2.10.1, 3.1.4 and 3.2.2",
)


@reservation_stays_used.on(AppMoved)
def _(moved: AppMoved, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(moved.app)
    for held in app.reservations.values():
        arrival, origin = (moved.queue, held.partition), (app.queue, held.partition)
        error.transfer(USED, held.size, arrival, origin, app.user)
    return f"{move_of(app, moved)} while it held {held_by(app)}" if app.reservations else None


ends_with_users_record(reservation_stays_used)


reservation_stays_reserved = Quirk(
    "move-keeps-reserved",
    "drift",
    "A moved app's reservations stay in the old queue's `reserved`, and later leave the new one's.",
    figure="reserved",
    effect="both queues misjudge how much they could free by unreserving",
    remedy=f"{RESTART}; move apps only while they hold no reservation",
)


@reservation_stays_reserved.on(AppMoved)
def _(moved: AppMoved, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(moved.app)
    for held in app.reservations.values():
        error.transfer(
            RESERVED, held.size, (moved.queue, held.partition), (app.queue, held.partition)
        )
    return f"{move_of(app, moved)} while it held {held_by(app)}" if app.reservations else None


asked_partition_moves = Quirk(
    "move-books-asked-partition",
    "drift",
    "A move transfers a container's gauges on the partition that was asked for, not the node's.",
    figure="AllocatedMB",
    effect="monitoring shows one queue too full and the other too empty, or negative",
    remedy=f"{RESTART}; scheduling is not affected",
)
_IN_DOUBT = "reservations in doubt"


def _book_elsewhere(
    error: ErrorBook, gauge: str, held: Container, booked: str | None, origin: str, arrival: str
) -> None:
    error.transfer(gauge, held.size, (origin, booked), (origin, held.partition))
    error.transfer(gauge, held.size, (arrival, held.partition), (arrival, booked))


@asked_partition_moves.on(AppMoved)
def _(moved: AppMoved, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(moved.app)
    elsewhere = [h for h in app.containers.values() if h.asked_partition not in (None, h.partition)]
    for held in elsewhere:
        real, asked = held.partition, held.asked_partition
        _book_elsewhere(error, ALLOCATED_GAUGE, held, asked, app.queue, moved.queue)
        error.transfer(GRANTED, NOTHING, (moved.queue, real), (moved.queue, asked))
    for held in app.reservations.values():
        real, asked = held.partition, held.asked_partition
        if asked not in (None, real):
            elsewhere.append(held)
            _book_elsewhere(error, RESERVED_GAUGE, held, asked, app.queue, moved.queue)
        elif not (books.cluster.started.asks_logged or books.cluster.partitions.get(real or "")):
            # A log does not tell which partition a reservation on a shared label was asked for.
            for figure in (RESERVED_GAUGE, _IN_DOUBT):
                error.transfer(figure, None, (app.queue, ""), (moved.queue, ""))
    if not elsewhere:
        return None
    return f"{move_of(app, moved)} with {elsewhere[0].id} on a partition that it had not asked for"


@asked_partition_moves.adjusts(reserved_containers)
def _(count: int | None, view: View, queue: QueuePath) -> int | None:
    return None if view.count(_IN_DOUBT, queue) else count


reservation_moves_unlabelled = Quirk(
    "move-books-reservation-unlabelled",
    "drift",
    "A move transfers the gauges of a reservation on a label as if it were on no label.",
    figure="ReservedMB",
    effect="monitoring shows too much reserved in one queue, and a negative amount in the other",
    remedy=f"{RESTART}; scheduling is not affected",
)


@reservation_moves_unlabelled.on(AppMoved)
def _(moved: AppMoved, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(moved.app)
    labelled = [held for held in app.reservations.values() if held.partition != ""]
    for held in labelled:
        _book_elsewhere(error, RESERVED_GAUGE, held, "", app.queue, moved.queue)
    return f"{move_of(app, moved)} with {labelled[0].id} reserved on a label" if labelled else None


runnable_count_stays = Quirk(
    "move-keeps-runnable-count",
    "stall",
    "A moved app still counts against max-parallel-apps in the parents of its old queue.",
    figure="numRunnableApps",
    effect="apps are held back although there is room for them to run",
    remedy=f"raise the parent's max-parallel-apps, or {RESTART}",
)
runnable_count_stays.decides(admits_after_move, False)
runnable_count_stays.shows_while()(
    lambda view, queue: max_parallel_apps(view, view.cluster.queues[queue]) is not None
)


@runnable_count_stays.on(AppMoved)
def _(moved: AppMoved, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(moved.app)
    origin, arrival = lineage(app.queue)[1], lineage(moved.queue)[1]
    if app.attempt in (None, "held_back") or origin == arrival:
        return None
    error.transfer(RUNNABLE, NOTHING, (arrival, ""), (origin, ""))
    return move_of(app, moved)
