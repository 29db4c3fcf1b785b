"""Plugins travel with their tasks, since executors do not see the driver's disk."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from capledger.events import InputError
from capledger.inputs.files import PathLike
from capledger.plugins import Plugins, plugin_error
from capledger.projections.rule_sets import rule_set


class Shipped:
    def __init__(self, plugins: Sequence[PathLike], rules: str | None) -> None:
        """A slip in a plugin or in the rules shows here, before Spark has started."""
        loaded = Plugins.load(plugins)
        if rules is not None:
            rule_set(rules, loaded.quirks)
        self._sources = [(os.fspath(file), Path(file).read_bytes()) for file in plugins]

    @contextmanager
    def unpacked(self) -> Iterator[list[str]]:
        """What one of them raises is placed in the file that the user gave."""
        with tempfile.TemporaryDirectory() as folder:
            names: dict[str, str] = {}
            for number, (name, source) in enumerate(self._sources):
                (copy := Path(folder, f"{number}.py")).write_bytes(source)
                names[str(copy)] = name
            try:
                yield list(names)
            except InputError:
                raise
            except Exception as error:
                if not (placed := plugin_error(error, list(names))):
                    raise
                raise InputError(placed.cause, names[str(placed.file)], placed.line) from None
