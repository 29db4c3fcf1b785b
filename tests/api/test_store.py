import gzip
import resource
import sqlite3
import subprocess
import sys

import pytest

import capledger
from capledger.inputs import helpers
from capledger.store import Store, application, filling, writer
from capledger.store.records import Batch, row_of
from support import FIXTURES, helper_that_dies_after, log_of, saved

LOG = log_of("3.3.6-random-rough-5")
# Dies without a chance to tidy up, at the given call that writes to the store.
DYING_IMPORT = """
import os, sys, capledger
from eventsourcing.sqlite import SQLiteConnection
from capledger.store import writer
writer.BATCH, writer.SNAPSHOT_EVERY = 300, 600
commit, left = SQLiteConnection.commit, [int(sys.argv[3])]
def dying(self):
    left[0] -= 1
    commit(self) if left[0] else os._exit(9)
SQLiteConnection.commit = dying
capledger.import_events(sys.argv[1], out=sys.argv[2])
"""


@pytest.fixture
def log(tmp_path):
    return saved(tmp_path / "rm.log", LOG)


@pytest.fixture
def store(tmp_path, log, monkeypatch):
    monkeypatch.setattr(writer, "BATCH", 100)
    monkeypatch.setattr(writer, "SNAPSHOT_EVERY", 200)
    capledger.import_events(log, out=tmp_path / "history.db")
    return tmp_path / "history.db"


def events(path):
    return list(capledger.read_events(path))


def test_a_store_holds_the_events_of_its_log(log, store):
    assert events(store) == events(log)
    assert capledger.audit(store) == capledger.audit(log)


@pytest.mark.parametrize("name", ["e.db", "e.jsonl", "e.jsonl.gz", "e.jsonl.zst"])
def test_two_imports_are_byte_identical_and_the_second_adds_nothing(tmp_path, log, name):
    for folder in "12":
        (tmp_path / folder).mkdir()
        assert capledger.import_events(log, out=tmp_path / folder / name).added > 1000
    assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    rotated = log.rename(tmp_path / "rm.log.1")
    assert capledger.import_events(rotated, out=tmp_path / "1" / name).added == 0


@pytest.mark.parametrize("at", [None, "peak", "event:777", "line:4000", "rm.log:4000", "run:1"])
def test_a_moment_starts_from_a_snapshot_and_comes_to_the_same(log, store, monkeypatch, at):
    expected = capledger.replay(log, at=at, rules="3.3.6")
    decoded, decode = [], application.decode_event
    monkeypatch.setattr(application, "decode_event", lambda s: decoded.append(s) or decode(s))
    monkeypatch.setattr(Store, "log_section_size", 1)
    replay = capledger.replay(store, at=at, rules="3.3.6")
    assert (replay.figures, replay.at) == (expected.figures, expected.at)
    assert len(decoded) <= 200


@pytest.mark.parametrize("answers", [1000, 2, 0])
def test_a_helper_writes_the_same_events_even_if_it_dies(
    tmp_path, log, store, monkeypatch, answers
):
    monkeypatch.setattr(helpers, "_SERVE", helper_that_dies_after(answers))
    monkeypatch.setattr(filling, "spare_cores", lambda files: 1)
    own, append = [], Store.append
    monkeypatch.setattr(Store, "append", lambda *told: own.append(told[1].events) or append(*told))
    capledger.import_events(log, out=tmp_path / "helped.db")
    assert events(tmp_path / "helped.db") == events(store)
    if answers == 1000:
        assert (own, (tmp_path / "helped.db").read_bytes()) == ([], store.read_bytes())


def test_snapshots_may_be_thrown_away(log, store):
    with sqlite3.connect(store) as database:
        database.execute("UPDATE stored_snapshots SET state = x'00'")
    database.close()
    assert capledger.replay(store).figures == capledger.replay(log).figures


@pytest.mark.parametrize("commit", [1, 3, 5, 7, 8])
def test_the_same_command_completes_an_import_that_was_killed(tmp_path, log, commit):
    store = tmp_path / "history.db"
    command = [sys.executable, "-c", DYING_IMPORT, log, store, str(commit)]
    assert subprocess.run(command, check=False).returncode == 9
    capledger.import_events(log, out=store)
    assert events(store) == events(log)


def test_a_log_that_has_grown_adds_its_new_events(tmp_path):
    log = saved(tmp_path / "rm.log", LOG[: LOG.index("Accepted application", len(LOG) // 2)])
    first = capledger.import_events(log, out=tmp_path / "h.db")
    second = capledger.import_events(saved(log, LOG), out=tmp_path / "h.db")
    assert 0 < first.added == second.total - second.added
    assert events(tmp_path / "h.db") == events(log)


def test_runs_without_times_are_told_apart_by_their_events(tmp_path):
    names = "YARN-10902", "YARN-3432", "YARN-10902"
    added = [capledger.import_events(FIXTURES / n, out=tmp_path / "h.db").added for n in names]
    assert added == [len(events(FIXTURES / names[0])), len(events(FIXTURES / names[1])), 0]


def test_a_second_writer_is_turned_away(log, store):
    with Store.open(store, "history.db") as opened:
        size = opened.size
        opened.append(Batch([row_of(capledger.events.RemarkMade("first"), size + 1)]))
        with pytest.raises(capledger.InputError, match="another import"):
            opened.append(Batch([row_of(capledger.events.NodeRemoved("n1"), size + 1)]))
        assert opened.size == size + 1


@pytest.mark.parametrize("name", ["notes.db", "notes.jsonl"])
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, log, name):
    notes = saved(tmp_path / name, "my notes\n")
    with pytest.raises(capledger.InputError):
        capledger.import_events(log, out=notes)
    assert notes.read_text() == "my notes\n"


def test_an_event_log_with_other_events_is_not_overwritten(tmp_path, log):
    capledger.import_events(FIXTURES / "YARN-3432", out=tmp_path / "e.jsonl")
    with pytest.raises(capledger.InputError, match="would be lost"):
        capledger.import_events(log, out=tmp_path / "e.jsonl")
    assert events(tmp_path / "e.jsonl") == events(FIXTURES / "YARN-3432")


def test_a_full_disk_loses_nothing_that_was_stored(tmp_path, log):
    store = tmp_path / "history.db"
    capledger.import_events(
        saved(tmp_path / "first.log", LOG[: LOG.index("\n", 200_000) + 1]), out=store
    )
    before, room = events(store), store.stat().st_size + 20_000

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [sys.executable, "-m", "capledger.cli", "import", log, "-o", store]
    failed = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=limit_files, check=False
    )
    assert (failed.returncode, "keeps what it had" in failed.stderr) == (2, True)
    assert events(store)[: len(before)] == before
    capledger.import_events(log, out=store)
    assert capledger.replay(store).figures == capledger.replay(log).figures


def test_a_damaged_archive_loses_nothing_that_was_stored(tmp_path, log, store):
    (tmp_path / "later.log.gz").write_bytes(
        gzip.compress(log_of("3.5.0-unhealthy-node").encode())[:-99]
    )
    with pytest.raises(capledger.InputError, match=r"later\.log\.gz: damaged"):
        capledger.import_events(tmp_path / "later.log.gz", out=store)
    assert events(store) == events(log)
