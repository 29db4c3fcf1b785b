"""Every quirk that we know. `releases.toml` says which release has which."""

from types import ModuleType

from capledger.projections.quirk import Quirk
from capledger.projections.quirks import (
    auto_created,
    blacklists,
    capacities,
    decisions,
    entitlements,
    labels,
    moves,
    refusals,
    relabelling,
    reserved,
    resizing,
    stale,
    templates,
    totals,
    users,
    validation,
    vectors,
    waiting,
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
    entitlements,
    reserved,
    stale,
    relabelling,
    refusals,
    totals,
    labels,
    decisions,
    templates,
    validation,
    resizing,
    vectors,
    waiting,
)
QUIRKS = tuple(quirk for module in _MODULES for quirk in quirks_in(module))
