"""Watches a ledger on behalf of one subject, and answers at the moment that tells most."""

from capledger import events as ev
from capledger.core.dispatch import after
from capledger.events import InputError, queues_named
from capledger.events.replies import laid_under, merged
from capledger.projections.audit import Auditor, Entry
from capledger.projections.figures import assemble, describe, look_up, sections
from capledger.projections.ledger import Ledger
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import RuleSet, own_rule_set
from capledger.projections.view import View
from capledger.projections.why.answer import Answer
from capledger.projections.why.provenance import Provenance
from capledger.projections.why.questions import Questions
from capledger.projections.why.situation import Situation
from capledger.projections.why.subjects import resolve


class Inquiry:
    def __init__(
        self, ledger: Ledger, subject: str, rules: RuleSet | None, *, at_replies: bool
    ) -> None:
        """`at_replies`: only replies have the asks, so answer as of the last with the subject."""
        self._ledger, self._subject, self._rules = ledger, subject.strip(), rules
        self._auditor = Auditor(ledger, rules)
        self._provenance = Provenance(ledger, self._subject)
        self._at_replies, self._dated = at_replies, -1
        self._answer: Answer | None = None
        ledger.observe(self)

    @after(ev.RepliesDated)
    def replies_dated(self, _dated: ev.RepliesDated) -> None:
        self._dated = self._ledger.line
        try:
            self._answer = (
                self._ask(self._ledger.books.cluster.replies) if self._at_replies else None
            )
        except InputError:
            self._answer = None  # It may come later in the log.

    def conclude(self) -> Answer:
        ledger = self._ledger
        is_current = self._dated == ledger.line
        answer = self._answer or self._ask(ledger.books.cluster.replies if is_current else ())
        if self._answer and not is_current:
            answer.remarks.append(
                f"This is as of the replies. The log goes on to {ledger.position}."
            )
        audit = self._auditor.conclude()
        answer.findings = [
            entry for entry in audit.findings + audit.notes if _bears_on(entry, answer)
        ]
        answer.remarks += [ledger.summary, *audit.remarks]
        return answer

    def _ask(self, replies: tuple[ev.Reply, ...]) -> Answer:
        shown, given = self._auditor.shown, merged(replies)
        figures = laid_under(given, self._whole(shown))
        if given["rm"].get("listsApps"):
            figures["apps"] = {name: figures["apps"][name] for name in given["apps"]}
        for app in figures["apps"].values():  # A reply that lacks the queues gives short names.
            paths = queues_named(str(app.get("queue")), figures["queues"])
            app["queue"] = paths[0] if len(paths) == 1 else app.get("queue")
        subject = resolve(self._subject, figures, has_story=bool(self._provenance.story))
        rules = self._rules or own_rule_set(shown.cluster.started.release, self._ledger.quirks)
        situation = Situation(figures, shown, rules.quirks if rules else ())
        answer = Questions(situation, self._provenance, self._whole(self._ledger.correct)).answer(
            subject
        )
        answer.at, answer.story = self._ledger.position, list(self._provenance.story)
        if gap := _what_is_missing(figures, situation, subject.kind):
            answer.binds = answer.next = None
            answer.others, answer.verdict = [], f"the input cannot tell what limits {subject.name}"
            said = look_up(figures, ("apps", subject.name, "diagnostics"))
            answer.remarks = [gap, *([f"The RM says: {said}"] if said else [])]
        return answer

    def _whole(self, view: View) -> Figures:
        return assemble(
            (one, describe(view, self._ledger.projections, one)) for one in sections(view)
        )


def _what_is_missing(figures: Figures, situation: Situation, kind: str) -> str | None:
    if kind not in ("app", "queue", "user", "node") or not situation.cluster.apps:
        return None
    leaves = [figures["queues"][app.queue] for app in situation.cluster.apps.values()]
    if not situation.cluster.nodes and not any(
        look_up(q, ("capacities", "", "effectiveMaxResource")) for q in leaves
    ):
        return "It does not tell the cluster's size: add the RM's `nodes` reply."
    if all(look_up(leaf, ("capacities", "", "absoluteCapacity")) is None for leaf in leaves):
        return "It does not tell the queues' capacities: add --conf, or the RM's `scheduler` reply."
    if situation.logged.started.opening != "empty" and not figures["rm"].get("scheduler"):
        return "The log starts in mid-run: add the RM's replies, which `capledger collect` saves."
    return None


def _bears_on(entry: Entry, answer: Answer) -> bool:
    if entry.kind == "display" and (entry.evidence != "observed" or answer.kind != "figure"):
        return False
    names = {answer.subject, *(one.queue for one in (answer.binds, answer.next) if one)}
    if answer.kind == "figure":
        own = answer.subject.split('"')[1] if '"' in answer.subject else None
        return (
            own is None
            or entry.queue is None
            or own in f"{entry.queue} {entry.message} {entry.cause}"
        )
    told = (
        f"{entry.message} {entry.cause} {entry.seen}".replace("'s ", " ").replace(":", " ").split()
    )
    return (
        entry.queue in names - {None}
        or not names.isdisjoint(told)
        or answer.subject in entry.message
    )
