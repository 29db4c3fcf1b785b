import pytest

import capledger
from capledger import Build, InputError
from support import SCENARIOS


def test_a_hunt_on_correct_finds_nothing():
    result = capledger.hunt("correct", scenarios=2, commands=120)
    assert (result.faults, result.commands) == ([], 240)


def test_a_hunt_names_a_quirk_and_keeps_a_short_scenario_that_shows_it(tmp_path):
    rules = "correct,+stale-reserved-capacity"
    (fault,) = capledger.hunt(rules, scenarios=1, commands=200, seed=3, out=tmp_path).faults
    assert fault.quirk == "stale-reserved-capacity"
    assert len(fault.scenario) <= 15
    differences = capledger.diff(fault.file, to_rules=rules).differences
    assert fault.figure in {one.figure for one in differences}


def test_without_java_the_message_says_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    scenario = SCENARIOS / "unhealthy-node.jsonl"
    with pytest.raises(InputError, match="needs a JDK"):
        capledger.record(scenario, build=Build("3.5.0"), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_recording_overwrites_nothing(tmp_path):
    (tmp_path / "rm.log").write_text("precious")
    with pytest.raises(InputError, match="empty folder"):
        capledger.record(SCENARIOS / "unhealthy-node.jsonl", build=Build("3.5.0"), out=tmp_path)
