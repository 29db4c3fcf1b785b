"""The configuration that the user gives, and the point from which it holds."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from capledger.core.settings import Settings
from capledger.events import Event, InputError, QueuesConfigured, RmStarted
from capledger.events.configuration import MAX_BYTES, read_configuration, with_configuration
from capledger.inputs.files import File


def unchecked(file: File) -> dict[str, str]:
    with file.binary() as stream:
        return read_configuration(stream.read(MAX_BYTES + 1), file.name)


def merged(files: Sequence[File]) -> dict[str, str]:
    properties: dict[str, str] = {}
    for file in files:
        own = unchecked(file)
        try:
            list(Settings.of(QueuesConfigured(own)).tree())
        except InputError as error:
            raise InputError(error.cause, file.name) from None
        properties |= own
    return properties


class Overlay:
    """Lays the configuration over the last that the input has; if it has none, over each start."""

    def __init__(self, properties: dict[str, str], configurations: int, *, what_if: bool) -> None:
        """A what-if was never in force, so the log does not overrule it."""
        self._properties, self._what_if = properties, what_if
        self._configurations, self._seen = configurations, 0

    def __call__(self, event: Event) -> Iterable[Event]:
        if not self._properties:
            return (event,)
        if type(event) is QueuesConfigured:
            self._seen += 1
            if self._seen == self._configurations:
                given = replace(event, partial=False) if self._what_if else event
                return with_configuration(given, self._properties)
        if type(event) is RmStarted and event.scheduler == "capacity" and not self._configurations:
            return event, QueuesConfigured(self._properties, line=event.line, time=event.time)
        return (event,)

    def over(self, events: Iterator[Event]) -> Iterator[Event]:
        if not self._properties:
            return events
        return (laid for event in events for laid in self(event))
