"""How releases come to show too little as reserved or pending."""

from capledger.events import NOTHING, AskChanged, ContainerReserved, Resource
from capledger.projections.accounts import PENDING, RESERVED
from capledger.projections.books.resource_usage import usage
from capledger.projections.quirk import Quirk
from capledger.projections.quirks.totals import has_reservations
from capledger.projections.view import View

reserved_untracked = Quirk(
    "YARN-4865",
    "display",
    "ResourceUsage and QueueCapacities do not track what is reserved.",
    figure="reserved",
    effect="a queue looks fuller than its containers explain, and nothing says why",
    remedy="read ReservedMB in the queue's metrics instead; 2.8.5 tracks it",
)
reserved_untracked.shows_while(ContainerReserved)(has_reservations)


@reserved_untracked.adjusts(usage)
def _(
    amount: Resource | None, view: View, figure: str, queue: str, partition: str
) -> Resource | None:
    return NOTHING if figure == RESERVED else amount


pending_untracked = Quirk(
    "pending-untracked",
    "display",
    "ResourceUsage does not track what is pending.",
    figure="pending",
    effect="a queue whose apps are waiting shows no demand",
    remedy="read PendingMB in the queue's metrics instead; 2.8.5 tracks it",
)
pending_untracked.shows_while(AskChanged)(lambda view, queue: view.cluster.started.asks_logged)


@pending_untracked.adjusts(usage)
def _(
    amount: Resource | None, view: View, figure: str, queue: str, partition: str
) -> Resource | None:
    return NOTHING if figure == PENDING and amount is not None else amount
