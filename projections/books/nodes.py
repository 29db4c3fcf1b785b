"""What each node has allocated, and the size of each partition."""

from typing import Final

from capledger import events as ev
from capledger.core import Node
from capledger.core.dispatch import on
from capledger.projections.accounts import ALL_NODES, DRAINING, NODES, ON_NODE, Tally, post
from capledger.projections.projection import Figures, Projection
from capledger.projections.view import View

UNNAMED_NODE: Final = ""


def on_node(view: View, node: ev.NodeId) -> Tally | None:
    """Unknown once a container has been on a node that the input does not name."""
    return (
        None if view.has((ON_NODE, UNNAMED_NODE, "", "")) else view.tally((ON_NODE, node, "", ""))
    )


class NodeTotals(Projection):
    @on(ev.NodeAdded)
    def added(self, added: ev.NodeAdded) -> None:
        self._count_node(added.partition, added.size, +1)

    @on(ev.NodeResized)
    def resized(self, resized: ev.NodeResized) -> None:
        node = self.cluster.node(resized.node)
        self._count_node(node.partition, node.size, -1)
        self._count_node(node.partition, resized.size, +1)

    @on(ev.NodeRelabelled)
    def relabelled(self, relabelled: ev.NodeRelabelled) -> None:
        node = self.cluster.node(relabelled.node)
        self._count_node(node.partition, node.size, -1)
        self._count_node(relabelled.partition, node.size, +1)

    @on(ev.NodeRemoved)
    def removed(self, removed: ev.NodeRemoved) -> None:
        node = self.cluster.node(removed.node)
        self._count_node(node.partition, node.size, -1)
        self.accounts[DRAINING, "", "", ""].count -= node.draining
        self.accounts.pop((ON_NODE, node.id, "", ""), None)

    @on(ev.ContainerAllocated)
    def allocated(self, granted: ev.ContainerAllocated) -> None:
        self._count_container(granted.node, granted.size, +1)

    @on(ev.ContainerCompleted)
    def completed(self, completed: ev.ContainerCompleted) -> None:
        held = self.cluster.app(completed.app).holding(completed.container)
        if not (held.reserved or completed.lingers):
            self._count_container(held.node, held.size, -1)

    @on(ev.ContainerResized)
    def container_resized(self, resized: ev.ContainerResized) -> None:
        held = self.cluster.app(resized.app).holding(resized.container)
        self._count_container(held.node, held.size, -1)
        self._count_container(held.node, resized.size, +1)

    @on(ev.NodeDraining)
    def draining(self, told: ev.NodeDraining) -> None:
        self.accounts[DRAINING, "", "", ""].count += (
            told.draining - self.cluster.node(told.node).draining
        )

    @on(ev.ContainerVacated)
    def vacated(self, vacated: ev.ContainerVacated) -> None:
        size = self.cluster.node(vacated.node).lingering_size(vacated.container)
        self._count_container(vacated.node, size, -1)

    @on(ev.AppFinished)
    def app_finished(self, finished: ev.AppFinished) -> None:
        for held in self.cluster.app(finished.app).containers.values():
            self._count_container(held.node, held.size, -1)

    def _count_node(self, partition: ev.Partition, size: ev.Resource, sign: int) -> None:
        totals = [self.accounts[NODES, "", partition, ""], self.accounts[ALL_NODES, "", "", ""]]
        post(totals, size, sign)

    def _count_container(self, node: ev.NodeId | None, size: ev.Resource | None, sign: int) -> None:
        post([self.accounts[ON_NODE, node or UNNAMED_NODE, "", ""]], size, sign)

    def describe_node(self, view: View, node: Node, figures: Figures) -> None:
        tally = on_node(view, node.id)
        allocated = None if tally is None else tally.amount
        figures["partition"] = node.partition
        figures["total"] = view.show(node.size)
        figures["allocated"] = view.show(allocated)
        figures["available"] = view.show(None if allocated is None else node.size - allocated)
        figures["numContainers"] = None if tally is None else tally.count
