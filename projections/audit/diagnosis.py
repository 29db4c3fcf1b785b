"""Diagnosis by replay, for one run of the RM.

Every quirk keeps its error as the events go by. An error is predicted if the release is known to
have the quirk, and observed once it reproduces a figure that the RM reported.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from capledger import events as ev
from capledger.projections.accounts import Account, Tally
from capledger.projections.audit.entry import Entry
from capledger.projections.audit.symptoms import Symptom, symptoms
from capledger.projections.error_book import ErrorBook
from capledger.projections.figures import Path, Section
from capledger.projections.gauges import Amount, Gauge, Subject, one_figure
from capledger.projections.ledger import Ledger
from capledger.projections.quirk import Quirk
from capledger.projections.view import View
from capledger.projections.wording import error_in_words, seen_in_words

_PATIENCE = 32  # After so many fruitless looks for a symptom, we look ever more rarely.
_MOST_SECTIONS = 640  # Or sooner, where each look takes in many queues.


@dataclass(eq=False)
class Incident:
    quirk: Quirk
    entry: Entry
    alone: View | None = None  # The books with only this incident's error; None if it posts none.
    listed: bool = False


class Explanation(NamedTuple):
    incidents: list[Incident]
    unexpected: Quirk | None  # A drift that the release is not known to have.


class Diagnosis:
    def __init__(self, ledger: Ledger, believed: Sequence[Quirk], entries: list[Entry]) -> None:
        self._ledger, self._entries = ledger, entries
        self._believe(believed)
        self._incidents: dict[Quirk, list[Incident]] = {quirk: [] for quirk in ledger.quirks}
        self._balances: dict[Quirk, dict[Account, Tally]] = {}
        self._looks: Counter[Quirk] = Counter()
        self._culprits: dict[tuple[Gauge, Subject, Quirk], list[Incident]] = {}
        self._vetted: set[tuple[Gauge, Subject]] = set()
        self._refuted: set[Quirk] = set()
        self.suspects: dict[str, set[Quirk]] = {}  # By each queue that they would have put wrong.

    def _believe(self, quirks: Sequence[Quirk]) -> None:
        self.believed = [quirk for quirk in self._ledger.quirks if quirk in quirks]
        self.shown = self._ledger.view(self.believed)

    def error_posted(self, quirk: Quirk, story: str) -> None:
        if quirk.kind in ("drift", "stall"):
            self._drift_begins(quirk, story)
        elif quirk.kind == "display" and not self._incidents[quirk]:
            owners = {account[1] for account in self._ledger.errors[quirk.name]}
            self.look_for(quirk, self._sections(owners), story)

    def is_watching(self, quirk: Quirk) -> bool:
        return not self._incidents[quirk]

    def look_for(self, quirk: Quirk, sections: Sequence[Section], story: str | None) -> None:
        """Notes the first moment at which a quirk that adjusts a rule changes a figure."""
        if self._ledger.books.opening:
            return  # Whether its condition holds depends on what we have not seen.
        looks = self._looks[quirk] = self._looks[quirk] + 1
        if (looks > _PATIENCE or looks * len(sections) > _MOST_SECTIONS) and looks & (looks - 1):
            return
        others = [other for other in self.believed if other is not quirk]
        without, with_it = self._view(others), self._view([*others, quirk])
        found = symptoms(self._ledger, quirk, without, with_it, sections)
        if found and (None not in found[0] or quirk.figure in found[0].path):
            self._record(Incident(quirk, self._entry(quirk, story or quirk.summary, found)), True)

    def _drift_begins(self, quirk: Quirk, story: str) -> None:
        ledger, now = self._ledger, self._ledger.errors[quirk.name].balances()
        posted = ErrorBook((account, tally.sums()) for account, tally in now.items())
        for account, tally in self._balances.get(quirk, {}).items():
            if (
                account in now or not quirk.adjustments
            ):  # Some that adjust a rule clear their books.
                posted[account].absorb(tally, -1)
        self._balances[quirk] = now
        owners = {account[1] for account, tally in posted.items() if tally}
        alone, correct = View(ledger.books, [quirk], {quirk.name: posted}), ledger.view()
        found = symptoms(ledger, quirk, correct, alone, self._sections(owners))
        incident = Incident(quirk, self._entry(quirk, story, found), alone)
        queues = owners & ledger.books.cluster.queues.by_path.keys()
        harms = quirk.condition is None or any(quirk.condition(alone, queue) for queue in queues)
        self._record(incident, bool(found) and harms)
        for owner in owners:
            self.suspects.setdefault(owner, set()).add(quirk)

    def _entry(self, quirk: Quirk, story: str, found: list[Symptom]) -> Entry:
        entry = Entry.at(self._ledger.position, quirk, "predicted")
        entry.cause = story
        if found:
            entry.concerns(*found[0])
            entry.message += _counterpart(found)
            if self._ledger.books.opening:  # Only the error is known.
                entry.expected = entry.actual = None
        return entry

    def _record(self, incident: Incident, predictable: bool) -> None:
        self._incidents[incident.quirk].append(incident)
        self._culprits.clear()
        self._vetted.clear()
        if predictable and incident.quirk in self.believed:
            self._list(incident)

    def _list(self, incident: Incident) -> None:
        if not incident.listed:
            incident.listed = True
            self._entries.append(incident.entry)

    def explain(self, gauge: Gauge, subject: Subject, correct: Amount, printed: Amount) -> bool:
        explanation = self.explanation(gauge, subject, printed)
        if explanation is not None:
            self.accept(explanation, *one_figure(gauge.path(subject), correct, printed))
        return explanation is not None

    def explanation(
        self, gauge: Gauge, subject: Subject, printed: Amount, others: Sequence[list[Quirk]] = ()
    ) -> Explanation | None:
        """Tries the release's quirks together, then with one more, each alone, and the `others`."""
        quirks, added = self.believed, None
        if gauge.read(self.shown, *subject) != printed:
            every = [quirk for quirk in self._ledger.quirks if self._could_matter(quirk, gauge)]
            trials = [[*self.believed, quirk] for quirk in every if quirk not in self.believed]
            trials += [*([quirk] for quirk in every), *others]
            fitting = (t for t in trials if gauge.read(self._view(t), *subject) == printed)
            if not (quirks := next(fitting, [])):
                return None
            added = quirks[-1] if quirks[-1].kind == "drift" and quirks not in others else None
        incidents = [
            incident
            for quirk in quirks
            if quirk.kind != "definition" and self._could_matter(quirk, gauge)
            for incident in self._behind(quirk, quirks, gauge, subject, printed)
        ]
        return Explanation(incidents, added)

    def accept(
        self, why: Explanation, path: Path, expected: object, actual: object, where: str = ""
    ) -> None:
        if why.unexpected:
            self._believe([*self.believed, why.unexpected])
        for incident in why.incidents:
            self._observe(incident, path, expected, actual, where or str(self._ledger.position))

    def _could_matter(self, quirk: Quirk, gauge: Gauge) -> bool:
        if quirk in self._refuted:
            return False
        if self._ledger.errors.get(quirk.name):
            return True
        if not quirk.adjustments or gauge.group != "cluster":
            return False
        if quirk.condition is None or self._ledger.books.opening:
            return quirk.condition is not None or not quirk.posters
        queue = gauge.keys[1] if gauge.keys[:1] == ("queues",) else ev.ROOT
        views = self.shown, self._ledger.correct
        is_there = queue in self.shown.cluster.queues.by_path
        return is_there and any(quirk.condition(view, queue) for view in views)

    def _behind(
        self, quirk: Quirk, among: list[Quirk], gauge: Gauge, subject: Subject, printed: Amount
    ) -> list[Incident]:
        """The incidents of a quirk without which the figure would not be as printed."""
        others = self._view([other for other in among if other is not quirk])
        if gauge.read(others, *subject) == printed:
            return []
        if not self._incidents[quirk]:
            self._record(Incident(quirk, self._entry(quirk, quirk.summary, [])), False)
        key, incidents = (gauge, subject, quirk), self._incidents[quirk]
        if key not in self._culprits:
            correct = gauge.read(self._ledger.correct, *subject)
            touching = [
                i for i in incidents if i.alone and gauge.read(i.alone, *subject) != correct
            ]
            self._culprits[key] = touching or incidents[-1:]
        return self._culprits[key]

    def _observe(
        self, incident: Incident, path: Path, expected: object, actual: object, where: str
    ) -> None:
        entry = incident.entry
        if entry.evidence == "observed":
            entry.count += 1
            return
        entry.evidence = "observed"
        entry.concerns(path, expected, actual)
        entry.seen = seen_in_words(where, path, expected, actual)
        self._list(incident)

    def printed_rightly(self, gauge: Gauge, subject: Subject, correct: Amount) -> None:
        """A right figure where a quirk would give a wrong one shows that this build lacks it."""
        if (gauge, subject) in self._vetted:
            return
        self._vetted.add((gauge, subject))
        for quirk in self.contradicted(gauge, subject, subject[0], correct):
            self.refute(quirk, str(self._ledger.position))

    def contradicted(self, gauge: Gauge, of: Subject, owner: str, correct: Amount) -> list[Quirk]:
        """An opening balance may have any error in it, so it contradicts none."""
        suspects = set() if self._ledger.books.opening else self.suspects.get(owner, set())
        return [
            quirk
            for quirk in sorted(suspects - self._refuted, key=lambda quirk: quirk.name)
            if gauge.read(self._view([quirk]), *of) not in (correct, None)
        ]

    def refute(self, quirk: Quirk, where: str) -> None:
        if any(incident.entry.evidence == "observed" for incident in self._incidents[quirk]):
            return
        self._refuted.add(quirk)
        if quirk not in self.believed:
            return
        withdrawn = {id(incident.entry) for incident in self._incidents[quirk]}
        self._entries[:] = [entry for entry in self._entries if id(entry) not in withdrawn]
        self._believe([other for other in self.believed if other is not quirk])
        self._ledger.remarks.append(
            f"{where} has a figure that {quirk.name} would have put wrong,"
            " so this build does not have that quirk."
        )

    def _view(self, quirks: Sequence[Quirk]) -> View:
        return self._ledger.view([quirk for quirk in self._ledger.quirks if quirk in quirks])

    def _sections(self, owners: set[ev.QueuePath]) -> list[Section]:
        return [(), *(("queues", owner) for owner in sorted(owners))]


def _counterpart(found: list[Symptom]) -> str:
    """What one queue has too much of, another often lacks."""
    first = found[0]
    for other in found[1:]:
        elsewhere = other.path[0] == "queues" and other.path[1] not in ev.lineage(first.path[1])
        if elsewhere and other.path[2:] == first.path[2:] and None not in first + other:
            return f", and {other.path[1]}'s {error_in_words(*other)}"
    return ""
