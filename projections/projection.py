"""What a projection is. Ours and a user's are written alike."""

from typing import TYPE_CHECKING, Any, TypeAlias

from mypy_extensions import mypyc_attr

from capledger.core import App, Cluster, Facts, Node, Queue
from capledger.projections.accounts import Accounts
from capledger.projections.openings.balances import Opening

if TYPE_CHECKING:
    from capledger.projections.view import View

Figures: TypeAlias = dict[str, Any]


class Books:
    """The facts of one run of the RM, and its correct running totals."""

    def __init__(self, facts: Facts, accounts: Accounts, opening: Opening | None) -> None:
        self.cluster, self.accounts = Cluster(facts), accounts
        self.opening = opening  # Where the input starts in mid-run.


@mypyc_attr(allow_interpreted_subclasses=True)
class Projection:
    """Keeps totals in methods marked `@on(EventType)`, and shows them in `describe_…`.

    Each run of the RM gets a new instance. `figures` holds what earlier projections have shown.
    """

    def __init__(self, books: Books) -> None:
        self.cluster = books.cluster
        self.accounts = books.accounts

    def describe_cluster(self, view: "View", figures: Figures) -> None:
        """Adds top-level keys, such as `clusterMetrics`."""

    def describe_queue(self, view: "View", queue: Queue, figures: Figures) -> None:
        """Adds to the queue's entry under `queues`."""

    def describe_node(self, view: "View", node: Node, figures: Figures) -> None:
        """Adds to the node's entry under `nodes`."""

    def describe_app(self, view: "View", app: App, figures: Figures) -> None:
        """Adds to the app's entry under `apps`."""
