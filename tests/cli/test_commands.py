import csv
import io
import json
import re

import pytest
from typer.testing import CliRunner

from capledger.cli.main import app
from support import (
    FIXTURES,
    PROJECT,
    RECORDINGS,
    SCENARIOS,
    log_of,
    opening,
    running,
    saved,
    written,
)

BROKEN = RECORDINGS / "2.7.3-move-with-reservation"
HEALTHY = RECORDINGS / "3.4.1-yarn-10902-healthy-twin"


def run(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.mark.parametrize("output", ["table", "json", "csv"])
@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["replay", BROKEN], 0, "root"),
        (["simulate", SCENARIOS / "refused-refresh.jsonl"], 0, "root"),
        (
            ["capacities", BROKEN / "capacity-scheduler.xml", "--cluster", "memory=9Gi,vcores=9"],
            0,
            "root",
        ),
        (
            [
                "hunt",
                "--rules",
                "3.5.0",
                "--scenarios",
                1,
                "--seed",
                3,
                "--commands",
                200,
                "--no-shrink",
            ],
            1,
            "stale",
        ),
        (["replay", RECORDINGS / "3.4.1-yarn-3432-fair-scheduler"], 0, "root"),
        (["audit", BROKEN], 1, "YARN-9838"),
        (["audit", HEALTHY], 0, "stale-reserved-capacity"),
        (["diff", BROKEN, "--to-rules", "2.7.3"], 1, "used.memory"),
        (["diff", BROKEN, "--to-rules", "correct"], 0, "figure|differences"),
        (["rules"], 0, "YARN-3432"),
        (["rules", "yarn-9838"], 0, "fixed in 2.10.1"),
    ],
)
def test_each_command_prints_each_format(arguments, status, shown, output):
    result = run(*arguments, "--format", output)
    assert result.exit_code == status
    assert re.search(shown, result.stdout)
    assert "\x1b" not in result.stdout


def test_audit_json_keeps_its_contract():
    audit = json.loads(run("audit", BROKEN, "--format", "json").stdout)
    promised = "quirk kind evidence queue figure expected actual file line count message remedy"
    assert audit["findings"][0].keys() >= set(promised.split())
    assert audit["checked"] > 100


def test_what_replay_prints_can_be_diffed_later(tmp_path):
    before = saved(tmp_path / "before.json", run("replay", BROKEN, "--format", "json").stdout)
    assert run("diff", before, "--to", BROKEN).exit_code == 0
    assert run("diff", before, "--to", BROKEN, "--to-rules", "2.7.3").exit_code == 1


def test_the_table_shows_what_the_logs_own_release_would_display():
    table = run("replay", RECORDINGS / "2.7.3-yarn-3432-total-shrinks").stdout
    assert re.search(r"clusterMetrics.totalMB +307200 +296960", table)
    assert re.search(r"├ a +50% +150 +300 +60 +10 ", table)


def test_a_dash_reads_standard_input():
    result = run("audit", "-", input=log_of(BROKEN.name))
    assert (result.exit_code, "stdin:" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", "absent.log"], "absent.log: no such file"),
        (["replay", BROKEN, "--rules", "best"], "not 'best'"),
        (["diff", BROKEN], "nothing to compare"),
        (["import", BROKEN, "-o", "out.txt"], "NAME.jsonl"),
        (["rules", "YARN-1"], "no quirk 'YARN-1'"),
        (["rules", "--plugin", PROJECT / "README.md"], "README.md"),
    ],
)
def test_unusable_input_is_status_2_with_its_cause_on_stderr(arguments, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_plugin_that_fails_is_named_with_its_line(tmp_path):
    source = "import capledger\nclass P(capledger.Projection):\n  def describe_app(*a): 1 / 0\n"
    result = run("replay", FIXTURES / "YARN-3432", "--plugin", saved(tmp_path / "p.py", source))
    assert result.exit_code == 2
    assert "p.py:3: ZeroDivisionError" in result.stderr


def test_users_text_stays_text(tmp_path):
    events = opening({"root.queues": "a,[red]\x1b[2J"}) + running("x", "root.a", "=cmd()", "n1")
    log = written(tmp_path / "e.jsonl", events)
    rows = dict(csv.reader(io.StringIO(run("replay", log, "--format", "csv").stdout)))
    assert rows["apps.x.user"] == "'=cmd()"
    assert "[red]\\x1b[2J" in run("replay", log).stdout


def test_the_demo_finds_its_bug_and_leaves_its_files_on_request(tmp_path):
    result = run("demo", tmp_path / "demo")
    assert (result.exit_code, "drift, observed  YARN-9838" in result.stdout) == (0, True)
    assert run("audit", tmp_path / "demo").exit_code == 1


def test_simulate_each_prints_every_step_in_every_format():
    each = "simulate", SCENARIOS / "refused-refresh.jsonl", "--each"
    answers = [json.loads(line) for line in run(*each, "--format", "json").stdout.splitlines()]
    assert [answer["step"] for answer in answers] == list(range(1, len(answers) + 1))
    (refused,) = (answer["step"] for answer in answers if "refused" in answer)
    assert "refused: " in run(*each).stdout.splitlines()[refused - 1]
    assert f"{refused},refused," in run(*each, "--format", "csv").stdout


@pytest.mark.parametrize("output", ["table", "json", "csv"])
def test_a_refused_configuration_is_status_1_and_names_its_key(output):
    conf = (BROKEN / "capacity-scheduler.xml").read_text().replace(">50<", ">60<")
    result = run("capacities", "-", "--format", output, input=conf)
    assert result.exit_code == 1
    assert "root.a.capacity" in result.stdout
