"""Users' own projections and quirks, from files and from the `capledger.plugins` entry point."""

import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from inspect import isabstract, isclass
from types import ModuleType
from typing import TypeAlias

from capledger.events import InputError
from capledger.inputs.files import PathLike
from capledger.projections.ledger import Ledger
from capledger.projections.projection import Projection
from capledger.projections.quirk import Quirk
from capledger.projections.quirks import QUIRKS, quirks_in
from capledger.projections.rule_sets import RuleSet, rule_set

Plugin: TypeAlias = PathLike | ModuleType | type[Projection] | Quirk


@dataclass(frozen=True)
class Plugins:
    quirks: tuple[Quirk, ...] = QUIRKS  # Ours first.
    projections: tuple[type[Projection], ...] = ()

    @classmethod
    def load(cls, given: Sequence[Plugin]) -> "Plugins":
        installed = [entry.load() for entry in entry_points(group="capledger.plugins")]
        found = list(dict.fromkeys(part for one in (*installed, *given) for part in _parts(one)))
        quirks = (*QUIRKS, *(part for part in found if isinstance(part, Quirk)))
        names = [quirk.name.lower() for quirk in quirks]
        if taken := [quirk.name for quirk in quirks if names.count(quirk.name.lower()) > 1]:
            raise InputError(f"there is a quirk named {taken[0]} already")
        return cls(quirks, tuple(part for part in found if not isinstance(part, Quirk)))

    def chosen(self, rules: str | None) -> RuleSet | None:
        """None leaves each run to the rules of the release that it names."""
        return None if rules is None else rule_set(rules, self.quirks)

    def ledger(self, quirks: Sequence[Quirk] | None = None) -> Ledger:
        """It keeps the errors of these quirks, or of all."""
        return Ledger(self.quirks if quirks is None else quirks, self.projections)


def _parts(plugin: Plugin) -> Iterator[type[Projection] | Quirk]:
    if isinstance(plugin, Quirk | type):
        yield plugin
        return
    module = plugin if isinstance(plugin, ModuleType) else _run(os.fspath(plugin))
    parts: list[type[Projection] | Quirk] = [q for q in quirks_in(module) if q not in QUIRKS]
    for value in vars(module).values():
        is_projection = isclass(value) and issubclass(value, Projection) and not isabstract(value)
        if is_projection and not value.__module__.startswith("capledger."):
            parts.append(value)
    if not parts:
        raise InputError("this plugin defines no Projection and no Quirk", module.__file__)
    yield from parts


def _run(file: str) -> ModuleType:
    module = ModuleType(f"capledger_plugin_{len(sys.modules)}")
    module.__file__, sys.modules[module.__name__] = file, module
    loader = SourceFileLoader(module.__name__, file)
    try:
        exec(loader.source_to_code(loader.get_data(file), file), vars(module))
    except Exception as error:
        raise plugin_error(error, [file]) or InputError(str(error), file) from error
    return module


def plugin_error(error: Exception, files: Sequence[str]) -> InputError | None:
    """Places an exception at the last line of a plugin that it passed through."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in files]
    if not frames:
        return None
    return InputError(f"{type(error).__name__}: {error}", frames[-1].filename, frames[-1].lineno)
