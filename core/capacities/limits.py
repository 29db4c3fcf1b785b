"""How many apps a leaf takes, and how many may run at once under a queue."""

import math

from capledger.core.capacities.shares import settings_path
from capledger.core.queue import Queue
from capledger.core.rules import Rule, Rulebook
from capledger.events import DEFAULT_PARTITION, Resource
from capledger.events.floats import float32

DEFAULT_SYSTEM_LIMIT = 10_000


def in_absolute_mode(book: Rulebook, queue: Queue) -> bool:
    minimum = book.cluster.settings.minimum(settings_path(book, queue), DEFAULT_PARTITION)
    return isinstance(minimum, Resource)


def system_limit(book: Rulebook) -> int:
    limit = book.cluster.settings.number("maximum-applications")
    return DEFAULT_SYSTEM_LIMIT if limit is None else int(limit)


def global_limit(book: Rulebook) -> int:
    """The limit for every queue that has none of its own, or 0."""
    return max(int(book.cluster.settings.number("global-queue-max-application") or 0), 0)


def own_limit(book: Rulebook, leaf: Queue) -> int | None:
    limit = book.cluster.settings.number(f"{settings_path(book, leaf)}.maximum-applications")
    return None if limit is None or limit < 0 else int(limit)


def share_of(limit: int, absolute_capacity: float) -> int:
    share = float32(float32(limit) * absolute_capacity)
    return 0 if math.isnan(share) else int(min(share, 2**31 - 1))


@Rule
def max_applications(book: Rulebook, leaf: Queue) -> int | None:
    """Its own limit; else the global one; else a share of the system's, on its best partition.

    In absolute mode the global limit is shared out too.
    """
    if (own := own_limit(book, leaf)) is not None or book.cluster.settings.partial:
        return own
    limit = min(global_limit(book) or system_limit(book), system_limit(book))
    shares_unknown = not (book.cluster.settings.is_legacy or book.cluster_size())
    if shares_unknown or (global_limit(book) and not in_absolute_mode(book, leaf)):
        return limit
    labels = book.cluster.settings.labels_mentioned(settings_path(book, leaf))
    capacities = [book.capacity(leaf.path, partition) for partition in (DEFAULT_PARTITION, *labels)]
    if None in capacities:
        return None
    return max(share_of(limit, capacity.absolute) for capacity in capacities if capacity)


@Rule
def lifts_user_limits(book: Rulebook, user_factor: float) -> bool:
    return user_factor == -1


def max_applications_per_user(book: Rulebook, leaf: Queue) -> int | None:
    limit, settings = max_applications(book, leaf), book.cluster.settings
    if limit is None:
        return None
    path = settings_path(book, leaf)
    percent = settings.number(f"{path}.minimum-user-limit-percent", "minimum-user-limit-percent")
    factor = settings.number(f"{path}.user-limit-factor", "user-limit-factor")
    if factor is not None and lifts_user_limits(book, factor):
        return limit
    per_user = float32(float32(limit) * float32(float32(100 if percent is None else percent) / 100))
    return min(limit, int(float32(per_user * float32(1 if factor is None else factor))))


def max_parallel_apps(book: Rulebook, queue: Queue) -> int | None:
    """None if it has no limit, or the input does not tell."""
    path = settings_path(book, queue)
    limit = book.cluster.settings.number(f"{path}.max-parallel-apps", "max-parallel-apps")
    return None if limit is None else int(limit)
