"""Takes each balance from the first total printed, and keeps it as the facts grow."""

from collections.abc import Iterator

from capledger import events as ev
from capledger.core import Cluster
from capledger.core.dispatch import after, on
from capledger.events import NOTHING, Resource
from capledger.events.replies import merged
from capledger.projections import gauges
from capledger.projections.figures import look_up
from capledger.projections.gauges import Amount, Gauge, Subject
from capledger.projections.openings.balances import Opening, key
from capledger.projections.reports import Checker, Reports
from capledger.projections.view import View

_REPORTS_IN_A_RACE = 6
_Reading = tuple[Gauge, Subject]


class Keeper(Checker):
    def __init__(self, opening: Opening, correct: View, faulty: View) -> None:
        """`faulty` has every quirk's error, which a printed total may include."""
        self._opening, self._correct, self._faulty = opening, correct, faulty
        self._unsettled: list[tuple[Gauge, Subject, Amount]] = []
        self._before: dict[_Reading, Resource | None] = {}
        self.reports = Reports(self)

    def cluster(self) -> Cluster:
        return self._correct.cluster

    def check(self, gauge: Gauge, subject: Subject, printed: Amount) -> None:
        """Runs before the audit, which passes over a total that has no balance yet."""
        if not gauge.opening:
            return
        opening, name = self._opening, (gauge.opening, subject[0], subject[1])
        balance = opening.balances.get(key(*name))
        is_firm = balance is not None and not (balance.soft or subject[1])
        if is_firm and gauge.read(self._correct, subject[0], "") == printed:
            return
        if (booked := _booked(gauge, self._correct, subject)) is None:
            return
        if subject[1] and gauge.read(self._correct, subject[0], "") in (0, NOTHING):
            opening.take(*name, -booked)  # No user has more than the whole queue.
        if balance := opening.balances.get(key(*name)):
            gaps = [_as_resource(printed) - balance.amount - booked]
            self._faulty.forget_capacities()
            if gaps[0] and (faulty := _booked(gauge, self._faulty, subject)) is not None:
                gaps.append(gaps[0] + booked - faulty)
            if opening.settle(*name, gaps, strict=not (gauge.weigh and opening.state.racing)):
                return
            del opening.balances[key(*name)]
        self._unsettled.append((gauge, subject, _as_resource(printed) - booked))

    @after(ev.Report)
    def take_balances(self, told: ev.Report) -> None:
        while self._unsettled:
            gauge, subject, amount = self._unsettled.pop()
            self._opening.take(gauge.opening, *subject, amount, soft=self._opening.state.racing > 0)
        self._opening.state.racing = max(self._opening.state.racing - 1, 0)

    @on(ev.ContainerCompleted)
    def completed(self, ended: ev.ContainerCompleted) -> None:
        if ended.reason == "released":
            self._opening.state.racing = _REPORTS_IN_A_RACE

    @on(ev.OpeningChanged)
    def changed(self, changed: ev.OpeningChanged) -> None:
        self._opening.change(changed)
        if changed.in_flight:
            self._opening.state.racing = _REPORTS_IN_A_RACE

    @on(ev.RepliesDated)
    def take_from_replies(self, _dated: ev.RepliesDated) -> None:
        given = merged(self._correct.cluster.replies)
        subjects = [*_of_queues(given["queues"]), *_of_nodes(given["nodes"])]
        for gauge, subject in subjects:
            shown = look_up(given, gauge.path(subject))
            booked = _booked(gauge, self._correct, subject)
            is_new = self._opening.amount(gauge.opening, *subject) is None
            if is_new and shown is not None and booked is not None:
                amount = (
                    Resource.shown_as(shown) if isinstance(shown, dict) else _as_resource(shown)
                )
                self._opening.take(gauge.opening, *subject, amount - booked, soft=True)

    @after(ev.NodeAdded)
    def node_starts_empty(self, added: ev.NodeAdded) -> None:
        for gauge, subject in _of_nodes([added.node]):
            self._opening.take(gauge.opening, *subject, NOTHING)

    @on(ev.AppFinished)
    def app_finished(self, finished: ev.AppFinished) -> None:
        self._opening.earlier_apps.discard(finished.app)

    @on(ev.Found)
    def note_books(self, found: ev.Found) -> None:
        self._opening.earlier_apps.update(
            f.app for f in found.facts if isinstance(f, ev.AppSubmitted)
        )
        self._before = {
            (gauge, subject): _booked(gauge, self._correct, subject)
            for gauge, subject in self._touched_by(found)
            if key(gauge.opening, *subject) in self._opening.balances
        }

    @after(ev.Found)
    def keep_totals(self, found: ev.Found) -> None:
        """What the books have gained comes out of the balance."""
        for (gauge, subject), before in self._before.items():
            now, name = _booked(gauge, self._correct, subject), key(gauge.opening, *subject)
            if now is None or before is None:
                del self._opening.balances[name]
            else:
                self._opening.balances[name].amount += before - now

    def _touched_by(self, found: ev.Found) -> Iterator[_Reading]:
        cluster, places = self._correct.cluster, set[tuple[str, str]]()
        yield gauges.CLUSTER_SIZE, gauges.CLUSTER
        for fact in found.facts:
            if isinstance(fact, ev.AppSubmitted):
                places.add((fact.queue, fact.user))
            elif isinstance(fact, ev.AppEvent) and (app := cluster.apps.get(fact.app)):
                places |= {(app.queue, app.user), (getattr(fact, "queue", app.queue), app.user)}
            elif isinstance(fact, ev.NodeRelabelled):
                places |= {(app.queue, app.user) for app, _ in cluster.occupants(fact.node)}
        for leaf, user in places:
            for subject in ((leaf, user), *((queue, "") for queue in ev.lineage(leaf))):
                yield from ((gauge, subject) for gauge in gauges.OF_QUEUES)


def _of_queues(queues: dict[str, dict[str, Amount]]) -> Iterator[_Reading]:
    for path, queue in queues.items():
        for user in ("", *queue.get("users", ())):
            yield from ((gauge, (path, user)) for gauge in gauges.OF_QUEUES)


def _of_nodes(nodes: dict[str, Amount] | list[str]) -> Iterator[_Reading]:
    for node in nodes:
        yield from (
            (gauge, (node, "")) for gauge in (gauges.NODE_ALLOCATED, gauges.NODE_CONTAINERS)
        )


def _booked(gauge: Gauge, view: View, subject: Subject) -> Resource | None:
    if gauge.group == "queues" and subject[0] not in view.cluster.queues.by_path:
        return NOTHING
    amount = gauge.booked(view, *subject)
    return None if amount is None else _as_resource(amount)


def _as_resource(amount: Amount) -> Resource:
    return amount if isinstance(amount, Resource) else Resource(amount, 0)
