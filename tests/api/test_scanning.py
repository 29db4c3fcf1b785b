import gzip

import pytest

import capledger
from capledger.inputs import scanning
from support import INCIDENTS, unpacked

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


def with_helpers(monkeypatch):
    """Returns the blocks that are scanned in this process."""
    scan, own = scanning.scan, []
    monkeypatch.setattr(scanning, "helpers_for", lambda file: 3)
    monkeypatch.setattr(scanning, "_HEAD_START", 1)
    monkeypatch.setattr(scanning, "scan", lambda *told: own.append(told) or scan(*told))
    return own


def test_several_cores_give_the_events_of_one(log, monkeypatch):
    alone = list(capledger.read_events(log))
    own = with_helpers(monkeypatch)
    assert list(capledger.read_events(log)) == alone
    assert len(own) == 1


def test_a_helper_that_dies_loses_nothing(log, monkeypatch):
    alone = list(capledger.read_events(log))
    own = with_helpers(monkeypatch)
    monkeypatch.setattr(scanning, "_HELP", f"import sys\nif sys.argv[3] != '2':\n {scanning._HELP}")
    assert list(capledger.read_events(log)) == alone
    assert len(own) > 3


def test_damage_that_a_helper_meets_is_reported(log, monkeypatch):
    log.write_bytes(
        gzip.compress(gzip.decompress(log.read_bytes()))[:-500]
        if "gz" in log.name
        else log.read_bytes() + b"x" * 2**25
    )
    with_helpers(monkeypatch)
    with pytest.raises(capledger.InputError, match=r"damaged or cut off|at most 16 MB"):
        capledger.audit(log)
