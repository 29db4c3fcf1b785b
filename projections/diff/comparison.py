"""Remembers where each figure first parts, and sees at the end whether it still differs."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from capledger.projections.diff.answers import shared
from capledger.projections.diff.configurations import Configurations
from capledger.projections.diff.lookout import Lookout
from capledger.projections.diff.rule_sets import RuleSets
from capledger.projections.diff.sides import Replayed, Side
from capledger.projections.figures import Path, Section, differences, figure_name
from capledger.projections.ledger_state import Position


class Difference(Struct):
    """`left` and `right` are as they first part. Sides that follow other events have no place."""

    figure: str
    left: Any
    right: Any
    file: str | None = None
    line: int | None = None
    time: str | None = None
    event: int | None = None
    at_end: bool = True
    left_at_end: Any = None
    right_at_end: Any = None


class Comparison:
    def __init__(
        self, left: Side, right: Side, *, only_shared: bool = False, in_step: bool = False
    ) -> None:
        """`only_shared` passes over figures that one side does not keep.

        `in_step` promises that both get the same events, and that `lookout` hears of each.
        """
        self._left, self._right, self._only_shared = left, right, only_shared
        self._parted: dict[Path, Difference] = {}
        self.lookout = _lookout(left, right) if in_step else Lookout()

    def compare(self, touched: Iterable[Section] | None, at: Position) -> None:
        """After an event that both sides have followed. None stands for every section."""
        sections = self._every_section() if touched is None else touched
        for path, left, right in self._differences(self.lookout.where_they_may_differ(sections)):
            if path not in self._parted:
                place = at.file, at.line, at.time, at.event
                self._parted[path] = Difference(
                    figure_name(path), left, right, *place, at_end=False
                )

    def forget_places(self) -> None:
        """The sides have turned out to follow different events."""
        self._parted.clear()

    def conclude(self) -> list[Difference]:
        sections = self.lookout.within_reach(self._every_section())
        for path, left, right in self._differences(sections):
            parted = self._parted.setdefault(path, Difference(figure_name(path), left, right))
            parted.at_end, parted.left_at_end, parted.right_at_end = True, left, right
        return list(self._parted.values())

    def _every_section(self) -> Iterable[Section]:
        return dict.fromkeys([*self._left.sections(), *self._right.sections()])

    def _differences(self, sections: Iterable[Section]) -> Iterator[tuple[Path, Any, Any]]:
        for section in sections:
            left, right = self._left.figures(section), self._right.figures(section)
            if self._only_shared and left and right and left != right:
                left, right = shared(left, right, ())
            yield from differences(left, right, section)


def _lookout(left: Side, right: Side) -> Lookout:
    if not (isinstance(left, Replayed) and isinstance(right, Replayed)):
        return Lookout()
    kinds = [type(one) for side in (left, right) for one in side.ledger.projections]
    if not all(kind.__module__.startswith("capledger.") for kind in kinds):
        return Lookout()  # A plugin's figures may depend on anything.
    if left.ledger is right.ledger:
        return RuleSets(left, right)
    return Configurations(left, right) if left.quirks == right.quirks else Lookout()
