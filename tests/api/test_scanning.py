import gzip

import pytest

import capledger
from capledger.inputs import helpers, rm_logs, scanning
from support import INCIDENTS, helper_that_dies_after, unpacked

FILLER = "2027-01-04 10:00:00,000 INFO org.apache.hadoop.ipc.Server: nothing of note\n" * 50


@pytest.fixture(params=["rm.log", "rm.log.gz"])
def log(request, tmp_path):
    """About ten blocks, with messages in each."""
    lines = unpacked(INCIDENTS / "3.5.0-asynchronous" / "rm.log.xz").splitlines(keepends=True)
    stride = len(lines) // 600 + 1
    text = "".join(line + FILLER * (n % stride == 0) for n, line in enumerate(lines)).encode()
    (path := tmp_path / request.param).write_bytes(
        gzip.compress(text) if "gz" in path.name else text
    )
    return path


def counting_own_scans(monkeypatch):
    scan, own = scanning.scan, []
    monkeypatch.setattr(scanning, "scan", lambda *told: own.append(told) or scan(*told))
    return own


@pytest.fixture(params=[rm_logs, scanning], ids=["reading", "scanning"])
def with_helpers(request, monkeypatch):
    """Returns the blocks that are scanned in this process."""

    def start():
        monkeypatch.setattr(request.param, "spare_cores", lambda files: 4)
        monkeypatch.setattr(scanning, "_HEAD_START", 1)
        return counting_own_scans(monkeypatch)

    return start


def test_several_cores_give_the_events_of_one(log, with_helpers, request):
    alone = list(capledger.read_events(log)), capledger.audit(log)
    own = with_helpers()
    assert (list(capledger.read_events(log)), capledger.audit(log)) == alone
    head_start = request.node.callspec.params["with_helpers"] is scanning
    assert len(own) == 2 * head_start


@pytest.mark.parametrize("items", [0, 2])
def test_a_helper_that_dies_loses_nothing(log, with_helpers, monkeypatch, items):
    alone = list(capledger.read_events(log))
    own = with_helpers()
    monkeypatch.setattr(helpers, "_SERVE", helper_that_dies_after(items))
    assert list(capledger.read_events(log)) == alone
    assert len(own) > 3


def test_damage_that_a_helper_meets_is_reported(log, with_helpers):
    log.write_bytes(
        gzip.compress(gzip.decompress(log.read_bytes()))[:-500]
        if "gz" in log.name
        else log.read_bytes() + b"x" * 2**25
    )
    with_helpers()
    with pytest.raises(
        capledger.InputError, match=r"rm.log.*: (damaged or cut off|.* at most 16 MB)"
    ):
        capledger.audit(log)
