import msgspec
import pytest

import capledger
from capledger.projections.diff.lookout import Lookout
from support import FIXTURES, INCIDENTS, PROJECT, RECORDINGS, conf_file, log_of, saved

SHRINKS = "2.7.3-yarn-3432-total-shrinks"
DRAFT_PATCH = PROJECT / "docs" / "draft_patch.py"


def by_figure(diff):
    return {one.figure: one for one in diff.differences}


def line_of_reservation():
    log = log_of(SHRINKS)
    return log.count("\n", 0, log.index("Reserved container")) + 1


def test_two_releases_part_at_the_reservation():
    diff = capledger.diff(RECORDINGS / SHRINKS, rules="2.7.3", to_rules="2.7.4")
    total = by_figure(diff)["clusterMetrics.totalMB"]
    assert (total.left, total.right, total.line) == (296960, 307200, line_of_reservation())
    assert total.at_end


def test_a_difference_that_passes_is_still_found():
    diff = capledger.diff(FIXTURES / "YARN-3432", to_rules="correct,+YARN-3432")
    assert [one.at_end for one in diff.differences] == [False, False]


def test_saved_figures_name_the_first_event_at_which_new_code_differs(tmp_path):
    log, history = RECORDINGS / SHRINKS, tmp_path / "before.jsonl.gz"
    last = capledger.replay(log, save=history).figures
    assert capledger.replay(history).figures == last
    assert capledger.diff(history, to=[log]).differences == []
    (one,) = capledger.diff(history, to=[log], plugins=[DRAFT_PATCH]).differences
    assert (one.figure, one.left, one.right) == ("clusterMetrics.totalVirtualCores", 96, 97)
    assert one.line == line_of_reservation()
    assert capledger.diff(log, to_plugins=[DRAFT_PATCH]).differences == [one]


def test_figures_of_other_events_are_compared_only_at_the_end(tmp_path):
    figures = capledger.replay(RECORDINGS / SHRINKS, at="line:170").figures
    (tmp_path / "before.json").write_bytes(msgspec.json.encode(figures))
    diff = capledger.diff(tmp_path / "before.json", to=[RECORDINGS / SHRINKS])
    assert by_figure(diff)["clusterMetrics.reservedMB"].right == 10240
    assert {one.line for one in diff.differences} == {None}


def test_two_moments_of_one_log():
    diff = capledger.diff(FIXTURES / "YARN-3432", at="peak", to_at="run:1")
    reserved = by_figure(diff)["clusterMetrics.reservedMB"]
    assert (reserved.left, reserved.right) == (10240, 0)


def test_a_new_configuration_changes_capacities_even_where_the_log_prints_them(tmp_path):
    xml = (RECORDINGS / SHRINKS / "capacity-scheduler.xml").read_text()
    new = saved(tmp_path / "new.xml", xml.replace(">50<", ">25<", 1).replace(">50<", ">75<"))
    diff = capledger.diff(RECORDINGS / SHRINKS, to_conf=[new])
    capacity = by_figure(diff)['queues["root.a"].capacities[""].capacity']
    assert (capacity.left, capacity.right) == (0.5, 0.25)
    assert any("decisions are history" in remark for remark in diff.remarks)


def test_saving_never_overwrites_something_else(tmp_path):
    log = saved(tmp_path / "rm.log", log_of(SHRINKS))
    with pytest.raises(capledger.InputError, match="choose another name"):
        capledger.replay(log, save=log)
    assert log.read_text() == log_of(SHRINKS)


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("3.4.1-healthy", "correct", "3.4.1"),
        ("3.2.4-relabel-busy-node", "2.8.5", "3.2.4"),
        ("3.4.1-yarn-10587-auto-created-leaves", "3.1.1", "3.5.0"),
        ("3.5.0-move-with-reservation", "2.7.3", "correct"),
    ],
)
def test_looking_only_where_a_quirk_shows_misses_nothing(name, left, right, monkeypatch):
    def differences():
        found = capledger.diff(INCIDENTS / name, rules=left, to_rules=right).differences
        return sorted(found, key=lambda one: one.figure)

    quick = differences()
    monkeypatch.setattr("capledger.projections.diff.comparison._lookout", lambda *_: Lookout())
    assert quick == differences() != []


def test_looking_only_at_printed_totals_in_mid_run_misses_nothing(tmp_path, monkeypatch):
    log = log_of("2.7.3-move-with-reservation")
    cut = saved(tmp_path / "rm.log", log[log.rindex("\n", 0, log.index("from NEW to ALLOC")) :])
    quick = capledger.diff(cut, to_rules="2.7.3").differences
    monkeypatch.setattr("capledger.projections.diff.comparison._lookout", lambda *_: Lookout())
    assert quick == capledger.diff(cut, to_rules="2.7.3").differences != []


def test_looking_only_where_capacities_differ_misses_nothing(tmp_path, monkeypatch):
    shares = {"root.a.capacity": "20", "root.b.capacity": "30", "root.c.capacity": "50"}
    conf = conf_file(tmp_path / "new.xml", {"root.queues": "a,b,c"} | shares)

    def differences():
        return capledger.diff(INCIDENTS / "3.5.0-move-with-reservation", to_conf=[conf]).differences

    quick = differences()
    monkeypatch.setattr("capledger.projections.diff.comparison._lookout", lambda *_: Lookout())
    assert quick == differences()
    assert any("usedCapacity" in one.figure for one in quick)
