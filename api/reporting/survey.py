"""All that a report shows of one side, from one pass over its input."""

from dataclasses import dataclass

from capledger.events.replies import figures_of, laid_under
from capledger.folding import resolved, up_to
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugins
from capledger.projections.audit import Audit, Auditor, Entry
from capledger.projections.diff import Replayed
from capledger.projections.ledger_state import Position
from capledger.projections.moments import Moment
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import RuleSet
from capledger.projections.timeline import Clock, Metering, Series, Totals, Tracking
from capledger.projections.timeline.readings import Reading, Readings
from capledger.reporting.excerpts import Line, excerpts

_FIGURES = "usedMB", "reservedMB", "guaranteedMB"
MOST_FINDINGS, MOST_NOTES = 50, 20


@dataclass(frozen=True)
class Quoted:
    entry: Entry
    lines: list[Line]


@dataclass(frozen=True)
class Survey:
    audit: Audit
    findings: list[Quoted]  # The first of them.
    notes: list[Quoted]
    end: Position
    queues: dict[str, Figures]  # At the end.
    totals: Totals
    clock: Clock
    starts: range  # The first tick of each bucket.
    series: dict[tuple[str, str], dict[str, Series]]  # By queue and partition, then by figure.
    readings: dict[str, list[Reading]]


def survey(inputs: Inputs, plugins: Plugins, rules: RuleSet | None, moment: Moment) -> Survey:
    """Without `rules`, the audit takes the input's own release, and the figures are correct."""
    ledger, quirks = plugins.ledger(), rules.quirks if rules else ()
    auditor, clock = Auditor(ledger, rules), Clock(ledger)
    metering, readings = Metering(ledger, clock), Readings(ledger, clock)
    tracking = Tracking(ledger, clock, _FIGURES, quirks)
    with inputs.applying_to(ledger):
        ledger.fold(up_to(resolved(inputs, moment), inputs.events(), inputs, ledger))
    audit, series = auditor.conclude(), dict[tuple[str, str], dict[str, Series]]()
    for one in () if inputs.only_replies else tracking.conclude():
        series.setdefault((one.queue, one.partition), {})[one.figure] = one
    findings = audit.findings[:MOST_FINDINGS]
    entries = findings + audit.notes[:MOST_NOTES]
    quoted = list(map(Quoted, entries, excerpts(entries, inputs.files)))
    figures, replies = Replayed(ledger, quirks).whole(), ledger.books.cluster.replies
    if ledger.books.opening and replies and moment == Moment():
        figures = laid_under(figures, figures_of(replies))
        audit.remarks.append(
            "What no log tells is as the RM's last replies give it, right or wrong."
        )
    return Survey(
        audit,
        quoted[: len(findings)],
        quoted[len(findings) :],
        ledger.position,
        figures["queues"],
        metering.conclude(),
        clock,
        tracking.starts,
        series,
        readings.conclude(),
    )
