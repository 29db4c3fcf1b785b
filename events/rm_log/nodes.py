"""Lines about nodes and their labels."""

import re

from capledger.events import (
    UNKNOWN,
    ClusterReported,
    NodeAdded,
    NodeDraining,
    NodeId,
    NodeRelabelled,
    NodeRemoved,
    NodeReported,
    NodeResized,
    Partition,
    PartitionAdded,
    PartitionRemoved,
)
from capledger.events.rm_log import earlier, unbooked
from capledger.events.rm_log.run import Run, SeenNode
from capledger.events.rm_log.shapes import Shapes, resource

shapes: Shapes = Shapes()
_CLUSTER = r"(?:clusterResource|cluster capacity): {size}"


@shapes.reads(
    r"NodeManager from node {skip}with capability: {size}, assigned nodeId ([^\s,]+)",
    begins_step=True,
)
def registered(run: Run, size: str, node: NodeId) -> None:
    seen = run.nodes.get(node)
    if seen and seen.size_inferred:  # The scheduler's thread was quicker.
        seen.size_inferred = False
        run.emit(NodeReported(node, size=resource(size)))
    else:
        run.registered[node] = resource(size)


@shapes.reads(r"Added node {word} " + _CLUSTER)
def added(run: Run, node: NodeId, cluster: str) -> None:
    told = run.registered.pop(node, None)
    if told is None and run.mid_run:
        unbooked.lose_cluster_size(run)
        run.emit(ClusterReported(resource(cluster)))
        return
    size = resource(cluster) - run.cluster_size if told is None else told
    inferred = told is None and node not in run.nodes
    if node not in run.nodes and min(size.amounts().values()) >= 0:
        partition = earlier.label_of(run, node)
        run.nodes[node] = SeenNode(size, partition, size_inferred=inferred)
        run.cluster_size += size
        _count(run, partition, +1)
        run.emit(NodeAdded(node, size, partition))
    if not inferred:
        run.emit(ClusterReported(resource(cluster)))


@shapes.reads(r"Removed node {word} " + _CLUSTER)
def removed(run: Run, node: NodeId, cluster: str) -> None:
    if seen := run.nodes.pop(node, None):
        # The RM has printed the end of all that it had there.
        if not seen.earlier:
            run.emit(NodeReported(node, containers=len(seen.lingering)))
        for held in seen.containers.values():
            del run.containers[held.id], held.app.containers[held.id]
        for container in seen.lingering:
            del run.lingering[container]
        if seen.reservation:
            del seen.reservation.app.reservations[seen.reservation.id]
        run.cluster_size -= seen.size
        _count(run, seen.partition, -1)
        run.emit(NodeRemoved(node))
    unbooked.lose_cluster_size(run)  # 2.7 has printed the new size already.
    run.emit(ClusterReported(resource(cluster)))


@shapes.reads(r"Update resource on node: {word} from: {size}, to: {size}")
def resized(run: Run, name: str, before: str, after: str) -> None:
    on_host = _nodes_named(run, name)
    fitting = [node for node in on_host if run.nodes[node].size == resource(before)] or on_host
    if not fitting:
        unbooked.lose_cluster_size(run)
    if fitting and min(resource(after).amounts().values()) >= 0:
        node, seen = fitting[0], run.nodes[fitting[0]]
        run.emit(NodeReported(node, size=resource(before)))
        run.cluster_size += resource(after) - seen.size
        seen.size = resource(after)
        run.emit(NodeResized(node, seen.size))


@shapes.reads(r"Update resource on node: {word} with the same resource")
def resized_alike(run: Run, name: str) -> None:
    """The RM still works out every queue's figures afresh."""
    for node in _nodes_named(run, name)[:1]:
        run.emit(NodeResized(node, run.nodes[node].size))


@shapes.reads(r"Add labels: \[([^\]\n]*)\]")
def labels_added(run: Run, labels: str) -> None:
    for label, exclusive in re.findall(r"<?([\w-]+)(?::exclusivity=(true|false)>)?", labels):
        # Labels became exclusive or not in the release that stopped killing on a relabel.
        run.relabelling_kills = not exclusive
        _declare(run, label, exclusive == "true" if exclusive else None)


@shapes.reads(r"Remove labels: \[([^\]\n]*)\]")
def labels_removed(run: Run, labels: str) -> None:
    for label in sorted(run.partitions.intersection(re.findall(r"[\w-]+", labels))):
        for name in [name for name, given in run.labels.items() if given == label]:
            labelled(run, name, "")
        if all(node.partition != label for node in run.nodes.values()):
            run.partitions.remove(label)
            run.emit(PartitionRemoved(label))


@shapes.reads(r"NM={word} labels=\[([\w-]*)")
def labelled(run: Run, name: str, label: Partition) -> None:
    """A port of 0 stands for every node on the host."""
    name = name.removesuffix(",")
    _declare(run, label, None)
    if name.endswith(":0"):
        for specific in [known for known in run.labels if known.startswith(name[:-1])]:
            del run.labels[specific]
    run.labels[name] = label
    if run.mid_run:  # It may have containers that we do not hold.
        unbooked.lose_queues(run, counts=False)
    for node in _nodes_named(run, name.removesuffix(":0")):
        seen = run.nodes[node]
        if seen.partition == UNKNOWN:
            earlier.learn_label(run, node, label)
            continue
        seen.next_partition = label
        busy = seen.containers or seen.reservation
        if not (run.relabelling_kills and busy and label != seen.partition):
            finish_relabelling(run, node)


def finish_relabelling(run: Run, node: NodeId) -> None:
    seen = run.nodes[node]
    label, seen.next_partition = seen.next_partition, None
    if label is None:
        return
    # What the RM prints next has moved the lingering containers too, rightly or not.
    ended = (held for held in seen.lingering.values() if held.app.id in run.apps)
    for held in [*seen.containers.values(), *ended, *filter(None, [seen.reservation])]:
        run.changes_used(held, -1)
        held.partition = label
        run.changes_used(held, +1)
    _count(run, seen.partition, -1)
    _count(run, label, +1)
    seen.partition = label
    run.emit(NodeRelabelled(node, label))


def _nodes_named(run: Run, name: str) -> list[NodeId]:
    if ":" in name:
        return [name] if name in run.nodes else []
    return [node for node in run.nodes if node.rpartition(":")[0] == name]


def _declare(run: Run, label: Partition, exclusive: bool | None) -> None:
    if label and label not in run.partitions:
        run.partitions.add(label)
        run.emit(PartitionAdded(label, exclusive))


def _count(run: Run, partition: Partition, change: int) -> None:
    if partition and not run.mid_run and (nodes := run.labelled_nodes.pop(partition, 0) + change):
        run.labelled_nodes[partition] = nodes


@shapes.reads(
    r"{word} Node Transitioned from"
    r" (?:RUNNING to (DECOMMISSIONING)|DECOMMISSIONING to RUNNING)"
)
def draining(run: Run, node: NodeId, begins: str) -> None:
    if node in run.nodes:
        run.emit(NodeDraining(node, draining=bool(begins)))
