"""A rule set: `correct` or a release, with any quirks added or taken away."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from capledger.events import InputError
from capledger.projections.quirk import Quirk

CORRECT = "correct"


class RuleSet(NamedTuple):
    name: str
    quirks: tuple[Quirk, ...] = ()
    remark: str | None = None
    release: str | None = None


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("releases.toml").read_text(encoding="utf-8"))


def tried_releases() -> list[str]:
    return list(_table()["tried"])


def releases_with(quirk: Quirk) -> list[str]:
    return list(_table()["quirks"].get(quirk.name, ()))


def quirk_named(name: str, known: Sequence[Quirk]) -> Quirk:
    for quirk in known:
        if quirk.name.lower() == name.lower():
            return quirk
    raise InputError(f"there is no quirk {name!r}; `capledger rules` lists them")


def rule_set(text: str, known: Sequence[Quirk]) -> RuleSet:
    """From text such as `3.1.1,-YARN-9838`."""
    base, *changes = (part.strip() for part in text.split(","))
    tried = None if base.lower() == CORRECT else nearest_tried(base)
    if tried is None and base.lower() != CORRECT:
        raise InputError(f"rules start with `correct` or a release such as 3.4.1, not {base!r}")
    chosen = {quirk for quirk in known if tried in releases_with(quirk)}
    for change in filter(None, changes):
        if change[0] not in "+-":
            raise InputError(f"write +{change} to add that quirk, or -{change} to take it away")
        (chosen.add if change[0] == "+" else chosen.discard)(quirk_named(change[1:], known))
    remark = f"Release {base} has not been tried; the rules are those of {tried}, the nearest."
    quirks = tuple(quirk for quirk in known if quirk in chosen)
    return RuleSet(text, quirks, None if tried in (None, base) else remark, base if tried else None)


def own_rule_set(release: str | None, known: Sequence[Quirk]) -> RuleSet | None:
    """The rules of the release that an input names, if it names one."""
    if release is None or "," in release or nearest_tried(release) is None:
        return None
    return rule_set(release, known)


def nearest_tried(release: str) -> str | None:
    """Of two that are equally near, the later."""
    if (wanted := _numbers(release)) is None:
        return None

    def distance(tried: str) -> list[int]:
        gaps = [theirs - ours for theirs, ours in zip(_numbers(tried) or (), wanted, strict=True)]
        if gaps[0]:
            return [abs(gaps[0]), gaps[0] * (gaps[1] * 100 + gaps[2])]
        return [0, abs(gaps[1]), -gaps[1], gaps[1] * gaps[2] if gaps[1] else abs(gaps[2])]

    return min(reversed(tried_releases()), key=distance)


def _numbers(release: str) -> tuple[int, ...] | None:
    match = re.match(r"(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?", release)
    return tuple(int(number or 0) for number in match.groups()) if match else None


def features_of(release: str | None) -> frozenset[str]:
    """What random scenarios may use. Without a release, all that the newest has."""
    tried = (release and nearest_tried(release)) or tried_releases()[-1]
    later = tried_releases().index(tried) + 1
    return frozenset(
        name for name, since in _table()["since"].items() if since in tried_releases()[:later]
    )
