import pytest

from capledger import ImpossibleEventError
from capledger import events as ev
from support import folded, gb, opening

RESERVED = ev.ContainerReserved("app1", "c2", "n1", gb(4))


@pytest.mark.parametrize(
    ("events", "rule"),
    [
        ([ev.NodeAdded("n1", gb(8))], "has been added already"),
        ([ev.NodeAdded("n3", gb(8), "gpu")], "partition_added comes first"),
        ([ev.NodeResized("n1", gb(-1))], "cannot be negative"),
        ([ev.AppSubmitted("app1", "root.a", "bob")], "submitted already"),
        ([ev.AppSubmitted("app2", "root", "bob")], "apps belong to leaves"),
        ([ev.AppMoved("app1", "b")], "queues go by their full path"),
        ([ev.AttemptStarted("app1")], "one at a time"),
        ([ev.AppActivated("app1")], "only an attempt that is pending"),
        ([ev.ContainerCompleted("app1", "c9")], "does not hold c9"),
        ([ev.ContainerUnreserved("app1", "app1-am")], "has no reservation"),
        ([ev.ContainerAllocated("app1", "app1-am", "n1", gb(1))], "holds app1-am already"),
        ([ev.ContainerAllocated("app1", "c2", "n1", gb(1), priority=3)], "asks for nothing"),
        ([RESERVED, ev.ContainerReserved("app1", "c3", "n1", gb(4))], "has one reservation"),
        ([RESERVED, ev.ContainerAllocated("app1", "c2", "n1", gb(4))], "unreserved comes first"),
        ([ev.ContainerVacated("n2", "app1-am")], "does not linger"),
        ([ev.QueuesConfigured({"root.queues": "b"})], "must stay a leaf"),
        ([ev.QueueCreated("root.a.x")], "can have no children"),
        ([ev.QueueRemoved("root.b")], "is configured"),
        ([ev.AppFinished("app1"), ev.AppFinished("app1")], "has finished"),
    ],
)
def test_an_impossible_event_names_the_rule_that_it_breaks(events, rule):
    ledger = folded(opening() + events[:-1])
    with pytest.raises(ImpossibleEventError, match=rule):
        ledger.apply(events[-1])


def test_nothing_happens_before_the_rm_starts():
    with pytest.raises(ImpossibleEventError, match="rm_started comes first"):
        folded(opening()[1:])
