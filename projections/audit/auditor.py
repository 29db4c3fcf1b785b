"""Watches a ledger, and compares each figure that the RM reported with the books."""

from functools import cache, partial

from capledger import events as ev
from capledger.core import Cluster
from capledger.core.dispatch import after, on
from capledger.events.floats import float32, shortest
from capledger.projections.audit.agreements import Agreements
from capledger.projections.audit.diagnosis import Diagnosis
from capledger.projections.audit.entry import Audit, Entry
from capledger.projections.audit.parallel_limits import RUNNABLE_APPS, count_implied
from capledger.projections.audit.races import Races
from capledger.projections.audit.recount import disagreements
from capledger.projections.audit.sightings import Sightings
from capledger.projections.audit.stalls import BlacklistedReservations
from capledger.projections.audit.symptoms import figure_in
from capledger.projections.audit.unexplained import Unexplained
from capledger.projections.changes import touched_sections
from capledger.projections.figures import Path, sections
from capledger.projections.gauges import CLUSTER, Amount, Gauge, Subject
from capledger.projections.ledger import Ledger
from capledger.projections.quirk import Quirk
from capledger.projections.reports import Checker, Reports
from capledger.projections.rule_sets import RuleSet, own_rule_set
from capledger.projections.view import View


class Auditor(Checker):
    def __init__(self, ledger: Ledger, rules: RuleSet | None, *, displays: bool = True) -> None:
        """Without `rules`, each run is held to those of the release that it names.

        Without `displays`, it saves the search for where a display quirk would first show.
        """
        self._ledger, self._rules = ledger, rules
        self._entries: list[Entry] = []
        self._sightings: Sightings | None = None
        self._checked = self._unchecked = 0
        self._books_doubted = False
        self._gauge_of = cache(self._any_figure)
        self._agreed = Agreements()
        self._diagnosis = Diagnosis(ledger, (), self._entries)
        self._races = Races(ledger)
        self._unexplained = Unexplained(ledger, self._entries)
        self._stalls = BlacklistedReservations(ledger, self._entries)
        for part in (
            self,
            self._races,
            Reports(self),
            self._unexplained,
            self._stalls,
        ):
            ledger.observe(part)
        passed_over = ("definition",) if displays else ("definition", "display")
        for quirk in ledger.quirks:
            if quirk.begins_with and quirk.kind not in passed_over:
                ledger.call_after(quirk.begins_with, partial(self._try, quirk))
        ledger.on_error = lambda quirk, story: self._diagnosis.error_posted(quirk, story)

    def conclude(self) -> Audit:
        self.run_ends(None)
        return self.so_far()

    @property
    def shown(self) -> View:
        """The books as the RM is believed to have them."""
        self._diagnosis.shown.forget_capacities()
        return self._diagnosis.shown

    def so_far(self) -> Audit:
        entries = one_note_per_quirk(sorted(self._entries, key=lambda entry: entry.event))
        return Audit(
            findings=[entry for entry in entries if entry.is_finding],
            notes=[entry for entry in entries if not entry.is_finding],
            checked=self._checked,
            unchecked=self._unchecked,
            runs=self._ledger.run,
            releases=self._ledger.coverage.releases,
            first_time=self._ledger.coverage.first_time,
            last_time=self._ledger.position.time,
            lines_not_understood=self._ledger.coverage.lines_not_understood,
            remarks=list(dict.fromkeys(self._ledger.remarks)),
        )

    @on(ev.RmStarted)
    def run_ends(self, _next: ev.RmStarted | None) -> None:
        self._judge_replies()
        self._stalls.run_ends()
        self._recount()

    @after(ev.RmStarted)
    def run_begins(self, started: ev.RmStarted) -> None:
        rules = self._rules or own_rule_set(started.release, self._ledger.quirks)
        self._ledger.remarks += filter(None, [rules and rules.remark])
        self._diagnosis = Diagnosis(self._ledger, rules.quirks if rules else (), self._entries)
        self._agreed = Agreements()

    @after(ev.RepliesReceived)
    def replies_received(self, received: ev.RepliesReceived) -> None:
        self._judge_replies()
        self._sightings = Sightings(self._ledger, self._diagnosis, received.replies)

    def _judge_replies(self) -> None:
        if sightings := self._sightings:
            self._sightings = None
            verdict = sightings.judge()
            self._entries += verdict.entries
            self._checked += verdict.checked
            self._unchecked += verdict.unchecked

    @on(ev.FigureReported)
    def figure_reported(self, told: ev.FigureReported) -> None:
        value = told.value if isinstance(told.value, int) else shortest(float32(told.value))
        self.check(self._gauge_of(told.figure), CLUSTER, value)

    def _any_figure(self, path: Path) -> Gauge:
        def read(view: View, _owner: str, _user: str) -> Amount | None:
            view.forget_capacities()
            figure = figure_in(view, self._ledger, path)
            return figure if isinstance(figure, int | float) else None

        return Gauge("cluster", path, read)

    @on(ev.ParallelLimitReported)
    def limit_reached(self, told: ev.ParallelLimitReported) -> None:
        if self._ledger.books.opening:
            self._unchecked += 1
            return
        count = count_implied(told, self._ledger.correct, self._ledger.view(self._ledger.quirks))
        if count is None:
            self._checked += 1
        else:
            self.check(RUNNABLE_APPS, (told.queue, ""), count)

    def cluster(self) -> Cluster:
        return self._ledger.books.cluster

    def check(self, gauge: Gauge, subject: Subject, printed: Amount) -> None:
        ledger = self._ledger
        correct = gauge.read(ledger.correct, subject[0], subject[1])
        if correct is None:
            self._unchecked += 1
            return
        self._checked += 1
        if printed != correct:
            self._account_for(gauge, subject, correct, printed)
            return
        if self._unexplained.standing:
            if self._raced(gauge, subject, printed - correct):
                return  # Two errors cancel out.
            self._unexplained.agrees(gauge, subject)
        if gauge.group != "apps":  # An app is reported too rarely, and there are too many.
            self._agreed.note(gauge, subject, ledger.applied, ledger.line)
        if subject[0] in self._diagnosis.suspects:
            self._diagnosis.printed_rightly(gauge, subject, correct)

    def _account_for(self, gauge: Gauge, of: Subject, correct: Amount, printed: Amount) -> None:
        self._diagnosis.shown.forget_capacities()
        shown = gauge.read(self._diagnosis.shown, *of)
        if shown is None:  # The release has put it wrong, by an amount that we do not know.
            self._checked, self._unchecked = self._checked - 1, self._unchecked + 1
            return
        if shown != printed and self._unexplained.known(gauge, of, printed - shown):
            return
        if self._diagnosis.explain(gauge, of, correct, printed):
            self._unexplained.agrees(gauge, of)
            self._agreed.note(gauge, of, self._ledger.applied, self._ledger.line)
            return
        if self._races.explain(gauge, of, printed - shown, self._agreed.last_event(gauge, of)):
            self._unexplained.agrees(gauge, of)
        elif not self._raced(gauge, of, printed - shown):
            line = self._agreed.last_line(gauge, of, self._ledger.line)
            if self._unexplained.add(gauge, of, shown, printed, line):
                self._recount()

    def _raced(self, gauge: Gauge, subject: Subject, gap: Amount) -> bool:
        if standing := self._unexplained.standing_gap(gauge, subject):
            gap -= standing
        event = self._agreed.last_event(gauge, subject)
        return bool(gap) and self._races.explain(gauge, subject, gap, event)

    def _try(self, quirk: Quirk, event: ev.Event) -> None:
        ledger, diagnosis = self._ledger, self._diagnosis
        if ledger.books.opening or not (quirk.condition and diagnosis.is_watching(quirk)):
            return
        if quirk.condition(ledger.correct, ev.ROOT):
            touched = touched_sections(event, ledger.books.cluster) or sections(ledger.correct)
            shown = [section for section in touched if section[:1] in ((), ("queues",))]
            diagnosis.look_for(quirk, shown, None)

    def _recount(self) -> None:
        wrong = [] if self._books_doubted else disagreements(self._ledger.books)
        for (figure, owner, partition, user), unit, counted, booked in wrong[:1]:
            self._books_doubted = True
            entry = Entry.at(self._ledger.position, None, "observed")
            name = " ".join(filter(None, [user, figure, unit, partition and f"on {partition}"]))
            entry.figure, entry.expected, entry.actual = name, counted, booked
            entry.queue = owner if owner.startswith(ev.ROOT) else None
            entry.count = len(wrong)
            entry.message = f"{owner}: capledger's own books give {name} as {booked}, not {counted}"
            entry.remedy = "distrust this audit: a plugin, or capledger itself, posts wrongly"
            self._entries.append(entry)


def one_note_per_quirk(entries: list[Entry]) -> list[Entry]:
    """A display quirk that shows in every run is one cause. What was observed comes first."""
    kept: dict[str | None, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.evidence != "observed"):
        if entry.kind == "display":
            kept.setdefault(entry.quirk, entry)
    return [entry for entry in entries if entry.kind != "display" or kept[entry.quirk] is entry]
