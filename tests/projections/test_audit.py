import random
import re

import pytest

import capledger
from capledger import events as ev
from support import RECORDINGS, gb, log_of, opening, running, saved, written

HEALTHY = ["2.7.4-random-gentle-12", "3.5.0-random-gentle-15", "3.4.1-yarn-10902-healthy-twin"]
MOVED_WITH_RESERVATION = [
    ev.ContainerReserved("app1", "c2", "n1", gb(4)),
    ev.AppMoved("app1", "root.b"),
]


def audit_of(tmp_path, events, **options):
    return capledger.audit(written(tmp_path / "e.jsonl", events), **options)


def verdicts(entries):
    return [(entry.quirk, entry.kind, entry.evidence) for entry in entries]


def line_with(text, log):
    return log.count("\n", 0, log.index(text)) + 1


@pytest.mark.parametrize("recording", HEALTHY)
def test_a_healthy_log_has_no_findings(recording):
    audit = capledger.audit(RECORDINGS / recording)
    assert audit.findings == []
    assert audit.checked > 30


@pytest.mark.parametrize("folder", sorted(RECORDINGS.glob("*rough*")), ids=lambda path: path.name)
def test_every_figure_of_a_rough_log_is_explained(folder):
    kinds = {entry.kind for entry in capledger.audit(folder).findings}
    assert "drift" in kinds
    assert "unexplained" not in kinds


@pytest.mark.parametrize(
    ("recording", "cause", "verdict"),
    [
        ("2.7.3-move-with-reservation", "successfully moved", ("YARN-9838", "drift", "observed")),
        (
            "3.4.1-move-with-reservation",
            "successfully moved",
            ("move-keeps-reserved", "drift", "predicted"),
        ),
        (
            "3.4.1-move-under-parallel-limit",
            "successfully moved",
            ("move-keeps-runnable-count", "stall", "observed"),
        ),
        (
            "3.4.1-kill-held-back-app",
            "#user-pending-applications: -1",
            ("held-back-kill-drops-user", "drift", "observed"),
        ),
    ],
)
def test_a_bug_is_one_finding_at_the_line_that_causes_it(recording, cause, verdict):
    findings = capledger.audit(RECORDINGS / recording / "rm.log.xz").findings
    assert verdicts(findings) == [verdict]
    assert findings[0].line == line_with(cause, log_of(recording))


def test_a_log_can_only_raise_the_suspicion_of_a_stuck_reservation():
    audit = capledger.audit(RECORDINGS / "3.4.1-yarn-10902-blacklisted-reservation")
    assert audit.findings == []
    assert ("YARN-10902", "stall", "suspected") in verdicts(audit.notes)


def test_a_display_quirk_is_a_note():
    audit = capledger.audit(RECORDINGS / "2.7.3-yarn-3432-total-shrinks")
    (note,) = (entry for entry in audit.notes if entry.quirk == "YARN-3432")
    assert (note.evidence, note.expected, note.actual) == ("predicted", 307200, 296960)
    assert audit.findings == []


@pytest.mark.parametrize("seed", range(6))
def test_a_changed_total_is_named_once(tmp_path, seed):
    log = log_of(HEALTHY[0])
    totals = re.finditer(r"(?:completedContainer queue=.* used|containers, )=?<memory:(\d+)", log)
    total = random.Random(seed).choice(list(totals))
    changed = log[: total.start(1)] + str(int(total[1]) - 1024) + log[total.end(1) :]
    (finding,) = capledger.audit(saved(tmp_path / "rm.log", changed)).findings
    assert (finding.kind, finding.line) == ("unexplained", log.count("\n", 0, total.start()) + 1)
    assert finding.expected - finding.actual == 1024


@pytest.mark.parametrize("seed", range(6))
def test_a_lost_release_is_one_finding_with_the_last_line_that_agreed(tmp_path, seed):
    lines = log_of(HEALTHY[0]).splitlines()
    ends = [n for n, line in enumerate(lines) if "from RUNNING to COMPLETED" in line]
    end = random.Random(seed).choice(ends)
    container = re.search(r"container_\S+", lines[end])[0]
    kept = [line if n < end or container not in line else "" for n, line in enumerate(lines)]
    (finding,) = capledger.audit(saved(tmp_path / "rm.log", "\n".join(kept))).findings
    assert finding.last_agreed_line <= end < finding.line


def test_without_a_release_nothing_is_predicted(tmp_path):
    events = opening() + MOVED_WITH_RESERVATION
    assert audit_of(tmp_path, events).findings == []
    predicted = audit_of(tmp_path, events, rules="2.7.3").findings
    assert verdicts(predicted) == [("YARN-9838", "drift", "predicted")]


@pytest.mark.parametrize(("used", "quirk"), [(gb(4), "YARN-9838"), (gb(3), None)])
def test_a_quirk_explains_only_the_very_figure_that_it_gives(tmp_path, used, quirk):
    events = [*opening(), *MOVED_WITH_RESERVATION, ev.QueueReported("root.a", used)]
    assert [entry.quirk for entry in audit_of(tmp_path, events).findings] == [quirk]


def test_a_right_figure_shows_that_the_build_has_the_fix(tmp_path):
    events = [*opening(release="2.7.3"), *MOVED_WITH_RESERVATION]
    audit = audit_of(tmp_path, [*events, ev.QueueReported("root.a", gb(0, 0))])
    assert audit.findings == []
    assert "does not have that quirk" in audit.remarks[0]


@pytest.mark.parametrize(
    ("reason", "printed_at", "findings"),
    [("released", "00,100", 0), ("released", "05,000", 1), ("finished", "00,100", 1)],
)
def test_a_total_may_miss_only_a_release_in_flight(tmp_path, reason, printed_at, findings):
    ended = ev.ContainerCompleted("app1", "app1-am", reason, time="2027-01-04 10:00:00,000")
    late = ev.QueueReported("root", gb(1), time=f"2027-01-04 10:00:{printed_at}")
    assert len(audit_of(tmp_path, [*opening(), ended, late]).findings) == findings


@pytest.mark.parametrize(("ends_at", "findings"), [("10:00:02", 0), ("10:20:00", 1)])
def test_a_blacklisted_reservation_is_a_stall_only_if_it_lasts(tmp_path, ends_at, findings):
    events = [
        *opening(),
        *running("app2", "root.b", "bob", "n2"),
        ev.ContainerReserved("app1", "c2", "n1", gb(4)),
        ev.BlacklistChanged("app1", ("n1",), time="2027-01-04 10:00:00"),
        ev.AskChanged("app2", 1, gb(8), 1),
        ev.AppFinished("app1", "killed", time=f"2027-01-04 {ends_at}"),
    ]
    assert len(audit_of(tmp_path, events).findings) == findings


def test_books_that_a_plugin_breaks_are_a_finding(tmp_path):
    class PostsTwice(capledger.Projection):
        @capledger.on(ev.ContainerAllocated)
        def allocated(self, granted):
            self.accounts.post("used", "root.a", "", granted.size, 1)

    (finding,) = audit_of(tmp_path, opening(), plugins=[PostsTwice]).findings
    assert "capledger's own books" in finding.message
