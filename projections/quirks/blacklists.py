"""What goes wrong when an app blacklists a node. The sums stay right, so nothing is posted."""

from capledger.core.scheduler.scheduler import cancels_blacklisted_reservations
from capledger.projections.quirk import Quirk

reservation_outlives_blacklisting = Quirk(
    "YARN-10902",
    "stall",
    "A reservation stays on a node that its app has blacklisted, and is never fulfilled.",
    effect="the node stands idle while other apps wait",
    remedy="kill the app, or restart the node's NodeManager; no release that we tried has a fix",
)
reservation_outlives_blacklisting.decides(cancels_blacklisted_reservations, False)
