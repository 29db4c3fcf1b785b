"""The correct books. None of them knows a release."""

from capledger.projections.books.app_counts import AppCounts
from capledger.projections.books.app_holdings import AppHoldings
from capledger.projections.books.cluster_metrics import ClusterMetrics
from capledger.projections.books.nodes import NodeTotals
from capledger.projections.books.pending import PendingAsks
from capledger.projections.books.queue_capacities import QueueCapacities
from capledger.projections.books.queue_metrics import QueueMetrics
from capledger.projections.books.resource_usage import ResourceUsage
from capledger.projections.projection import Projection

BOOKS: tuple[type[Projection], ...] = (
    AppCounts,
    QueueCapacities,
    ResourceUsage,
    PendingAsks,
    QueueMetrics,
    ClusterMetrics,
    NodeTotals,
    AppHoldings,
)
