import pytest

import capledger
from capledger import events as ev
from support import gb, log_of, opening, saved, written


@pytest.fixture
def log(tmp_path):
    events = [
        *opening(),
        ev.ContainerAllocated("app1", "c2", "n1", gb(4), time="2027-01-04 10:00:01,500"),
        ev.ContainerCompleted("app1", "c2", time="2027-01-04 10:00:03,000"),
        ev.RmStarted(time="2027-01-04 11:00:00,000"),
    ]
    return written(tmp_path / "e.jsonl", events)


@pytest.mark.parametrize(
    ("at", "allocated"),
    [
        ("2027-01-04 10:00:01,499", 1024),
        ("2027-01-04 10:00:01,500", 5120),
        ("27/01/04 10:00:02", 5120),
        ("2027-01-04T10:00:03", 1024),
        ("line:10", 5120),
        ("e.jsonl:10", 5120),
        ("event:9", 5120),
        (" Peak ", 5120),
        ("run:1", 1024),
        ("run:2", 0),
    ],
)
def test_a_replay_stops_at_the_moment_given(log, at, allocated):
    assert capledger.replay(log, at=at).figures["clusterMetrics"]["allocatedMB"] == allocated


@pytest.mark.parametrize("at", ["noon", "10:30", "run:3", "event:99", "other.log:3", "line:1"])
def test_a_moment_that_the_input_does_not_have_is_refused(log, at):
    with pytest.raises(capledger.InputError):
        capledger.replay(log, at=at)


def test_rotated_files_are_read_in_the_order_written(tmp_path):
    text = log_of("3.4.1-random-rough-10")
    cut = text.index("\n2027", len(text) // 2) + 1
    (tmp_path / "logs").mkdir()
    saved(tmp_path / "logs" / "rm.log.1", text[:cut])
    saved(tmp_path / "logs" / "rm.log", text[cut:])
    whole = capledger.replay(saved(tmp_path / "whole.log", text))
    assert capledger.replay(tmp_path / "logs").figures == whole.figures
    with pytest.raises(capledger.InputError, match="several files"):
        capledger.replay(tmp_path / "logs", at="line:99999")
