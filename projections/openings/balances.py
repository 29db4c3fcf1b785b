"""By how much each printed total exceeds the books, which lack what came before the log."""

from bisect import bisect_left
from typing import Final

from msgspec.structs import replace

from capledger.events import NOTHING, OpeningChanged, Resource, lineage
from capledger.projections.openings.state import Balance, Doubt, OpeningState
from capledger.projections.openings.sums import Alike, Sums

USED: Final = "used"
NODE_USED: Final = "node used"
NODE_CONTAINERS: Final = "node containers"
CLUSTER: Final = "cluster"
_MOST_DOUBTS: Final = 2000
_MOST_SEARCHED: Final = 64  # For one that a new doubt repeats.


class Opening:
    def __init__(self, state: OpeningState) -> None:
        self.state = state
        self.balances, self.earlier_apps = state.balances, state.earlier_apps

    def take(
        self, kind: str, owner: str, user: str, amount: Resource, *, soft: bool = False
    ) -> None:
        self.balances[key(kind, owner, user)] = Balance(amount, self.state.doubts_noted, soft)

    def amount(self, kind: str, owner: str, user: str) -> Resource | None:
        """None until it has been taken, and while it is in doubt."""
        balance = self.balances.get(key(kind, owner, user))
        if balance is None or self._doubts_of(balance, kind, owner, user) != []:
            return None
        balance.doubts_seen = self.state.doubts_noted
        return balance.amount

    def change(self, changed: OpeningChanged) -> None:
        on_default = changed.hinges_on in self.state.unlabelled
        if not (changed.certain or on_default) or changed.size is None:
            self._doubt(replace(changed, file=None, line=0, time=None))
            return
        owners = lineage(changed.owner) if changed.reach == "above" else (changed.owner,)
        prefix = "node " if changed.reach == "node" else ""
        subjects = [(owner, "") for owner in owners] + [(changed.owner, changed.user or "-")]
        for kind in [prefix + name for name in (USED, *changed.counts)]:
            if weight := _weight(changed, kind):
                for owner, user in subjects:
                    if balance := self.balances.get(key(kind, owner, user)):
                        balance.amount += weight

    def _doubt(self, changed: OpeningChanged) -> None:
        state = self.state
        doubts = state.node_doubts if changed.reach == "node" else state.other_doubts
        recent = range(len(doubts) - 1, max(len(doubts) - _MOST_SEARCHED, 0) - 1, -1)
        same = next((at for at in recent if doubts[at].change == changed), None)
        doubts.append(Doubt(changed, []) if same is None else doubts.pop(same))
        doubts[-1].numbers.append(state.doubts_noted)
        state.doubts_noted += 1
        if state.doubts_noted - state.doubts_dropped > 2 * _MOST_DOUBTS:
            state.doubts_dropped += _MOST_DOUBTS
            for doubts in (state.node_doubts, state.other_doubts):
                for doubt in doubts:
                    del doubt.numbers[: bisect_left(doubt.numbers, state.doubts_dropped)]
                doubts[:] = [doubt for doubt in doubts if doubt.numbers]

    def _doubts_of(self, balance: Balance, kind: str, owner: str, user: str) -> list[Alike] | None:
        """None if the balance is lost."""
        state, seen = self.state, balance.doubts_seen
        if seen == state.doubts_noted:
            return []
        if seen < state.doubts_dropped:
            return None
        doubts = state.node_doubts if kind.startswith("node ") else state.other_doubts
        counts: dict[Resource, int] = {}
        hinged: dict[str, Resource] = {}  # All that hinge on one label happened, or none did.
        for doubt in reversed(doubts):
            if doubt.numbers[-1] < seen:
                break
            if not _reaches(doubt.change, kind, owner, user):
                continue
            if (weight := _weight(doubt.change, kind)) is None:
                return None
            times = len(doubt.numbers) - bisect_left(doubt.numbers, seen)
            if weight and (name := doubt.change.hinges_on):
                hinged[name] = hinged.get(name, NOTHING) + weight * times
            elif weight:
                counts[weight] = counts.get(weight, 0) + times
        return _by_amount(counts, hinged) if counts or hinged else []

    def settle(
        self, kind: str, owner: str, user: str, gaps: list[Resource], *, strict: bool
    ) -> bool:
        """Takes the doubts to have happened that give one of these gaps. False if it is lost."""
        balance = self.balances[key(kind, owner, user)]
        if (doubts := self._doubts_of(balance, kind, owner, user)) is None:
            return False
        is_firm, is_settled = strict and not balance.soft, NOTHING in gaps
        if kinds := [alike for alike in doubts if alike.amount]:
            if (sums := Sums(kinds)).are_too_many:
                return False
            for gap in gaps:
                if (names := sums.behind(gap)) is not None:
                    balance.amount, is_settled = balance.amount + gap, True
                    self.state.unlabelled.update(names if is_firm else ())
                    break
        balance.doubts_seen = self.state.doubts_noted
        balance.soft = not strict and bool(balance.soft or doubts)
        return is_settled or is_firm


def _by_amount(counts: dict[Resource, int], named: dict[str, Resource]) -> list[Alike]:
    kinds = {amount: Alike(amount) for amount in [*counts, *named.values()]}
    for amount, count in counts.items():
        kinds[amount].count = count
    for name, amount in named.items():
        kinds[amount].count += 1
        kinds[amount].names.append(name)
    return list(kinds.values())


def key(kind: str, owner: str, user: str) -> str:
    return f"{kind}/{owner}/{user}"


def _weight(changed: OpeningChanged, kind: str) -> Resource | None:
    name = kind.removeprefix("node ")
    if name in (USED, CLUSTER):
        return changed.size
    if changed.size is None and changed.counts.get(name) == 0:
        return None
    return Resource(changed.counts.get(name, 0), 0)


def _reaches(changed: OpeningChanged, kind: str, owner: str, user: str) -> bool:
    if kind == CLUSTER or changed.reach == "cluster":
        return kind == changed.reach
    if kind in (NODE_USED, NODE_CONTAINERS):
        return changed.reach == "node" and changed.owner in ("", owner)
    if changed.reach == "above":
        own = (owner, user) == (changed.owner, changed.user)
        return own if user else owner in lineage(changed.owner)
    return changed.reach == "below" and changed.owner in lineage(owner)[not user :]
