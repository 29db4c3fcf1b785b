"""Figures as they changed from step to step, so that other code can be held to them later.

A step is an event that can change a figure. Reports do not count, so a reader may learn more.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from capledger.projections.diff.sides import Side
from capledger.projections.figures import GROUPS, Path, Section, changes, put
from capledger.projections.ledger_state import Position
from capledger.projections.projection import Figures


class Change(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One step: each section that it changed, with the new figures, or None if it is gone."""

    at: Position
    sections: list[tuple[Section, list[tuple[Path, Any]] | None]] = []


class History(Side):
    """Saved figures, as a side of a comparison."""

    def __init__(self, changes: Iterator[Change], figures: Figures | None = None) -> None:
        self._changes = changes
        self.position = Position()
        start = figures or {}
        self._sections: dict[Section, Figures] = {
            (): {key: value for key, value in start.items() if key not in GROUPS},
            **{
                (group, name): own for group in GROUPS for name, own in start.get(group, {}).items()
            },
        }

    def steps(self) -> Iterator[tuple[list[Section] | None, Position]]:
        """Takes a step at a time, and tells which sections it has changed."""
        return ((self._apply(change), change.at) for change in self._changes)

    def skip_to_end(self) -> None:
        for change in self._changes:
            self._apply(change)

    def _apply(self, change: Change) -> list[Section]:
        self.position = change.at
        for section, figures in change.sections:
            if figures is None:
                self._sections.pop(section, None)
            for path, value in figures or ():
                put(self._sections.setdefault(section, {}), path, value)
        return [section for section, _ in change.sections]

    def sections(self) -> Iterable[Section]:
        return self._sections

    def figures(self, section: Section) -> Figures:
        return self._sections.get(section, {})


class Recorder:
    def __init__(self, side: Side) -> None:
        self._side = side
        self._saved: dict[Section, Figures] = {}

    def change(self, touched: Iterable[Section] | None, at: Position) -> Change:
        change = Change(at)
        if touched is None:
            touched = dict.fromkeys([*self._side.sections(), *self._saved])
        for section in touched:
            before, now = self._saved.pop(section, {}), self._side.figures(section)
            if not now:
                change.sections += [(section, None)] if before else []
                continue
            self._saved[section] = now
            if changed := changes(before, now, ()):
                change.sections.append((section, changed))
        return change
