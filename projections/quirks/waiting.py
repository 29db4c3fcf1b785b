"""What goes wrong with an app that has moved, and runs while it waits under its new AM limit."""

from capledger import events as ev
from capledger.core.scheduler import ordering
from capledger.projections.accounts import ACTIVE_ATTEMPTS, AM_USED, PENDING_ATTEMPTS, post
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.users import ends_with_users_record
from capledger.projections.wording import RESTART

fair_order_lets_in = Quirk(
    "fair-order-skips-am-limit",
    "drift",
    "A moved app that waits under the AM limit joins a fair leaf's active apps, yet waits on.",
    figure="numActiveApplications",
    effect="the leaf counts it twice and serves it; if it ends so, the leaf counts it for good",
    remedy=f"it clears once the app is activated; otherwise {RESTART}",
)
fair_order_lets_in.decides(ordering.ranks_waiting_apps, True)
_RANKED = "ranked while it waits"


@fair_order_lets_in.on(ev.WaitingAppRanked)
def _(ranked: ev.WaitingAppRanked, books: Books, error: ErrorBook) -> str:
    app = books.cluster.app(ranked.app)
    error[_RANKED, app.id, "", ""].count = 1
    error.count(ACTIVE_ATTEMPTS, app.queue, +1)
    return f"{app.id} lost a container while it waited in {app.queue}"


@fair_order_lets_in.on(ev.AppActivated, ev.AttemptFinished, ev.AppMoved)
def _(event: ev.AppEvent, books: Books, error: ErrorBook) -> None:
    """If it leaves first, it is taken for an active app, and stays among those that wait."""
    if error.pop((_RANKED, event.app, "", ""), None):
        app = books.cluster.app(event.app)
        if isinstance(event, ev.AppActivated):
            error.count(ACTIVE_ATTEMPTS, app.queue, -1)
        else:
            _activate(
                error,
                ev.LeftoverActivated(app.queue, app.user, app.am_size, app.am_partition or ""),
                -1,
            )


@fair_order_lets_in.on(ev.LeftoverActivated)
def _(leftover: ev.LeftoverActivated, books: Books, error: ErrorBook) -> None:
    _activate(error, leftover, +1)


def _activate(error: ErrorBook, leftover: ev.LeftoverActivated, sign: int) -> None:
    queue, user = leftover.queue, leftover.user
    error.count(ACTIVE_ATTEMPTS, queue, sign, user)
    error.count(PENDING_ATTEMPTS, queue, -sign, user)
    masters = [error[AM_USED, queue, leftover.am_partition, whose] for whose in ("", user)]
    post(masters, leftover.am_size, sign)


ends_with_users_record(fair_order_lets_in)


relabel_counts_waiting = Quirk(
    "relabel-moves-uncounted-master",
    "drift",
    "Relabelling moves the AM of a waiting app between partitions, though neither counts it.",
    figure="amUsed",
    effect="the leaf starts too few apps on the new partition, and too many on the old",
    remedy=RESTART,
)


@relabel_counts_waiting.on(ev.NodeRelabelled)
def _(relabelled: ev.NodeRelabelled, books: Books, error: ErrorBook) -> str | None:
    story = None
    for app, held in books.cluster.occupants(relabelled.node):
        if held.id == app.master and app.attempt == "pending":
            for at, sign in ((held.partition, -1), (relabelled.partition, +1)):
                masters = [error[AM_USED, app.queue, at, user] for user in ("", app.user)]
                post(masters, held.size, sign)
            if held.partition != relabelled.partition:
                story = f"{relabelled.node} was relabelled while {app.id} waited in {app.queue}"
    return story


ends_with_users_record(relabel_counts_waiting)
