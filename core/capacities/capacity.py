"""A queue's share of one partition."""

from msgspec import Struct

from capledger.events import NOTHING, Resource


class Capacity(Struct, frozen=True):
    """Fractions are of the parent; the absolute ones are of the partition."""

    fraction: float = 0.0
    absolute: float = 0.0
    maximum_fraction: float = 0.0
    absolute_maximum: float = 0.0
    minimum: Resource = NOTHING
    maximum: Resource = NOTHING
    weight: float = -1.0
    normalized_weight: float = 0.0
