import json

import pytest

import capledger
from capledger import InputError
from capledger.inputs import scenarios
from support import PLAYED, SCENARIOS, saved, scenario_file

STUCK = SCENARIOS / "yarn-10902-blacklisted-reservation.jsonl"
NODE = {"do": "add_node", "node": "n1", "memory": 8192, "vcores": 8}


def last_figures(scenario, **options):
    *_, last = capledger.simulate(scenario, **options)
    return last.figures()


@pytest.mark.parametrize("folder", sorted(PLAYED.iterdir()), ids=lambda path: path.name)
def test_we_decide_as_the_recorded_rm_did(folder):
    release = folder.name.partition("-")[0]
    assert capledger.diff(folder, to_rules=release).differences == []
    assert capledger.diff(folder, to_rules="correct").differences != []


def test_a_blacklisted_reservation_starves_an_app_only_where_the_release_keeps_it():
    assert last_figures(STUCK, rules="3.5.0")["clusterMetrics"]["appsPending"] == 1
    assert last_figures(STUCK)["clusterMetrics"]["appsPending"] == 0


def test_both_sides_of_a_diff_decide_afresh_and_part_at_the_blacklist():
    first = capledger.diff(STUCK, rules="3.5.0", to_rules="3.5.0,-YARN-10902").differences[0]
    assert json.loads(STUCK.read_text().splitlines()[first.line - 1])["do"] == "blacklist"


def test_a_scenario_is_an_input_like_any_other(tmp_path):
    figures = last_figures(STUCK, rules="3.5.0", out=tmp_path / "events.jsonl")
    assert capledger.replay(STUCK, rules="3.5.0").figures == figures
    assert capledger.replay(tmp_path / "events.jsonl", rules="3.5.0").figures == figures
    assert [entry.quirk for entry in capledger.audit(STUCK, rules="3.5.0").findings] == [
        "YARN-10902"
    ]
    assert capledger.audit(STUCK).findings == []


def test_a_denial_gives_its_limit_and_its_arithmetic(tmp_path):
    commands = [NODE, {"do": "submit", "app": 1, "queue": "a"}, {"do": "heartbeat"}]
    commands += [{"do": "ask", "app": 1, "memory": 4096, "count": 2}, *[{"do": "heartbeat"}] * 2]
    *_, last = capledger.simulate(scenario_file(tmp_path, commands), explain=True)
    (denial,) = last.denials
    assert (denial.limit, denial.key) == ("user limit", "root.a.user-limit-factor")
    assert [size.memory for size in denial.arithmetic.values()] == [5120, 4096]


def test_a_refused_command_changes_nothing_and_the_scenario_goes_on(tmp_path):
    file = scenario_file(tmp_path, [{"do": "remove_node", "node": "n1"}, NODE])
    steps = list(capledger.simulate(file))
    assert [step.refused for step in steps] == [None, "no such node", None]
    assert steps[1].events == []


def test_conf_replaces_the_scenarios_queues(tmp_path):
    conf = PLAYED.parent / "recordings" / "3.4.1-yarn-10587-auto-created-leaves"
    options = {"conf": [conf / "capacity-scheduler.xml"]}
    queues = last_figures(scenario_file(tmp_path, [NODE]), **options)["queues"]
    assert "root.d" in queues


def test_a_scenario_as_people_save_it_gives_the_same_figures(tmp_path):
    text = "\ufeffThe stuck one\r\n\r\n" + STUCK.read_text().replace("\n", " \r\n# note\r")
    assert last_figures(saved(tmp_path / "s.txt", text)) == last_figures(STUCK)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ({"do": "dance"}, "not a command"),
        ({"do": "add_node", "node": "n1", "memroy": 1}, "memroy"),
        ({"do": "restart"}, "only the real RM"),
    ],
)
def test_a_bad_command_is_named_with_its_line(tmp_path, command, cause):
    with pytest.raises(InputError, match=cause) as raised:
        list(capledger.simulate(scenario_file(tmp_path, [command])))
    assert raised.value.line == 2


def test_we_do_not_decide_for_the_fair_scheduler():
    with pytest.raises(InputError, match="Fair Scheduler"):
        list(capledger.simulate(SCENARIOS / "yarn-3432-fair-scheduler.jsonl"))


def test_out_plays_the_scenario_once_and_keeps_the_events_of_its_steps(tmp_path, monkeypatch):
    played, read = [], scenarios.command_from
    monkeypatch.setattr(scenarios, "command_from", lambda *told: played.append(1) or read(*told))
    steps = list(capledger.simulate(STUCK, out=tmp_path / "events.jsonl"))
    assert len(played) == len(steps)
    kept = list(capledger.read_events(tmp_path / "events.jsonl"))
    assert kept == [event for step in steps for event in step.events]


def test_a_scenario_that_breaks_off_leaves_no_output(tmp_path):
    with pytest.raises(InputError):
        last_figures(scenario_file(tmp_path, [NODE, {"do": "dance"}]), out=tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("then", [[], [{"do": "submit", "app": 1, "queue": "a"}]])
def test_terse_sets_the_am_limits_once_for_the_first_nodes_and_changes_no_figure(tmp_path, then):
    file = scenario_file(tmp_path, [*(NODE | {"node": f"n{n}"} for n in range(5)), *then])
    assert [len(step.events) for step in capledger.simulate(file, terse=True)][1:6] == [1] * 5
    assert last_figures(file, terse=True) == last_figures(file)
    each = [[step.figures() for step in capledger.simulate(file, terse=t)] for t in (True, False)]
    assert each[0] == each[1]


def test_what_has_ended_is_still_told_from_what_never_was(tmp_path):
    commands = [NODE, {"do": "submit", "app": 1, "queue": "a"}, {"do": "heartbeat"}]
    commands += [{"do": "ask", "app": 1}, {"do": "heartbeat"}]
    commands += [*[{"do": "complete", "app": 1, "container": 2}] * 2, {"do": "finish", "app": 1}]
    commands += [{"do": "move", "app": app, "queue": "b"} for app in (1, 2)]
    refusals = [step.refused for step in capledger.simulate(scenario_file(tmp_path, commands))]
    assert refusals[-5:] == [None, "no such container", None, "that app has ended", "no such app"]
