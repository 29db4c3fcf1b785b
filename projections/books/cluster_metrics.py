"""Cluster metrics: /ws/v1/cluster/metrics, which the RM derives from the root's gauges."""

from capledger.core.rules import Rule
from capledger.events import ROOT, Resource
from capledger.projections.accounts import ALLOCATED_GAUGE, DRAINING, NODES, PENDING, RESERVED_GAUGE
from capledger.projections.books.queue_metrics import APP_COUNTERS, available, gauge, headroom
from capledger.projections.projection import Figures, Projection
from capledger.projections.view import View


@Rule
def reserved_in_total(view: View) -> Resource | None:
    """The Capacity Scheduler takes reservations out of what is available; the total adds them."""
    if view.cluster.started.scheduler == "fair":
        return Resource(0, 0)
    return gauge(view, RESERVED_GAUGE, ROOT).amount


@Rule
def cluster_total(view: View) -> Resource | None:
    """Summed from the gauges, as the RM does, so that their drift reaches it."""
    room, allocated = headroom(view, ROOT), gauge(view, ALLOCATED_GAUGE, ROOT).amount
    reserved = reserved_in_total(view)
    if room is None or allocated is None or reserved is None:
        return None
    return room + allocated + reserved


class ClusterMetrics(Projection):
    def describe_cluster(self, view: View, figures: Figures) -> None:
        asks_known = view.cluster.started.asks_logged
        allocated, reserved, pending = (
            gauge(view, figure, ROOT) for figure in (ALLOCATED_GAUGE, RESERVED_GAUGE, PENDING)
        )
        amounts = {
            "reserved": reserved.amount,
            "available": available(view, ROOT),
            "allocated": allocated.amount,
            "pending": pending.amount if asks_known else None,
            "total": cluster_total(view),
        }
        figures["clusterMetrics"] = {
            **{f"a{name[1:]}": view.count(figure, ROOT) for name, figure in APP_COUNTERS.items()},
            **{f"{name}MB": None if r is None else r.memory for name, r in amounts.items()},
            **{
                f"{name}VirtualCores": None if r is None else r.vcores
                for name, r in amounts.items()
            },
            "containersAllocated": allocated.count,
            "containersReserved": reserved.count,
            "containersPending": pending.count if asks_known else None,
            "activeNodes": view.total(NODES, "", view.cluster.partitions).count
            - view.count(DRAINING, ""),
        }
        figures["partitions"] = {
            partition: {"exclusive": exclusive, "total": view.show(view.partition_size(partition))}
            for partition, exclusive in view.cluster.partitions.items()
        }
