"""Two rule sets over one ledger can differ only where one of their quirks shows."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Final

from capledger import events as ev
from capledger.core.capacities import limits, shares
from capledger.events import ROOT, Event
from capledger.projections.diff.lookout import Lookout
from capledger.projections.diff.sides import Replayed, have_like_capacities
from capledger.projections.figures import Section
from capledger.projections.gauges import GAUGED
from capledger.projections.quirk import EVERYDAY, Quirk
from capledger.projections.room import FOLLOW_ROOM, room_of
from capledger.projections.view import View

# After these a quirk's condition holds anew only if the quirk says that it begins with them.
_ROUTINE: Final = {
    ev.NodeAdded,
    ev.AppSubmitted,
    ev.AttemptStarted,
    ev.AppActivated,
    ev.AskChanged,
    ev.AmLimitSet,
    ev.ContainerAllocated,
    ev.ContainerCompleted,
    ev.ContainerReserved,
    ev.ContainerUnreserved,
    ev.ContainerVacated,
    ev.AttemptFinished,
    ev.AppFinished,
}
# The rules that nothing used, reserved or asked for goes into.
_OF_CAPACITIES: Final = {
    shares.configured_minimum,
    shares.capacity_of,
    shares.maximum_vector,
    shares.fraction_of,
    shares.effective_maximum,
    limits.max_applications,
    limits.lifts_user_limits,
}


class RuleSets(Lookout):
    def __init__(self, left: Replayed, right: Replayed) -> None:
        self._ledger, self._sides = left.ledger, (left, right)
        apart = set(left.quirks) ^ set(right.quirks)
        self._apart = [quirk for quirk in apart if quirk.posters or quirk.adjustments]
        self._owners: dict[Quirk, set[str]] = {quirk: set() for quirk in self._apart}
        self._by_kind: dict[type[Event], list[Quirk]] = {}
        self._suspects = self._apart
        self._reshapes = True
        self._of_capacities = {
            quirk
            for quirk in self._apart
            if {rule for rule, _ in quirk.adjustments} <= _OF_CAPACITIES
        }
        self._modes_seen: set[Hashable] = set()
        self._rooms_seen: set[tuple[str, int, int]] = set()
        self._follows_room = {
            quirk for quirk in self._apart if quirk.condition in FOLLOW_ROOM and not quirk.posters
        }

    def may_part_at(self, event: Event) -> bool:
        kind = type(event)
        self._reshapes = kind is ev.NodeAdded
        if kind not in _ROUTINE:
            self._suspects, self._reshapes = self._apart, True
            self._by_kind.clear()
            self._modes_seen.clear()
            self._rooms_seen.clear()
        elif (suspects := self._by_kind.get(kind)) is None:
            suspects = [quirk for quirk in self._apart if self._is_suspect(quirk, kind)]
            self._suspects = self._by_kind[kind] = suspects
        else:
            self._suspects = suspects
        return bool(self._suspects)

    def _is_suspect(self, quirk: Quirk, kind: type[Event]) -> bool:
        ends_what_began = (
            issubclass(kind, ev.AppEvent) and ev.ContainerAllocated in quirk.begins_with
        )
        posts = any(issubclass(kind, kinds) for kinds, _ in quirk.posters)
        return bool(
            self._owners[quirk]
            or self._ledger.errors.get(quirk.name)
            or ends_what_began
            or issubclass(kind, quirk.begins_with)
            or (posts and not (kind in EVERYDAY and self._ledger.is_idle(quirk)))
        )

    def has_seen_the_like(self, touched: list[Section]) -> bool:
        if self._reshapes or not self._follows_room.issuperset(self._suspects):
            return False
        (left, right), seen = self._sides, len(self._rooms_seen)
        for section in touched:
            if section and section[0] == "queues":
                queue = section[1]
                self._rooms_seen.add((queue, room_of(left.view, queue), room_of(right.view, queue)))
        return len(self._rooms_seen) == seen

    def where_they_may_differ(self, sections: Iterable[Section]) -> Iterator[Section]:
        errors = self._ledger.errors
        # Of a run joined in its middle we show only the printed totals, and the configured shares.
        in_mid_run = self._ledger.books.opening is not None
        wrong = {
            account[1]
            for quirk in self._suspects
            for account, tally in errors.get(quirk.name, {}).items()
            if tally and (not in_mid_run or self._reshapes or account[0] in GAUGED)
        }
        if wrong:
            self._by_kind.clear()
        adjusting = [
            quirk
            for quirk in (self._suspects if self._reshapes or not in_mid_run else [])
            if quirk.adjustments and (quirk.condition or quirk.name not in errors)
        ]
        queues = self._ledger.books.cluster.queues.by_path
        by_owner: dict[str, list[Hashable]] = {}
        for section in sections if wrong or adjusting else ():
            owner = section[1] if section else ROOT
            if owner in queues and owner not in by_owner:
                by_owner[owner] = self._modes(adjusting, owner)
            modes = by_owner.get(owner, [])
            if owner in wrong or True in modes:
                yield section
            elif modes and (seen := (section, *modes)) not in self._modes_seen:
                self._modes_seen.add(seen)
                yield section

    def within_reach(self, sections: Iterable[Section]) -> Iterable[Section]:
        """No rule goes into a node's or an app's figures, so only an error can.

        The rest get a look whatever the conditions say, so that a slip in one loses only a place.
        """
        wrong = {account[1] for side in self._sides for account in side.view.wrong_accounts()}
        return [one for one in sections if one[:1] in ((), ("queues",)) or one[1] in wrong]

    def _modes(self, quirks: list[Quirk], owner: str) -> list[Hashable]:
        """For each that shows: True, unless its condition tells in which way."""
        modes: list[Hashable] = []
        left, right = self._sides
        for quirk in quirks:
            test = quirk.condition
            ours, theirs = (
                (test(left.view, owner), test(right.view, owner)) if test else (True, True)
            )
            if (ours or theirs) and not self._is_settled(quirk, owner):
                modes.append((quirk, ours, theirs) if type(ours) is tuple else True)
            # A room that has been seen gets no look, so its quirks stay under suspicion.
            stays = quirk in self._follows_room and owner in self._owners[quirk]
            if bool(ours or theirs or stays) != (owner in self._owners[quirk]):
                self._owners[quirk] ^= {owner}
                self._by_kind.clear()
        return modes

    def _is_settled(self, quirk: Quirk, owner: str) -> bool:
        """Limits are compared when they are set. Of capacities, usage makes new figures."""
        left, right = self._sides
        if quirk not in self._of_capacities or not have_like_capacities(left, right, owner):
            return False
        return not self._reshapes or _limits(left.view, owner) == _limits(right.view, owner)


def _limits(view: View, owner: str) -> list[int | None]:
    if not (queue := view.cluster.queues[owner]).leaf:
        return []
    return [limits.max_applications(view, queue), limits.max_applications_per_user(view, queue)]
