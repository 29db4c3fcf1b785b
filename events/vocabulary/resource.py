"""An amount of memory, vcores and any other resource types."""

import math
from collections.abc import Mapping
from typing import Final

from msgspec import Struct


class Resource(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """Memory in MB, vcores, and other types (such as `yarn.io/gpu`) by name."""

    memory: int
    vcores: int
    others: dict[str, int] = {}

    @classmethod
    def of(cls, amounts: Mapping[str, int]) -> "Resource":
        others = {name: n for name, n in amounts.items() if n and name not in ("memory", "vcores")}
        return cls(amounts.get("memory", 0), amounts.get("vcores", 0), others)

    @classmethod
    def shown_as(cls, figures: Mapping[str, int]) -> "Resource":
        """From YARN's own names."""
        return cls.of({name.replace("vCores", "vcores"): n for name, n in figures.items()})

    def amounts(self) -> dict[str, int]:
        return {"memory": self.memory, "vcores": self.vcores, **self.others}

    @property
    def is_negative(self) -> bool:
        """In any type."""
        return (
            self.memory < 0
            or self.vcores < 0
            or bool(self.others and min(self.others.values()) < 0)
        )

    def __add__(self, other: "Resource") -> "Resource":
        if not (self.others or other.others):
            return Resource(self.memory + other.memory, self.vcores + other.vcores, self.others)
        ours, theirs = self.amounts(), other.amounts()
        return Resource.of(
            {name: ours.get(name, 0) + theirs.get(name, 0) for name in ours | theirs}
        )

    def __mul__(self, factor: float) -> "Resource":
        """Each product is truncated, as in YARN."""
        if not math.isfinite(factor):
            return NOTHING
        others = self.others and {
            name: whole for name, n in self.others.items() if (whole := int(n * factor))
        }
        return Resource(int(self.memory * factor), int(self.vcores * factor), others)

    def __neg__(self) -> "Resource":
        return self * -1 if self.others else Resource(-self.memory, -self.vcores, self.others)

    def __sub__(self, other: "Resource") -> "Resource":
        if not (self.others or other.others):
            return Resource(self.memory - other.memory, self.vcores - other.vcores, self.others)
        return self + -other

    def __bool__(self) -> bool:
        return bool(self.memory or self.vcores or (self.others and any(self.others.values())))

    def __hash__(self) -> int:
        return hash((self.memory, self.vcores))

    def __str__(self) -> str:
        others = "".join(f", {name}: {amount}" for name, amount in self.others.items())
        return f"<memory:{self.memory}, vCores:{self.vcores}{others}>"

    def fits_in(self, room: "Resource") -> bool:
        offered = room.amounts()
        return all(amount <= offered.get(name, 0) for name, amount in self.amounts().items())


NOTHING: Final = Resource(0, 0)
