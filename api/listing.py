"""rules: the releases and their quirks."""

from collections.abc import Sequence

from msgspec import Struct

from capledger.events import InputError
from capledger.plugins import Plugin, Plugins
from capledger.projections.quirk import Quirk
from capledger.projections.rule_sets import quirk_named, releases_with, rule_set, tried_releases


class QuirkFacts(Struct):
    name: str
    kind: str
    releases: list[str]
    summary: str
    effect: str
    remedy: str


class Rules(Struct):
    releases: list[str]  # Those that have been tried on the real RM.
    quirks: list[QuirkFacts]
    remarks: list[str]


def rules(name: str | None = None, *, plugins: Sequence[Plugin] = ()) -> Rules:
    """Every quirk; or the one of this name; or those of a rule set, such as `3.4.1`."""
    known = Plugins.load(plugins).quirks
    chosen, remark = known, None
    if name is not None:
        try:
            chosen = (quirk_named(name.strip(), known),)
        except InputError:
            if not name.strip().lower().startswith(("correct", *"0123456789")):
                raise
            _, chosen, remark, _ = rule_set(name, known)
    return Rules(tried_releases(), [*map(_facts, chosen)], [remark] if remark else [])


def _facts(quirk: Quirk) -> QuirkFacts:
    releases = releases_with(quirk)
    return QuirkFacts(quirk.name, quirk.kind, releases, quirk.summary, quirk.effect, quirk.remedy)
