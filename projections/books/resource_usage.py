"""ResourceUsage: what each queue and user has, by partition. A reservation counts as used."""

from collections.abc import Sequence

from capledger.core import Queue
from capledger.core.rules import Rule
from capledger.events import NOTHING, Partition, QueuePath, Resource
from capledger.projections.accounts import (
    ACTIVE_ATTEMPTS,
    AM_USED,
    HELD_BACK,
    PENDING,
    PENDING_ATTEMPTS,
    RESERVED,
    USED,
    post,
)
from capledger.projections.books.holdings import HoldingsProjection
from capledger.projections.projection import Figures
from capledger.projections.view import View


@Rule
def usage(view: View, figure: str, queue: QueuePath, partition: Partition) -> Resource | None:
    if figure == PENDING and not view.cluster.started.asks_logged:
        return None
    return view.amount(figure, queue, partition)


def masters(
    view: View, leaf: Queue, partitions: Sequence[Partition | None], user: str
) -> Resource | None:
    """An AM counts from its app's activation, before it has a container."""
    total = view.total(AM_USED, leaf.path, partitions, user)
    for app in map(view.cluster.app, leaf.apps):
        if app.attempt == "active" and user in ("", app.user):
            if app.am_size is None or app.am_partition is None:
                return None
            if app.am_partition in partitions:
                post([total], app.am_size, +1)
    return total.amount


@Rule
def am_used(view: View, leaf: Queue, partition: Partition, user: str) -> Resource | None:
    return masters(view, leaf, [partition], user)


class ResourceUsage(HoldingsProjection):
    def post(
        self,
        queue: QueuePath,
        user: str,
        partition: Partition | None,
        size: Resource | None,
        reserved: bool,
        sign: int,
    ) -> None:
        self.accounts.post(USED, queue, partition, size, sign, user)
        if reserved:
            self.accounts.post(RESERVED, queue, partition, size, sign)

    def describe_queue(self, view: View, queue: Queue, figures: Figures) -> None:
        if view.cluster.started.scheduler == "fair":
            return
        figures["numContainers"] = view.total(USED, queue.path, view.every_partition()).count
        unset = NOTHING if view.cluster.started.limits_logged else None
        figures["usage"] = {
            partition: {
                **{
                    figure: view.show(usage(view, figure, queue.path, partition))
                    for figure in (USED, RESERVED, PENDING)
                },
                "amUsed": view.show(am_used(view, queue, partition, "")),
                "amLimit": view.show(queue.am_limits.get(partition, unset)),
            }
            for partition in view.cluster.partitions
        }
        if queue.leaf:
            names = {view.cluster.apps[app].user for app in queue.apps}
            names |= {
                user for _, owner, _, user in view.wrong_accounts() if user and owner == queue.path
            }
            users = {user: _describe_user(view, queue, user) for user in sorted(names)}
            figures["users"] = {user: shown for user, shown in users.items() if shown}


def _describe_user(view: View, leaf: Queue, user: str) -> Figures | None:
    active = view.count(ACTIVE_ATTEMPTS, leaf.path, user)
    pending = view.count(PENDING_ATTEMPTS, leaf.path, user)
    apps = active or pending or view.count(HELD_BACK, leaf.path, user)
    if not (apps or view.total(USED, leaf.path, view.every_partition(), user)):
        return None
    return {
        "numActiveApplications": active,
        "numPendingApplications": pending,
        "usage": {
            partition: {
                "used": view.show(view.amount(USED, leaf.path, partition, user)),
                "amUsed": view.show(am_used(view, leaf, partition, user)),
            }
            for partition in view.cluster.partitions
        },
    }
