from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from capledger.events import NOTHING, Resource
from capledger.projections.openings.sums import Alike, Sums

AMOUNTS = st.builds(Resource, st.integers(-3, 3), st.integers(-1, 1)).filter(bool)


@settings(derandomize=True, deadline=None)
@given(st.lists(AMOUNTS, min_size=1, max_size=7))
def test_counting_alike_changes_finds_what_trying_every_choice_does(amounts):
    changes = {f"n{number}": amount for number, amount in enumerate(amounts)}
    kinds = {amount: Alike(amount) for amount in amounts}
    for name, amount in changes.items():
        kinds[amount].count += 1
        kinds[amount].names.append(name)
    ways = {}
    for happened in product((False, True), repeat=len(changes)):
        names = [name for name, did in zip(changes, happened, strict=True) if did]
        ways.setdefault(sum(map(changes.get, names), NOTHING), []).append(names)
    sums = Sums(list(kinds.values()))
    for gap, choices in ways.items():
        assert sorted(sums.behind(gap)) == (choices[0] if len(choices) == 1 else [])
        near = gap + Resource(1, 0)
        assert (sums.behind(near) is None) == (near not in ways)
