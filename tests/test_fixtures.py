"""Each folder of fixtures/ is a regression case: its input, and what that must come to."""

import tomllib

import pytest

import capledger
from capledger.projections.quirks import QUIRKS
from support import FIXTURES, by_name

CASES = {
    path.parent.name: tomllib.loads(path.read_text())
    for path in sorted(FIXTURES.glob("*/expected.toml"))
}


def wrong_figures(name, expectation, more_rules=""):
    rules, at = expectation["rules"] + more_rules, expectation.get("at")
    figures = by_name(capledger.replay(FIXTURES / name, rules=rules, at=at).figures)
    return {
        figure: (figures.get(figure), expected)
        for figure, expected in expectation["figures"].items()
        if figures.get(figure) != expected
    }


@pytest.mark.parametrize("name", CASES)
def test_replay_gives_the_expected_figures(name):
    for expectation in CASES[name]["expect"]:
        assert wrong_figures(name, expectation) == {}


@pytest.mark.parametrize("name", CASES)
def test_audit_names_the_fixtures_quirk_and_leaves_nothing_unexplained(name):
    case, audit = CASES[name], capledger.audit(FIXTURES / name)
    observed = {e.quirk for e in audit.findings + audit.notes if e.evidence == "observed"}
    assert None not in observed
    assert (case.get("quirk") in observed) == ("audit" in case)
    if "quirk" not in case:
        assert audit.findings == []


@pytest.mark.parametrize("quirk", QUIRKS, ids=lambda quirk: quirk.name)
def test_each_quirk_alone_breaks_its_fixture(quirk):
    name = next(name for name, case in CASES.items() if case.get("quirk") == quirk.name)
    if quirk.posters or quirk.adjustments or (FIXTURES / name / "scenario.jsonl").exists():
        assert wrong_figures(name, CASES[name]["expect"][0], f",+{quirk.name}") or any(
            wrong_figures(name, expectation, f",+{quirk.name}")
            for expectation in CASES[name]["expect"][1:]
        )
    else:
        assert [entry.quirk for entry in capledger.audit(FIXTURES / name).findings] == [quirk.name]
