"""Marks methods as handlers of events, and finds them again."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

from capledger.events import Event

Handler: TypeAlias = Callable[[Any], object]
_Method = TypeVar("_Method", bound=Callable[..., object])


def on(*kinds: type[Event]) -> Callable[[_Method], _Method]:
    """The method sees the facts as they are before the event."""
    return _marker("on", kinds)


def after(*kinds: type[Event]) -> Callable[[_Method], _Method]:
    """The method sees the facts and the books as they are after the event."""
    return _marker("after", kinds)


def _marker(moment: str, kinds: tuple[type[Event], ...]) -> Callable[[_Method], _Method]:
    def mark(method: _Method) -> _Method:
        setattr(method, f"handles_{moment}", kinds)
        return method

    return mark


def handlers(owner: object, moment: str) -> Iterator[tuple[tuple[type[Event], ...], Handler]]:
    for name in dir(type(owner)):
        if kinds := getattr(getattr(type(owner), name, None), f"handles_{moment}", None):
            yield kinds, getattr(owner, name)
