"""audit, of each cluster of a fleet."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from capledger.events import ImpossibleEventError
from capledger.fleet.job import Outcome, on_each_run
from capledger.fleet.runs import Parcel, fold_run
from capledger.fleet.shipping import Shipped
from capledger.inputs.files import PathLike
from capledger.plugins import Plugins
from capledger.projections.audit import Audit, Auditor, Entry
from capledger.projections.audit.auditor import one_note_per_quirk

_PASSED_OVER = re.compile(r"(.*: Scheduler lines not understood: )(\d+)(, .*)")


class FleetAudit(Struct):
    findings: list[Entry]  # Of all clusters. Each entry's file tells whose it is.
    notes: list[Entry]
    checked: int
    clusters: dict[str, Audit]
    unusable: dict[str, str]  # The other clusters, each with the cause.


def audit_fleet(
    *clusters: PathLike,
    master: str | None = None,
    rules: str | None = None,
    plugins: Sequence[PathLike] = (),
) -> FleetAudit:
    """Each of `clusters` is one cluster's folder, or a pattern that matches several."""
    folded = on_each_run(clusters, partial(_audit_run, rules), master, Shipped(plugins, rules))
    audits = {name: _joined(own) for name, own in folded.items() if not own.error}
    return FleetAudit(
        findings=[entry for audit in audits.values() for entry in audit.findings],
        notes=[entry for audit in audits.values() for entry in audit.notes],
        checked=sum(audit.checked for audit in audits.values()),
        clusters=audits,
        unusable={name: own.error for name, own in folded.items() if own.error},
    )


def _audit_run(rules: str | None, plugins: Plugins, run: Iterator[Parcel]) -> Audit:
    ledger = plugins.ledger()
    auditor = Auditor(ledger, plugins.chosen(rules))
    try:
        is_last = fold_run(ledger, run)
    except ImpossibleEventError as error:
        raise ImpossibleEventError(error.cause, ledger.file, ledger.line) from None
    return auditor.conclude() if is_last else auditor.so_far()


def _joined(cluster: Outcome[Audit]) -> Audit:
    runs = cluster.results
    return Audit(
        findings=[entry for run in runs for entry in run.findings],
        notes=one_note_per_quirk([entry for run in runs for entry in run.notes]),
        checked=sum(run.checked for run in runs),
        unchecked=sum(run.unchecked for run in runs),
        runs=runs[-1].runs,
        releases=list(dict.fromkeys(release for run in runs for release in run.releases)),
        first_time=next((run.first_time for run in runs if run.first_time), None),
        last_time=runs[-1].last_time,
        lines_not_understood=sum(run.lines_not_understood for run in runs),
        remarks=_joined_remarks([*(run.remarks for run in runs), cluster.remarks]),
    )


def _joined_remarks(lists: list[list[str]]) -> list[str]:
    """Each is made once, and the lines passed over are counted by file, not by run."""
    joined: dict[str, str] = {}
    for remark in (remark for remarks in lists for remark in remarks):
        more = _PASSED_OVER.fullmatch(remark)
        first = more and _PASSED_OVER.fullmatch(joined.get(more[1], ""))
        if more and first:
            joined[more[1]] = f"{first[1]}{int(first[2]) + int(more[2])}{first[3]}"
        else:
            joined[more[1] if more else remark] = remark
    return list(joined.values())
