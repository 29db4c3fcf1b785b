"""What goes wrong with apps that max-parallel-apps holds back."""

from capledger.events import (
    AppEvent,
    AppFinished,
    AppMoved,
    AttemptAdmitted,
    AttemptFinished,
    AttemptStarted,
)
from capledger.projections.accounts import (
    ACTIVE_ATTEMPTS,
    AM_USED,
    PENDING_ATTEMPTS,
    USED,
    WAITING,
    Tally,
    post,
)
from capledger.projections.projection import Books
from capledger.projections.quirk import ErrorBook, Quirk
from capledger.projections.wording import RESTART


def forget_user_without_apps(left: AppEvent, books: Books, error: ErrorBook) -> None:
    """A queue drops its record of a user in whom it counts no apps, whatever that record holds."""
    app = books.cluster.app(left.app)
    counts = [(figure, app.queue, "", app.user) for figure in (ACTIVE_ATTEMPTS, PENDING_ATTEMPTS)]
    arriving = isinstance(left, AttemptStarted) and not left.held_back
    apps = sum(books.accounts[account].count for account in counts) - arriving
    if not error or apps + sum(error[account].count for account in counts if account in error):
        return
    labels = [*books.cluster.partitions, None]
    usage = [(figure, app.queue, label, app.user) for figure in (USED, AM_USED) for label in labels]
    for account in counts + usage:
        error[account].absorb(error[account].copy(), -1)
        error[account].absorb(books.accounts.get(account) or Tally(), -1)
    error[counts[1]].count += arriving
    for other in map(books.cluster.app, books.cluster.queues[app.queue].apps - {app.id}):
        if other.user == app.user and other.attempt == "active":
            post([error[AM_USED, app.queue, other.am_partition, app.user]], other.am_size, -1)


held_back_end_drops_user = Quirk(
    "held-back-kill-drops-user",
    "drift",
    "The end of a held-back app is taken off its user's count, in which it never was.",
    figure="used",
    effect="the queue forgets what the user holds, so their limit no longer binds",
    remedy=f"it clears once the user has left the queue for good; otherwise {RESTART}",
)


@held_back_end_drops_user.on(AttemptFinished, AppMoved)
def _(left: AppEvent, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(left.app)
    if app.attempt == "held_back":
        error[PENDING_ATTEMPTS, app.queue, "", app.user].count -= 1
        return f"{app.id} of {app.user} left {app.queue} while max-parallel-apps held it back"
    return None


# The RM prints the record once more as it drops it, so we drop it with the app's next event.
held_back_end_drops_user.on(AppFinished, AttemptStarted, AppMoved)(forget_user_without_apps)


admission_counts_twice = Quirk(
    "YARN-11185",
    "drift",
    "An app that was held back is counted as pending a second time when it is let in.",
    figure="appsPending",
    effect="monitoring shows pending apps that do not exist",
    remedy=f"{RESTART}; fixed in 3.4.0",
)


@admission_counts_twice.on(AttemptAdmitted)
def _(admitted: AttemptAdmitted, books: Books, error: ErrorBook) -> str:
    app = books.cluster.app(admitted.app)
    error.count(WAITING, app.queue, +1)
    return f"{app.id} was let into {app.queue} after max-parallel-apps had held it back"
