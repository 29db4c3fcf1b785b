"""What goes wrong when a container changes size."""

from capledger.events import NOTHING, ContainerResized
from capledger.projections.accounts import ALLOCATED_GAUGE, USED
from capledger.projections.error_book import ErrorBook
from capledger.projections.projection import Books
from capledger.projections.quirk import Quirk
from capledger.projections.wording import RESTART

shrinking_drops_count = Quirk(
    "shrinking-drops-container-count",
    "drift",
    "Shrinking a container takes one off its queues' count of containers.",
    figure="numContainers",
    effect="the count is too low, and ends below 0; the amounts stay right",
    remedy=RESTART,
)


@shrinking_drops_count.on(ContainerResized)
def _(resized: ContainerResized, books: Books, error: ErrorBook) -> str | None:
    app = books.cluster.app(resized.app)
    held = app.holding(resized.container)
    if held.size is None or held.size.fits_in(resized.size):
        return None
    for figure in (USED, ALLOCATED_GAUGE):
        error.post(figure, app.queue, held.partition, NOTHING, -1)
    return f"{held.id} shrank from {held.size} to {resized.size}"
