"""How releases differ in the configurations that they take."""

from capledger.core.capacities import validation
from capledger.core.capacities.validation import PRECISION, fraction, partitions_of
from capledger.core.rules import Rulebook
from capledger.core.settings import SettingError, Settings, capacity_key
from capledger.core.units import Weight
from capledger.events import ROOT, Partition, QueuePath, Resource, lineage
from capledger.events.floats import float32
from capledger.projections.quirk import Quirk

two_modes_only = Quirk(
    "percent-or-absolute-only",
    "definition",
    "Weights are refused, and so is a percentage of capacity above the queue's maximum.",
)


@two_modes_only.redecides(validation.check_further)
def _(nothing: None, book: Rulebook, new: Settings, path: QueuePath) -> None:
    for label in partitions_of(new, path) if path != ROOT else ():
        if isinstance(share := new.minimum(path, label), Weight) or share is None:
            raise SettingError(capacity_key(path, label), "must be a percentage, or absolute")
        least, most = _absolute_fractions(new, path, label)
        if least > most:
            raise SettingError(capacity_key(path, label), "is above its maximum-capacity")


def _absolute_fractions(new: Settings, path: QueuePath, label: Partition) -> tuple[float, float]:
    least = most = 1.0
    for queue in reversed(lineage(path)[:-1]):
        ceiling = new.maximum(queue, label) if new.mentions(queue, label) else 0.0
        least = float32(least * fraction(new, queue, label))
        most = float32(most * (ceiling if isinstance(ceiling, float) else 1.0))
    return least, most


def _check_children(book: Rulebook, new: Settings, parent: QueuePath) -> None:
    children = new.children(parent)
    absolute = [isinstance(new.minimum(queue, ""), Resource) for queue in (parent, *children)]
    if parent != ROOT and len(set(absolute)) > 1:
        raise SettingError(f"{parent}.capacity", "and its children's must all be absolute, or none")
    for label in partitions_of(new, parent):
        own, total = fraction(new, parent, label), sum(fraction(new, q, label) for q in children)
        if (total > 0) if own == 0 else (not any(absolute) and abs(total - 1) > PRECISION):
            raise validation.wrong_sum(new, parent, label, total)
        validation.check_amounts(book, new, parent, label)


two_modes_only.decides(validation.children_check, _check_children)
