"""Takes one or two ledgers through the same events, and stops wherever figures may change."""

from collections.abc import Iterable, Iterator
from typing import Final

from capledger.events import Event
from capledger.events.codec import EVENT_TYPES
from capledger.events.overlay import Overlay
from capledger.projections.changes import CHANGE_NOTHING, touched_sections
from capledger.projections.diff.lookout import Lookout
from capledger.projections.figures import Section
from capledger.projections.ledger import Ledger
from capledger.projections.ledger_state import Position

_QUIET: Final = {kind for kind in EVENT_TYPES if issubclass(kind, CHANGE_NOTHING)}


def steps_through(
    events: Iterable[Event], sides: list[tuple[Ledger, Overlay]], lookout: Lookout
) -> Iterator[tuple[list[Section] | None, Position]]:
    """Each side has its own configuration. None stands for every section."""
    first = sides[0][0]
    for event in events:
        matters = type(event) not in _QUIET and lookout.may_part_at(event)
        touched = touched_sections(event, first.books.cluster) if matters else []
        for ledger, overlay in sides:
            for laid in overlay.in_place_of(event):
                ledger.apply(laid)
        if touched is None or (touched and not lookout.has_seen_the_like(touched)):
            yield touched, first.position
