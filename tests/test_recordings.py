"""Replays of logs that the real ResourceManager wrote, against that RM's own figures."""

import pytest

from real_rm.compare import compare
from support import RECORDINGS

NEVER_UNKNOWN = {
    "allocatedMB",
    "containersAllocated",
    "appsRunning",
    "appsPending",
    "numApplications",
    "numContainers",
    "activeNodes",
}


@pytest.mark.parametrize("folder", sorted(RECORDINGS.iterdir()), ids=lambda path: path.name)
def test_replay_equals_the_rm_wherever_it_is_not_null(folder):
    wrong, equal, unknown = compare(folder)
    assert wrong == []
    assert equal.total() > 100
    if "fair" not in folder.name:
        assert not {name.rpartition(".")[2] for name in unknown} & NEVER_UNKNOWN
