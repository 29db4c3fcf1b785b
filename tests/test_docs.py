"""The examples in the docs run."""

import doctest

from support import PROJECT


def test_the_python_examples_give_what_they_show(monkeypatch):
    monkeypatch.chdir(PROJECT)
    result = doctest.testfile(str(PROJECT / "docs" / "python.md"), module_relative=False)
    assert result.attempted > 5
    assert result.failed == 0
