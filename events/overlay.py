"""The point from which the configuration that the user gives holds."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from capledger.events import Event, QueuesConfigured, RmStarted
from capledger.events.configuration import with_configuration


class Overlay:
    """Lays the configuration over the last that the input has; if it has none, over each start."""

    def __init__(self, properties: dict[str, str], configurations: int, *, what_if: bool) -> None:
        """A what-if was never in force, so the log does not overrule it."""
        self._properties, self._what_if = properties, what_if
        self._configurations, self._seen = configurations, 0

    def in_place_of(self, event: Event) -> list[Event]:
        if not self._properties:
            return [event]
        if type(event) is QueuesConfigured:
            self._seen += 1
            if self._seen == self._configurations:
                given = replace(event, partial=False) if self._what_if else event
                return list(with_configuration(given, self._properties))
        if type(event) is RmStarted and event.scheduler == "capacity" and not self._configurations:
            blank = QueuesConfigured({}, line=event.line, time=event.time)
            return [event, *with_configuration(blank, self._properties)]
        return [event]

    def over(self, events: Iterator[Event]) -> Iterator[Event]:
        return chain(self._until_laid(events), events) if self._properties else events

    def _until_laid(self, events: Iterator[Event]) -> Iterator[Event]:
        for event in events:
            yield from self.in_place_of(event)
            if self._seen == self._configurations > 0:
                break
