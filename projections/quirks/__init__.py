"""Every quirk that we know. `releases.toml` says which release has which."""

from types import ModuleType

from capledger.projections.quirk import Quirk
from capledger.projections.quirks import (
    auto_created,
    blacklists,
    capacities,
    labels,
    moves,
    refusals,
    relabelling,
    reserved,
    stale,
    totals,
    users,
)


def quirks_in(module: ModuleType) -> list[Quirk]:
    return [value for value in vars(module).values() if isinstance(value, Quirk)]


# Adjustments to one rule apply in this order.
_MODULES = (
    moves,
    users,
    blacklists,
    capacities,
    auto_created,
    reserved,
    stale,
    relabelling,
    refusals,
    totals,
    labels,
)
QUIRKS = tuple(quirk for module in _MODULES for quirk in quirks_in(module))
