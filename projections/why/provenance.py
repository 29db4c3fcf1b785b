"""Since when each container has been held, and the lines that tell of one subject."""

from collections import deque

from capledger import events as ev
from capledger.core.dispatch import after, on
from capledger.events.codec import event_name
from capledger.projections.ledger import Ledger
from capledger.projections.ledger_state import Position
from capledger.projections.why.answer import Trace
from capledger.projections.wording import size_in_words

_MOST_TRACES = 8
_OF_AN_APP = ev.AppSubmitted, ev.AttemptStarted, ev.AttemptAdmitted, ev.AppActivated
_OF_AN_APP_LATER = ev.AttemptFinished, ev.AppMoved, ev.AppFinished, ev.AppRejected


class Provenance:
    def __init__(self, ledger: Ledger, subject: str) -> None:
        self._ledger, self._subject = ledger, subject
        self.since: dict[ev.AppId, dict[ev.ContainerId, Position]] = {}
        self.story = deque[Trace](maxlen=_MOST_TRACES)
        ledger.observe(self)

    @on(ev.RmStarted)
    def restarted(self, started: ev.RmStarted) -> None:
        self.since = {}

    @after(ev.ContainerAllocated, ev.ContainerReserved)
    def placed(self, placed: ev.ContainerEvent) -> None:
        self.since.setdefault(placed.app, {})[placed.container] = self._ledger.position

    @after(ev.ContainerCompleted, ev.ContainerUnreserved)
    def ended(self, ended: ev.ContainerEvent) -> None:
        self.since.get(ended.app, {}).pop(ended.container, None)

    @after(ev.AppFinished)
    def finished(self, finished: ev.AppFinished) -> None:
        self.since.pop(finished.app, None)

    @after(ev.ContainerEvent, ev.ContainerVacated)
    def of_a_container(self, event: ev.ContainerEvent | ev.ContainerVacated) -> None:
        if event.container == self._subject:
            self._trace(event)

    @after(*_OF_AN_APP, *_OF_AN_APP_LATER)
    def of_an_app(self, event: ev.AppEvent | ev.AppRejected) -> None:
        if names_app(self._subject, event.app):
            self._trace(event)

    @after(ev.NodeAdded, ev.NodeRemoved, ev.NodeResized, ev.NodeRelabelled, ev.NodeDraining)
    def of_a_node(self, event: ev.NodeEvent) -> None:
        if self._subject in (event.node, event.node.rpartition(":")[0]):
            self._trace(event)

    @after(ev.BlacklistChanged)
    def of_a_blacklist(self, changed: ev.BlacklistChanged) -> None:
        if self._subject.partition(":")[0] in (*changed.added, *changed.removed):
            self._trace(changed)

    def _trace(self, event: ev.Event) -> None:
        details = [
            f"{lead}{size_in_words(value) if isinstance(value, ev.Resource) else value}"
            for name, lead in (
                ("size", "of "),
                ("node", "on "),
                ("queue", "in "),
                ("reason", ""),
                ("outcome", ""),
            )
            if (value := getattr(event, name, None)) and value != self._subject
        ]
        details += ["held back"] if getattr(event, "held_back", False) else []
        what = event_name(type(event)).replace("_", " ")
        self.story.append(Trace(self._ledger.position, f"{what} {', '.join(details)}".strip()))


def names_app(subject: str, app: ev.AppId) -> bool:
    """By its id, or by its number alone."""
    return subject == app or (
        subject.isdigit() and app.rpartition("_")[2].lstrip("0") == subject.lstrip("0")
    )
