"""REST and JMX replies, as the real RM gave them."""

import json

import pytest

import capledger
from support import INCIDENTS, saved, unpacked

HEALTHY = INCIDENTS / "3.4.1-healthy"
MOVED = INCIDENTS / "3.5.0-move-with-reservation"


def observed(audit):
    return {e.quirk for e in audit.findings + audit.notes if e.evidence == "observed"}


def edited(folder, source, name, edit):
    for reply in source.iterdir():
        content = json.loads(unpacked(reply))
        if reply.name.startswith(name):
            edit(content)
        saved(folder / reply.stem, json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("incident", "quirks"),
    [
        ("2.7.3-yarn-3432-total-shrinks", {"YARN-3432"}),
        (
            "3.1.1-move-with-borrowed-container",
            {"move-books-asked-partition", "borrowing-stays-pending"},
        ),
        ("3.2.4-relabel-busy-node", {"relabel-keeps-metrics"}),
        ("3.3.6-yarn-11185-pending-counted-twice", {"YARN-11185"}),
        ("3.4.1-kill-held-back-app", {"held-back-kill-drops-user"}),
        (
            "3.4.1-yarn-10587-auto-created-leaves",
            {"stale-limits-after-entitlement", "entitlement-skips-calculation"},
        ),
        ("3.5.0-move-with-reservation", {"move-keeps-reserved"}),
        ("3.5.0-yarn-10902-blacklisted-reservation", {"YARN-10902"}),
        ("3.5.0-yarn-10902-healthy-twin", set()),
        ("3.5.0-yarn-3432-fair-scheduler", set()),
    ],
)
def test_beside_its_log_a_quirk_is_observed_and_named(incident, quirks):
    assert observed(capledger.audit(INCIDENTS / incident)) == quirks


def test_healthy_replies_have_no_findings_beside_their_log_or_alone():
    assert capledger.audit(HEALTHY).checked > capledger.audit(HEALTHY / "rm.log.xz").checked + 1000
    for given in (HEALTHY, HEALTHY / "s200", HEALTHY / "xml"):
        assert capledger.audit(given).findings == []


def test_xml_gives_what_json_does():
    names = "metrics", "scheduler", "nodes"
    in_json = [HEALTHY / "s200" / f"{name}.json.xz" for name in names]
    in_xml = [HEALTHY / "xml" / f"{name}.xml.xz" for name in names]
    assert capledger.diff(*in_json, to=in_xml).differences == []


def test_two_sets_can_be_diffed_and_a_set_with_its_log():
    changed = capledger.diff(HEALTHY / "s200", to=[HEALTHY / "s400"]).differences
    assert "clusterMetrics.appsSubmitted" in {one.figure for one in changed}
    wrong = capledger.diff(MOVED / "rm.log.xz", to=[MOVED / "snapshot"]).differences
    assert {one.right for one in wrong if one.figure.endswith("reserved.memory")} == {4096, -4096}


def test_alone_they_are_held_to_their_own_laws():
    (finding,) = capledger.audit(MOVED / "snapshot").findings
    assert (finding.kind, abs(finding.actual)) == ("unexplained", 4096)
    assert "move-keeps-reserved" in finding.remedy
    stuck = capledger.audit(INCIDENTS / "3.5.0-yarn-10902-blacklisted-reservation" / "snapshot")
    assert [entry.quirk for entry in stuck.findings] == ["YARN-10902"]


def test_replies_of_different_moments_give_no_findings(tmp_path):
    for reply in (HEALTHY / "s200").iterdir():
        later = HEALTHY / "s400" / reply.name
        saved(tmp_path / reply.stem, unpacked(later if reply.name[:2] in ("ap", "jm") else reply))
    assert capledger.audit(tmp_path).findings == []
    assert capledger.audit(tmp_path, HEALTHY / "rm.log.xz").findings == []


def test_replies_from_after_the_logs_end_are_not_judged_by_it(tmp_path):
    log = unpacked(HEALTHY / "rm.log.xz")
    audit = capledger.audit(saved(tmp_path / "rm.log", log[: -len(log) // 8]), HEALTHY / "s400")
    assert audit.findings == []
    assert "a moment that the log does not cover" in " ".join(audit.remarks)


def test_a_figure_that_nothing_explains_is_a_finding_in_its_reply(tmp_path):
    edited(
        tmp_path, HEALTHY / "s400", "metrics", lambda m: m["clusterMetrics"].update(allocatedMB=777)
    )
    (finding,) = capledger.audit(tmp_path, HEALTHY / "rm.log.xz").findings
    assert (finding.figure, finding.actual) == ("clusterMetrics.allocatedMB", 777)
    assert finding.file == str(tmp_path / "metrics.json")


def test_replies_are_not_held_to_a_fair_schedulers_log_that_lacks_a_move(tmp_path):
    fair = INCIDENTS / "3.5.0-yarn-3432-fair-scheduler"

    def figures_found(queue):
        def edit(reply):
            reply.get("clusterMetrics", {}).update(allocatedMB=777)
            if queue and "apps" in reply:
                reply["apps"]["app"][0]["queue"] = queue

        audit = capledger.audit(edited(tmp_path, fair / "snapshot", "", edit), fair / "rm.log.xz")
        return [finding.figure for finding in audit.findings]

    assert figures_found(None) == ["clusterMetrics.allocatedMB"]
    assert figures_found("root.elsewhere") == []


def test_right_replies_withdraw_a_prediction(tmp_path):
    def mend(reply):
        for queue in reply["scheduler"]["schedulerInfo"]["queues"]["queue"]:
            queue["resources"]["resourceUsagesByPartition"][0]["reserved"] = {
                "memory": 0,
                "vCores": 0,
            }

    audit = capledger.audit(
        edited(tmp_path, MOVED / "snapshot", "scheduler", mend), MOVED / "rm.log.xz"
    )
    assert audit.findings == []
    assert "does not have that quirk" in " ".join(audit.remarks)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"clusterMetrics": {"totalMB": 1', "cut off"),
        ('{"clusterMetrics": {"totalMB": "much"}}', "totalMB must be a number"),
        ('{"RemoteException": {"message": "no ticket"}}', "no ticket"),
        ('{"apps": ' + "[" * 100_000, "nested at most"),
        ('<!DOCTYPE a [<!ENTITY a "b">]><apps>&a;</apps>', "entities are refused"),
        ('{"beans": []}', "no QueueMetrics"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_reply_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(capledger.InputError, match=rf"reply\.json.*{cause}"):
        capledger.audit(saved(tmp_path / "reply.json", text))
