"""Knows where two sides cannot differ, and so spares a comparison most of its looks."""

from collections.abc import Iterable

from capledger.events import Event
from capledger.projections.figures import Section


class Lookout:
    """This one knows nothing."""

    def may_part_at(self, event: Event) -> bool:
        """Asked before each event that can change a figure is applied."""
        return True

    def has_seen_the_like(self, touched: list[Section]) -> bool:
        """Asked after it: whether whatever differs now has differed before."""
        return False

    def where_they_may_differ(self, sections: Iterable[Section]) -> Iterable[Section]:
        return sections

    def within_reach(self, sections: Iterable[Section]) -> Iterable[Section]:
        """Asked at the end."""
        return sections
