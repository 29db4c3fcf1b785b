import pytest

import capledger
from capledger.events.configuration import read_configuration
from support import RECORDINGS, saved

RECORDING = RECORDINGS / "3.4.1-yarn-3124-capacities-by-label"
XML = (RECORDING / "capacity-scheduler.xml").read_text()


def capacity(replay, queue, partition):
    return replay.figures["queues"][queue]["capacities"][partition]["capacity"]


def test_without_the_file_capacities_come_from_the_log():
    replay = capledger.replay(RECORDING / "rm.log.xz")
    assert (capacity(replay, "root.a", ""), capacity(replay, "root.a", "x")) == (0.7, None)


def test_the_file_holds_from_the_last_refresh_on():
    assert capacity(capledger.replay(RECORDING), "root.a", "x") == 0.45
    assert capacity(capledger.replay(RECORDING, at="event:6"), "root.a", "x") is None


def test_the_log_wins_over_the_file_and_the_output_says_so(tmp_path):
    other = saved(tmp_path / "other.xml", XML.replace(">70<", ">60<"))
    replay = capledger.replay(RECORDING / "rm.log.xz", conf=[other])
    assert capacity(replay, "root.a", "") == 0.7
    assert "root.a.capacity is 70, not 60" in replay.remarks[0]


def test_the_last_of_equal_keys_wins():
    entry = "<property><name> yarn.scheduler.capacity.x </name><value> {} </value></property>"
    xml = f"\ufeff<configuration>{entry.format(1)}{entry.format(2)}</configuration>"
    assert read_configuration(xml.encode(), "f") == {"x": "2"}


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (XML[:-30], "not well-formed"),
        ("<allocations/>", "found <allocations>"),
        ('<!DOCTYPE c [<!ENTITY a "b">]><configuration>&a;</configuration>', "refused"),
        (XML.replace(">70<", ">seventy<"), "root.a.capacity must be a number"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, xml, cause):
    with pytest.raises(capledger.InputError, match=rf"bad\.xml.*{cause}"):
        capledger.replay(RECORDING / "rm.log.xz", conf=[saved(tmp_path / "bad.xml", xml)])
