"""Where each figure last agreed with the books."""

from capledger.projections.gauges import Gauge, Subject


class Agreement:
    def __init__(self) -> None:
        self.event = self.line = 0


class Agreements:
    def __init__(self) -> None:
        self._by_gauge: dict[Gauge, dict[str, Agreement]] = {}

    def note(self, gauge: Gauge, subject: Subject, event: int, line: int) -> None:
        if (agreement := self.last(gauge, subject)) is None:
            agreement = self._by_gauge.setdefault(gauge, {})[_name(subject)] = Agreement()
        agreement.event, agreement.line = event, line

    def last(self, gauge: Gauge, subject: Subject) -> Agreement | None:
        by_name = self._by_gauge.get(gauge)
        return None if by_name is None else by_name.get(_name(subject))

    def last_event(self, gauge: Gauge, subject: Subject) -> int:
        agreement = self.last(gauge, subject)
        return agreement.event if agreement else 0

    def last_line(self, gauge: Gauge, subject: Subject, now: int) -> int | None:
        """For a figure that has never been printed before: the last earlier line with any total."""
        if agreement := self.last(gauge, subject):
            return agreement.line
        every = [one for by_name in self._by_gauge.values() for one in by_name.values()]
        earlier = [(one.event, one.line) for one in every if one.line < now]
        return max(earlier)[1] if earlier else None


def _name(subject: Subject) -> str:
    owner, user = subject
    return f"{owner} {user}" if user else owner
