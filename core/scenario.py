"""Scenarios: JSON Lines, one command a line."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, Final

import msgspec

from capledger.core import commands
from capledger.core.commands import Command, Sized
from capledger.events import InputError

_KINDS: Final = {
    str(kind.__struct_config__.tag): kind
    for kind in (*Command.__subclasses__(), *Sized.__subclasses__())
    if kind is not Sized
}
_ANY_COMMAND: Any = reduce(operator.or_, _KINDS.values())
Fields = dict[str, Any]
_decode = msgspec.json.Decoder(Fields).decode


def read_scenario(lines: Iterable[str], file: str) -> Iterator[tuple[int, Fields]]:
    """Each command's line and fields. Empty lines, comments and a title are passed over."""
    in_title = True
    for number, line in enumerate(lines, 1):
        if line.lstrip()[:1] in ("", "#", "`") or (in_title and "{" not in line):
            continue
        in_title = False
        try:
            yield number, _decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"not a command: {error}", file, number) from None


def command_from(fields: Fields, resource_types: Sequence[str] = ()) -> Command:
    if resource_types and (others := {n: fields[n] for n in resource_types if n in fields}):
        fields = {key: value for key, value in fields.items() if key not in others}
        fields["others"] = others
    if isinstance(properties := fields.get("properties"), dict):
        fields = fields | {"properties": {key: _text(value) for key, value in properties.items()}}
    if fields.get("do") in commands.ONLY_ON_THE_REAL_RM:
        raise InputError(
            f"only the real RM plays `{fields['do']}`: `record` it, and replay its log"
        )
    # msgspec studies a union anew at each call, so that only words the error for an unknown name.
    kind = _KINDS.get(str(fields.get("do")), _ANY_COMMAND)
    try:
        command: Command = msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"not a command: {error}") from None
    return command


def _text(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, int | float) else value
