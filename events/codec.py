"""Events as JSON, and the JSON Schema of one line of an event log."""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from capledger.events import Event

FORMAT_VERSION = 1


class Header(msgspec.Struct, frozen=True):
    """The first line of an event log."""

    capledger: Literal["events"]
    version: int


def _concrete_types(family: type[Event]) -> Iterator[type[Event]]:
    members = family.__subclasses__()
    if not members:
        yield family
    for member in members:
        yield from _concrete_types(member)


EVENT_TYPES = tuple(_concrete_types(Event))
if TYPE_CHECKING:
    AnyEvent: TypeAlias = Event
else:
    AnyEvent = reduce(operator.or_, EVENT_TYPES)  # msgspec needs each type named.

decode_event = msgspec.json.Decoder(AnyEvent).decode
encode_event = msgspec.json.Encoder().encode


def event_name(kind: type[Event]) -> str:
    return str(kind.__struct_config__.tag)


def same_but_for_place(one: Event, other: Event) -> bool:
    return one == other or replace(one, file=other.file, line=other.line) == other


def json_schema() -> dict[str, Any]:
    (header, event), definitions = msgspec.json.schema_components([Header, AnyEvent])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"One line of a capledger event log, version {FORMAT_VERSION}",
        "anyOf": [header, event],
        "$defs": definitions,
    }
