"""One input under two configurations can part anew only in a queue whose capacities differ."""

from collections.abc import Iterable, Iterator

from capledger import events as ev
from capledger.events import ROOT, Event
from capledger.projections.diff.lookout import Lookout
from capledger.projections.diff.sides import Replayed, have_like_capacities
from capledger.projections.figures import Section

_MOVE_RESOURCES = ev.ContainerEvent, ev.ContainerVacated, ev.AskChanged


class Configurations(Lookout):
    """Both sides have the same rules, and only our own projections."""

    def __init__(self, left: Replayed, right: Replayed) -> None:
        self._left, self._right = left, right
        self._only_moves = self._are_alike = False

    def may_part_at(self, event: Event) -> bool:
        only_moved = self._only_moves
        self._only_moves = isinstance(event, _MOVE_RESOURCES)
        if self._only_moves and not only_moved:
            ours, theirs = (self._outside_capacities(side) for side in (self._left, self._right))
            self._are_alike = ours == theirs
        return True

    def where_they_may_differ(self, sections: Iterable[Section]) -> Iterator[Section]:
        for section in sections:
            if not (self._only_moves and self._are_alike):
                yield section
            elif section[:1] in ((), ("queues",)):
                queue = section[1] if section else ROOT
                if not have_like_capacities(self._left, self._right, queue):
                    yield section

    @staticmethod
    def _outside_capacities(side: Replayed) -> object:
        settings, errors = side.view.cluster.settings, side.ledger.errors
        return (
            (settings.compares_all_resources, settings.minimum_allocation),
            (settings.partial, settings.is_legacy, settings.has_absolute_amounts),
            [errors[quirk.name] for quirk in side.quirks if quirk.name in errors],
        )
