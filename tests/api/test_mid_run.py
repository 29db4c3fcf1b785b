"""Logs without their head, with a gap, or in several files."""

import bz2
import gzip
import re
from random import Random

import pytest
from xopen import xopen

import capledger
from capledger import events as ev
from support import INCIDENTS, by_name, gb, log_of, saved, unpacked, written

HEALTHY = {
    "2.7.4": log_of("2.7.4-random-gentle-12"),
    "3.4.1": unpacked(INCIDENTS / "3.4.1-healthy" / "rm.log.xz"),
    "3.5.0": log_of("3.5.0-random-gentle-15"),
}
LINES = HEALTHY["3.5.0"].splitlines(keepends=True)


def known(figures):
    return {name: value for name, value in by_name(figures).items() if value is not None}


@pytest.mark.parametrize("release", HEALTHY)
def test_a_healthy_log_without_its_head_has_no_findings_and_no_wrong_figure(tmp_path, release):
    lines, checked, unchecked = HEALTHY[release].splitlines(keepends=True), 0, 0
    whole = by_name(capledger.replay(saved(tmp_path / "rm.log", HEALTHY[release])).figures)
    for cut in Random(release).sample(range(len(lines) // 2), 4):
        log = saved(tmp_path / "rm.log", "".join(lines[cut:]))
        audit, figures = capledger.audit(log), known(capledger.replay(log).figures)
        assert audit.findings == [], cut
        checked, unchecked = checked + audit.checked, unchecked + audit.unchecked
        told = {name: n for name, n in figures.items() if whole.get(name) is not None}
        assert told == {name: whole[name] for name in told}, cut
        assert "queues.root.numApplications" in told
    assert checked > 9 * unchecked


def test_a_drift_is_named_if_a_total_shows_it_before_and_after(tmp_path):
    log = log_of("2.7.3-move-with-reservation")
    cut = log[log.rindex("\n", 0, log.index("from NEW to ALLOCATED")) :]
    (finding,) = capledger.audit(saved(tmp_path / "rm.log", cut)).findings
    assert (finding.quirk, finding.evidence) == ("YARN-9838", "observed")


def test_a_total_that_goes_wrong_later_is_found_at_its_line(tmp_path):
    lines = LINES[2000:]
    late = max(n for n, line in enumerate(lines) if "assignedContainer queue=root " in line)
    lines[late] = re.sub(r"used=<memory:\d+", "used=<memory:777", lines[late])
    (finding,) = capledger.audit(saved(tmp_path / "rm.log", "".join(lines))).findings
    assert (finding.line, finding.actual) == (late + 1, 777)


def test_of_many_earlier_containers_any_number_may_have_left_a_node_but_no_part_of_one(tmp_path):
    def audit(allocated):
        left = ev.OpeningChanged("node", size=gb(-2, -1), counts={"containers": -1})
        events = [
            ev.RmStarted(opening="mid_run"),
            ev.Found((ev.NodeAdded("n1", gb(64, 64)),)),
            ev.NodeReported("n1", gb(40, 20)),
            *[left] * 1500,
            ev.NodeReported("n1", allocated),
        ]
        return capledger.audit(written(tmp_path / "events.jsonl", events))

    assert (audit(gb(34, 17)).checked, audit(gb(34, 17)).findings) == (1, [])
    assert [one.actual for one in audit(gb(35, 17)).findings] == [35 * 1024]


def test_replies_fill_in_what_the_log_cannot_tell_and_confirm_a_prediction(tmp_path):
    incident = INCIDENTS / "3.5.0-move-with-reservation"
    log = unpacked(incident / "rm.log.xz")
    cut = saved(tmp_path / "rm.log", log[log.rindex("\n", 0, log.index("from NEW to ALLOC")) :])
    assert capledger.replay(cut).figures["clusterMetrics"]["allocatedMB"] is None
    replies = incident / "snapshot"
    assert capledger.replay(cut, replies).figures["clusterMetrics"]["allocatedMB"] == 1024
    findings = capledger.audit(cut, replies).findings
    assert [(one.quirk, one.evidence) for one in findings] == [("move-keeps-reserved", "observed")]


@pytest.mark.parametrize("seed", range(3))
def test_rotated_and_compressed_files_in_any_order_give_the_figures_of_the_whole(tmp_path, seed):
    random, paths = Random(seed), []
    cuts = [0, *sorted(random.sample(range(300, len(LINES)), 3)), len(LINES)]
    for number, suffix in enumerate([".3.bz2", ".2.zst", ".1.gz", ""]):
        paths.append(tmp_path / (f"rm.log{suffix}" if seed else f"{'dbca'[number]}{suffix[2:]}"))
        with xopen(paths[-1], "w") as part:
            part.writelines(LINES[cuts[number] : cuts[number + 1]])
    random.shuffle(paths)
    parts = capledger.replay(*paths).figures, capledger.audit(tmp_path).checked
    whole = saved(tmp_path / "whole", "".join(LINES))
    assert parts == (capledger.replay(whole).figures, capledger.audit(whole).checked)


def test_a_copy_of_a_file_counts_once_and_a_pattern_is_expanded(tmp_path):
    log = saved(tmp_path / "rm.log", "".join(LINES))
    (tmp_path / "rm.log.gz").write_bytes(gzip.compress(log.read_bytes()))
    (tmp_path / "rm.log.bz2").write_bytes(bz2.compress("".join(LINES[:3000]).encode()))
    assert capledger.audit(tmp_path / "rm.*").checked == capledger.audit(log).checked


@pytest.mark.parametrize("names", [("rm.log.2", "rm.log"), ("monday", "tuesday")])
def test_after_a_gap_checking_starts_again(tmp_path, names):
    first = saved(tmp_path / names[0], "".join(LINES[:2000]))
    saved(tmp_path / names[1], "".join(LINES[3000:]))
    audit = capledger.audit(tmp_path)
    assert (audit.findings, audit.runs) == ([], 1)
    assert f"{names[1]}: Lines are missing before it" in " ".join(audit.remarks)
    assert audit.checked > capledger.audit(first).checked + 500


def test_an_audit_log_that_is_kept_apart_is_joined_again(tmp_path):
    lines = LINES[2000:]
    whole = saved(tmp_path / "whole", "".join(lines))
    expected = capledger.replay(whole).figures
    whole.unlink()
    saved(tmp_path / "rm.log", "".join(line for line in lines if "RMAuditLogger" not in line))
    saved(tmp_path / "rm-audit.log", "".join(line for line in lines if "RMAuditLogger" in line))
    assert capledger.replay(tmp_path).figures == expected
    assert capledger.audit(tmp_path).findings == []
    assert capledger.replay(tmp_path / "rm.log").figures != expected


def test_the_runs_of_a_pair_come_as_they_were_active(tmp_path):
    """The second RM starts first, as a standby, and recovers the apps. The first then stands by."""
    log = log_of("3.5.0-restart-with-recovery")
    expected = capledger.replay(saved(tmp_path / "whole", log)).figures
    (tmp_path / "whole").unlink()
    restart = log.rindex("\n", 0, log.rindex("STARTUP_MSG: \n")) + 1
    first, second = log[:restart], log[restart:]
    active = second.rindex("\n", 0, second.index("Transitioning to active")) + 1
    standby = re.sub(r"(?m)^\d{4}", "2020", second[:active])
    saved(tmp_path / "rm1.log", first + re.sub(r"(?m)^\d{4}", "2030", second[:active]))
    saved(tmp_path / "rm2.log", standby + second[active:])
    saved(tmp_path / "nm.log", "2027-01-04 10:00:00,000 INFO NodeManager: started\n")
    audit = capledger.audit(tmp_path)
    assert (audit.findings, audit.runs) == ([], 2)
    assert capledger.replay(tmp_path).figures == expected
