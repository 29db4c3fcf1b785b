import pytest

from capledger import events as ev
from capledger.events import Resource
from support import figures_after

SEVENTY = {"root.queues": "a,b", "root.a.capacity": "70", "root.b.capacity": "30"}
ABSOLUTE = {
    "root.queues": "a,b",
    "root.a.capacity": "[memory=100Gi,vcores=10]",
    "root.b.capacity": "[memory=102400,vcores=10]",
}


def queue_a(properties, size=None):
    node = ev.NodeAdded("n1", size or Resource(102400, 10))
    return figures_after([ev.RmStarted(), ev.QueuesConfigured(properties), node])["queues"][
        "root.a"
    ]


def test_a_percentage_is_a_java_float_and_its_product_truncates():
    assert queue_a(SEVENTY)["capacities"][""]["effectiveMinResource"]["memory"] == 71679


def test_absolute_siblings_that_ask_too_much_are_scaled_alike():
    shares = queue_a(ABSOLUTE)["capacities"][""]
    assert shares["effectiveMinResource"] == {"memory": 51200, "vCores": 5}
    assert shares["capacity"] == 0.5


def test_any_resource_type_is_shared_out():
    shares = queue_a(SEVENTY, Resource(1024, 1, {"yarn.io/gpu": 11}))["capacities"][""]
    assert shares["effectiveMinResource"]["yarn.io/gpu"] == 7


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, 7000),
        ({"maximum-applications": "100"}, 70),
        ({"global-queue-max-application": "50"}, 50),
        ({"global-queue-max-application": "50", "root.a.maximum-applications": "5"}, 5),
    ],
)
def test_a_queues_own_limit_comes_first_and_the_global_one_next(limits, expected):
    assert queue_a(SEVENTY | limits)["maxApplications"] == expected
