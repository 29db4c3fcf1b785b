"""The store on PostgreSQL. CAPLEDGER_TEST_POSTGRES is the URL of a server to make databases on."""

import os

import psycopg
import pytest

import capledger
from capledger.events import RemarkMade
from capledger.store import Store
from capledger.store.records import Batch, row_of
from support import log_of, saved

SERVER = os.environ.get("CAPLEDGER_TEST_POSTGRES")
LOG = log_of("3.3.6-random-rough-5")
pytestmark = pytest.mark.skipif(not SERVER, reason="CAPLEDGER_TEST_POSTGRES names no server")


@pytest.fixture
def url():
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute("DROP DATABASE IF EXISTS capledger_test WITH (FORCE)")
        server.execute("CREATE DATABASE capledger_test")
    return f"{SERVER.rpartition('/')[0]}/capledger_test"


def test_it_holds_a_log_once_and_answers_as_the_log_does(tmp_path, url):
    log = saved(tmp_path / "rm.log", LOG)
    assert [capledger.import_events(log, out=url).added > 0 for _ in "12"] == [True, False]
    assert capledger.audit(url) == capledger.audit(log)
    assert capledger.replay(url, at="peak").figures == capledger.replay(log, at="peak").figures


def test_a_second_writer_is_turned_away_and_the_first_goes_on(tmp_path, url):
    half = LOG[: LOG.index("\n", len(LOG) // 2) + 1]
    capledger.import_events(saved(tmp_path / "rm.log", half), out=url)
    with Store.open(url, "the store") as late, pytest.raises(capledger.InputError, match="another"):
        late.append(Batch([row_of(RemarkMade("too late"), number) for number in (1, 2, 3)]))
    log = saved(tmp_path / "rm.log", LOG)
    capledger.import_events(log, out=url)
    assert list(capledger.read_events(url)) == list(capledger.read_events(log))


def test_a_watch_resumes_from_it(tmp_path, url):
    for text in (LOG[: len(LOG) // 2], LOG):
        list(capledger.watch(saved(tmp_path / "rm.log", text), store=url, until=lambda: True))
    assert list(capledger.read_events(url)) == list(capledger.read_events(tmp_path / "rm.log"))


def test_an_empty_database_is_no_store(url):
    with pytest.raises(capledger.InputError, match="not a capledger store"):
        capledger.audit(url)


def test_a_password_is_never_shown(url):
    wrong = f"postgresql://nobody:hunter2@{url.partition('@')[2]}"
    with pytest.raises(capledger.InputError, match="nobody@") as error:
        capledger.audit(wrong)
    assert "hunter2" not in str(error.value)
