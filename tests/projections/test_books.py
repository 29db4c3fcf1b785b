"""The books against the recount, over any sequence of possible events."""

from functools import wraps

from hypothesis import given
from hypothesis import strategies as st

from capledger import Projection, on
from capledger import events as ev
from capledger.events import Resource
from capledger.projections.audit.recount import disagreements
from capledger.projections.ledger import Ledger
from support import TWO_QUEUES, figures_after, folded, gb, opening, running

SIZES = st.sampled_from([gb(1), gb(3, 2), Resource(512, 1, {"yarn.io/gpu": 1}), None])
LABELS = st.sampled_from(["", "x"])
LEAVES = st.sampled_from(["root.a", "root.b"])


def possible_steps(cluster, name):
    steps = [st.builds(ev.NodeAdded, st.just(name), st.just(gb(8, 8)), LABELS).map(lambda e: [e])]

    def add(kind, *fields, **named):
        strategies = (f if isinstance(f, st.SearchStrategy) else st.just(f) for f in fields)
        steps.append(st.builds(kind, *strategies, **named).map(lambda event: [event]))

    for node in cluster.nodes.values():
        steps.append(LEAVES.map(lambda leaf, node=node: running(name, leaf, "bob", node.id)))
        add(ev.NodeRelabelled, node.id, LABELS)
        add(ev.NodeResized, node.id, gb(4, 4))
        add(ev.NodeRemoved, node.id)
        for container in node.lingering:
            add(ev.ContainerVacated, node.id, container)
    for app in cluster.apps.values():
        add(ev.AppMoved, app.id, LEAVES)
        add(ev.AppFinished, app.id)
        for held in app.containers.values():
            add(ev.ContainerCompleted, app.id, held.id, lingers=st.booleans())
        for held in app.reservations.values():
            add(ev.ContainerUnreserved, app.id, held.id)
            add(ev.ContainerCompleted, app.id, held.id, "preempted")
        add(ev.AttemptFinished if app.attempt else ev.AttemptStarted, app.id)
        for node in cluster.nodes.values() if app.attempt else ():
            priority = st.sampled_from([None, *app.asks])
            add(ev.AskChanged, app.id, 1, gb(2), st.integers(0, 3), LABELS)
            add(ev.ContainerAllocated, app.id, name, node.id, SIZES, priority=priority)
            if node.reservation is None:
                add(ev.ContainerReserved, app.id, name, node.id, SIZES)
    return st.sampled_from(steps).flatmap(lambda step: step)


@given(st.data())
def test_the_books_always_equal_the_recount(data):
    ledger = folded([*opening(TWO_QUEUES), ev.PartitionAdded("x")])
    for number in range(40):
        ledger.fold(data.draw(possible_steps(ledger.books.cluster, f"id{number}")))
        assert disagreements(ledger.books) == []


def test_the_recount_notices_a_wrong_posting():
    ledger = folded(opening())
    ledger.books.accounts["used", "root.a", "", ""].memory += 1
    assert disagreements(ledger.books) == [(("used", "root.a", "", ""), "memory", 1024, 1025)]


def test_a_reservation_is_used_but_not_allocated():
    figures = figures_after([*opening(), ev.ContainerReserved("app1", "c2", "n1", gb(4))])
    queue = figures["queues"]["root.a"]
    assert queue["users"]["alice"]["usage"][""]["used"]["memory"] == 5120
    assert queue["metrics"]["AllocatedMB"] == 1024
    assert figures["nodes"]["n1"]["allocated"]["memory"] == 0


def test_a_node_counts_an_ended_container_until_it_is_vacated():
    events = [*opening(), ev.ContainerCompleted("app1", "app1-am", "killed", lingers=True)]
    figures = figures_after(events)
    assert figures["queues"]["root"]["numContainers"] == 0
    assert figures["nodes"]["n2"]["numContainers"] == 1
    vacated = figures_after([*events, ev.ContainerVacated("n2", "app1-am")])
    assert vacated["nodes"]["n2"]["numContainers"] == 0


def test_what_the_input_does_not_tell_is_null_until_it_is_gone():
    events = [*opening(), ev.ContainerReserved("app1", "c2", None, None)]
    assert figures_after(events)["clusterMetrics"]["reservedMB"] is None
    events.append(ev.ContainerUnreserved("app1", "c2"))
    assert figures_after(events)["clusterMetrics"]["reservedMB"] == 0


def test_a_plugins_handler_may_lie_under_another_decorator():
    heard = []

    def noted(method):
        return wraps(method)(lambda self, event: heard.append(event.node) or method(self, event))

    class Nodes(Projection):
        @noted
        @on(ev.NodeAdded)
        def added(self, event):
            pass

    Ledger((), [Nodes]).fold(opening())
    assert heard == ["n1", "n2"]
