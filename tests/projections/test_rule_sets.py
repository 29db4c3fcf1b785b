import pytest

from capledger import InputError
from capledger.projections.quirks import QUIRKS
from capledger.projections.rule_sets import nearest_tried, rule_set
from support import PROJECT


def names(text):
    return {quirk.name for quirk in rule_set(text, QUIRKS).quirks}


def test_a_backport_takes_one_quirk_away():
    assert names("3.1.1") - names("3.1.1, -yarn-9838") == {"YARN-9838"}
    assert names("correct,+YARN-3432") == {"YARN-3432"}


@pytest.mark.parametrize(
    ("release", "tried"),
    [
        ("2.6.5", "2.7.3"),
        ("2.7.7", "2.7.4"),
        ("2.9.1", "2.10.2"),
        ("3.1.1.3.1.4.0-315", "3.1.1"),
        ("3.3.6-amzn-2", "3.3.6"),
        ("4.0.0", "3.5.0"),
    ],
)
def test_an_untried_release_takes_the_nearest_and_says_so(release, tried):
    assert nearest_tried(release) == tried
    assert tried in rule_set(release, QUIRKS).remark


@pytest.mark.parametrize("text", ["newest", "3.4.1,YARN-3432", "3.4.1,+YARN-1"])
def test_rules_that_cannot_be_understood_are_refused(text):
    with pytest.raises(InputError):
        rule_set(text, QUIRKS)


def test_every_quirk_is_documented():
    manual = (PROJECT / "docs" / "rules.md").read_text()
    assert [quirk.name for quirk in QUIRKS if f"`{quirk.name}`" not in manual] == []
