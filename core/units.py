"""The ways in which a capacity is written: `40`, `2w`, `[memory=10Gi,vcores=50%]`."""

import re
from typing import NamedTuple

from capledger.events import Resource
from capledger.events.floats import float32

_MB_PER_UNIT = {"Ki": 2**-10, "Mi": 1, "Gi": 2**10, "Ti": 2**20, "Pi": 2**30}
_MB_PER_UNIT |= {unit: 1000**power / 2**20 for power, unit in enumerate("kMGTP", 1)}
_ENTRY = re.compile(r"(\d{1,18}(?:\.\d*)?)([A-Za-z%]*)")


class Weight(NamedTuple):
    amount: float


class Entry(NamedTuple):
    amount: float = 0
    unit: str = ""  # "" for an absolute amount, "%" or "w".


class Vector(NamedTuple):
    entries: dict[str, Entry] = {}
    uniform: Entry = Entry()  # For the resources that `entries` does not name.

    def entry(self, resource: str) -> Entry:
        return self.entries.get(resource, self.uniform)

    def weight(self) -> float | None:
        """If it is one weight throughout."""
        entries = set(self.entries.values()) or {self.uniform}
        amount, unit = entries.pop()
        return amount if unit == "w" and not entries else None

    def absolute(self) -> Resource | None:
        if not self.entries or any(entry.unit for entry in self.entries.values()):
            return None
        return Resource.of({name: int(entry.amount) for name, entry in self.entries.items()})


def vector(text: str) -> Vector:
    """Raises ValueError with what was expected."""
    text = "".join(text.split())
    if not text.startswith("["):
        amount, unit = _entry(text)
        return Vector({}, Entry(amount, unit or "%"))
    pairs = [pair.partition("=") for pair in text.strip("[]").split(",")]
    return Vector({name.lower().removesuffix("-mb"): _entry(value) for name, _, value in pairs})


def _entry(text: str) -> Entry:
    parts = _ENTRY.fullmatch(text)
    if parts is None or parts[2] not in ("", "%", "w", *_MB_PER_UNIT):
        raise ValueError(f"expected an amount, a percentage or a weight, not {text!r}")
    if parts[2] in ("%", "w") or "." in text:
        return Entry(float32(float(parts[1])), parts[2] if parts[2] in ("%", "w") else "")
    return Entry(int(int(parts[1]) * _MB_PER_UNIT.get(parts[2], 1)))
