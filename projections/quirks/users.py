"""What goes wrong with apps that max-parallel-apps holds back."""

from capledger.events import (
    AppActivated,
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
    post,
)
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.wording import RESTART

_DROPPED = "dropped "  # Marks what is due to be taken off an account.


def note_user_without_apps(left: AppEvent, books: Books, error: ErrorBook) -> None:
    """A queue drops its record of a user in whom it counts no apps, whatever that record holds."""
    app = books.cluster.app(left.app)
    counts = [(figure, app.queue, "", app.user) for figure in (ACTIVE_ATTEMPTS, PENDING_ATTEMPTS)]
    apps = sum(books.accounts[account].count for account in counts)
    if not error or apps + sum(error[account].count for account in counts if account in error):
        return
    labels = [*books.cluster.partitions, None]
    usage = [(figure, app.queue, label, app.user) for figure in (USED, AM_USED) for label in labels]
    for account in counts + usage:
        for held in filter(None, (error.get(account), books.accounts.get(account))):
            error[_DROPPED + account[0], *account[1:]].absorb(held)
    for other in map(books.cluster.app, books.cluster.queues[app.queue].apps - {app.id}):
        if other.user == app.user and other.attempt == "active":
            due = error[_DROPPED + AM_USED, app.queue, other.am_partition, app.user]
            post([due], other.am_size, +1)


def forget_noted_user(event: AppEvent, books: Books, error: ErrorBook) -> None:
    for figure, queue, label, user in [a for a in error if a[0].startswith(_DROPPED)]:
        due = error.pop((figure, queue, label, user))
        error[figure.removeprefix(_DROPPED), queue, label, user].absorb(due, -1)


def ends_with_users_record(quirk: Quirk) -> None:
    """What the quirk has posted to a user goes when the queue drops that user."""
    for step in (note_user_without_apps, forget_noted_user):
        quirk.on(AttemptFinished, AppMoved)(step)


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


held_back_end_drops_user.on(AttemptFinished, AppMoved)(note_user_without_apps)
# The RM prints the record once more as it drops it, so we drop it with the next event.
held_back_end_drops_user.on(AppFinished, AttemptStarted, AttemptAdmitted, AppActivated, AppMoved)(
    forget_noted_user
)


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
