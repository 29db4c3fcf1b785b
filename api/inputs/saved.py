"""Saved figures: the JSON that `replay` prints, or the history that `replay --save` writes."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from capledger.events import InputError
from capledger.inputs.files import File
from capledger.projections.diff import Change, History
from capledger.projections.figures import GROUPS

HISTORY_VERSION = 1
ABOUT = "replay"  # The key under which `replay` says what it has read.
_MAX_CHARACTERS = 2**30


class HistoryHeader(msgspec.Struct):
    capledger: Literal["figures"]
    version: int
    rules: str


def open_saved(file: File) -> tuple[History, str | None]:
    """The figures, and the rules that they were made under."""
    if file.kind == "history":
        header = _decode(file.head.lstrip().partition("\n")[0], HistoryHeader, file, 1)
        if header.version != HISTORY_VERSION:
            raise InputError(f"these figures have version {header.version}; we read 1", file.name)
        return History(_changes(file)), header.rules
    with file.text() as text:
        figures = _decode(text.read(_MAX_CHARACTERS), dict[str, Any], file, None)
    for group in GROUPS:
        _decode(msgspec.json.encode(figures.get(group, {})), dict[str, dict[str, Any]], file, None)
    about = figures.pop(ABOUT, None)
    rules = about.get("rules") if isinstance(about, dict) else None
    return History(iter(()), figures), rules if isinstance(rules, str) else None


def _changes(file: File) -> Iterator[Change]:
    with file.text() as text:
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        next(lines)
        for number, line in lines:
            yield _decode(line, Change, file, number)


def _decode(text: str | bytes, kind: Any, file: File, line: int | None) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"not saved figures: {error}", file.name, line) from None
