"""Marks methods as handlers of events, and finds them again."""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from inspect import unwrap
from typing import Any, Final, TypeAlias, TypeVar, cast

from capledger.events import Event

Handler: TypeAlias = Callable[[Any], object]
Steps: TypeAlias = list[tuple[tuple[type[Event], ...], Handler]]
_Method = TypeVar("_Method", bound=Callable[..., object])

# A compiled method takes no attribute, so the marks are kept here.
_MARKS: Final[dict[tuple[object, str], tuple[type[Event], ...]]] = {}


def on(*kinds: type[Event]) -> Callable[[_Method], _Method]:
    """The method sees the facts as they are before the event."""
    return _marker("on", kinds)


def after(*kinds: type[Event]) -> Callable[[_Method], _Method]:
    """The method sees the facts and the books as they are after the event."""
    return _marker("after", kinds)


def _marker(moment: str, kinds: tuple[type[Event], ...]) -> Callable[[_Method], _Method]:
    def mark(method: _Method) -> _Method:
        _MARKS[method, moment] = kinds
        return method

    return mark


def handlers(owner: object, moment: str) -> Iterator[tuple[tuple[type[Event], ...], Handler]]:
    marked = _marked(cast("Hashable", type(owner)), moment)
    return ((kinds, getattr(owner, name)) for kinds, name in marked)


@lru_cache(maxsize=256)
def _marked(owner: type, moment: str) -> list[tuple[tuple[type[Event], ...], str]]:
    members = [(name, getattr(owner, name, None)) for name in dir(owner)]
    marks = [(_mark_of(member, moment), name) for name, member in members if callable(member)]
    return [(kinds, name) for kinds, name in marks if kinds]


def _mark_of(method: Callable[..., object], moment: str) -> tuple[type[Event], ...]:
    """It may lie under other decorators."""
    marked = unwrap(method, stop=lambda wrapper: (wrapper, moment) in _MARKS)
    return _MARKS.get((marked, moment), ())


class Routes(dict[type[Event], list[Handler]]):
    """The handlers of each type of event, in the order of the steps."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    def __missing__(self, kind: type[Event]) -> list[Handler]:
        self[kind] = [handle for kinds, handle in self._steps if issubclass(kind, kinds)]
        return self[kind]
