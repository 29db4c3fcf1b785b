"""An audit log that the RM keeps apart. Each of its lines joins the container that it tells of."""

from collections.abc import Iterator
from datetime import timedelta

from capledger.events.rm_log import allocations, completions
from capledger.events.rm_log.messages import Message, messages_in
from capledger.events.rm_log.scanner import Scanned
from capledger.events.timestamps import instant

_LATEST = timedelta(seconds=5)  # By which an audit line follows its transition.
_MOST_WAITING = 200_000


class AuditLog:
    def __init__(self, blocks: Iterator[Scanned]) -> None:
        self._messages = (one for block in blocks for one in messages_in(block.cells, 0))
        self._waiting: dict[tuple[object, str], Message] = {}
        self._time: str | None = None
        self._audited: dict[object, object] = {
            allocations.opened: allocations.allocation_audited,
            completions.ended: completions.release_audited,
        }

    def joined_with(self, messages: list[Message]) -> list[Message]:
        joined: list[Message] = []
        due: Message | None = None
        for message in messages:
            read = message.shape.read
            if due and read is allocations.assigned:  # It comes between the two.
                joined += message, due
            else:
                joined += [due, message] if due else [message]
            audited, due = self._audited.get(read), None
            if audited and (told := self._take(audited, message.fields[0], message.time)):
                due = Message(told.number, message.line, message.time, told.fields)
        return [*joined, due] if due else joined

    def _take(self, read: object, container: str, time: str) -> Message | None:
        now = instant(time)
        while (read, container) not in self._waiting:
            reached = instant(self._time)
            if (now and reached and reached > now + _LATEST) or not self._read_on():
                return None
        return self._waiting.pop((read, container))

    def _read_on(self) -> bool:
        if (message := next(self._messages, None)) is None:
            return False
        read, self._time = message.shape.read, message.time
        if read in self._audited.values():
            self._waiting[read, message.fields[1]] = message
            if len(self._waiting) > _MOST_WAITING:
                self._waiting = dict(list(self._waiting.items())[_MOST_WAITING // 2 :])
        return True
