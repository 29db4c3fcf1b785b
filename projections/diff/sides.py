"""One side of a comparison."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from mypy_extensions import mypyc_attr

from capledger.events import Event, RmStarted
from capledger.projections.figures import Section, assemble, describe, sections
from capledger.projections.ledger import Ledger
from capledger.projections.projection import Figures
from capledger.projections.quirk import Quirk
from capledger.projections.view import RESHAPE_CAPACITIES


@mypyc_attr(allow_interpreted_subclasses=True)
class Side:
    @abstractmethod
    def sections(self) -> Iterable[Section]: ...

    @abstractmethod
    def figures(self, section: Section) -> Figures: ...

    def whole(self) -> Figures:
        return assemble((section, self.figures(section)) for section in self.sections())


class Replayed(Side):
    """A ledger's figures under one rule set, kept current as events are applied."""

    def __init__(self, ledger: Ledger, quirks: Sequence[Quirk]) -> None:
        self.ledger, self.quirks = ledger, quirks
        self.view = ledger.view(quirks)
        ledger.call_after((RmStarted, *RESHAPE_CAPACITIES), self._renew)

    def _renew(self, event: Event) -> None:
        self.view = self.ledger.view(self.quirks)

    def sections(self) -> Iterable[Section]:
        return sections(self.view)

    def figures(self, section: Section) -> Figures:
        return describe(self.view, self.ledger.projections, section)


def have_like_capacities(left: Replayed, right: Replayed, queue: str) -> bool:
    views = left.view, right.view
    return all(queue in view.cluster.queues.by_path for view in views) and all(
        left.view.capacity(queue, partition) == right.view.capacity(queue, partition)
        for partition in left.view.cluster.partitions
    )
