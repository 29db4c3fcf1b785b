"""shrink: a finding as a small, anonymous fixture."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import tomlkit
from msgspec import Struct

from capledger.events import FigureReported, InputError
from capledger.events.log_file import write_event_log
from capledger.folding import up_to
from capledger.inputs.expected import key_of, value_of
from capledger.inputs.files import PathLike, Progress, expect_empty, reporting_errors, writing
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.audit import Audit, Auditor, Entry
from capledger.projections.excerpts.excerpt import Excerpt, Excerpter
from capledger.projections.excerpts.surroundings import Surroundings
from capledger.projections.figures import figure_name
from capledger.projections.moments import Moment


class Shrunk(Struct):
    folder: str
    events_read: int
    events: int
    finding: Entry  # As the input has it, under its real names.


def shrink(
    *inputs: PathLike,
    out: PathLike,
    finding: str = "1",
    conf: Sequence[PathLike] = (),
    rules: str | None = None,
    plugins: Sequence[Plugin] = (),
    progress: Progress | None = None,
) -> Shrunk:
    """`finding` is its number in the audit, or the name of its quirk."""
    loaded, folder = Plugins.load(plugins), Path(out)
    expect_empty(folder)
    chosen = loaded.chosen(rules)
    whole, again = loaded.ledger(), loaded.ledger(())
    auditor = Auditor(whole, chosen)
    with Inputs(inputs, conf, progress, chosen) as opened:
        with opened.applying_to(whole):
            whole.fold(up_to(Moment(), opened.events(), opened, whole))
        entry = _chosen(auditor.conclude(), finding)
        around = Surroundings(again, entry, opened.events())
    excerpt = Excerpter(loaded.ledger, entry).excerpt(around)
    with reporting_errors(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
    with writing(folder / "events.jsonl") as stream:
        write_event_log(excerpt.events, stream)
    with writing(folder / "expected.toml") as stream:
        stream.write(_expectations(excerpt).encode())
    return Shrunk(str(folder), whole.applied, len(excerpt.events), entry)


def _chosen(audit: Audit, finding: str) -> Entry:
    if finding.isdecimal() and 0 < int(finding) <= len(audit.findings):
        return audit.findings[int(finding) - 1]
    for entry in audit.findings + audit.notes:
        if (entry.quirk or entry.kind).lower() == finding.lower():
            return entry
    names = dict.fromkeys(entry.quirk or entry.kind for entry in audit.findings + audit.notes)
    known = f"; --finding takes {', '.join(names)}" if names else ", so there is nothing to keep"
    raise InputError(f"the audit has no finding{f' {finding}' * bool(audit.findings)}{known}")


def _expectations(excerpt: Excerpt) -> str:
    entry = excerpt.entry
    said = [f"{entry.message}.", f"Cause: {entry.cause}." if entry.cause else ""]
    said.append("Cut from a longer input, with every name changed.")
    if isinstance(excerpt.events[-1], FigureReported):
        said.append("The last event carries the RM's error over to these few events.")
    story = textwrap.fill(" ".join(filter(None, said)), 96)
    document: dict[str, object] = {"quirk": entry.quirk} if entry.quirk else {}
    document["story"] = tomlkit.string(f"{story}\n", multiline=True)
    document["expect"] = [
        {"rules": rules, "figures": _named(figures)} for rules, figures in excerpt.figures.items()
    ]
    return tomlkit.dumps(document | {"audit": {"evidence": entry.evidence}})


def _named(figures: dict[tuple[str, ...], object]) -> object:
    table = tomlkit.table()
    for path, value in figures.items():
        table.add(key_of(figure_name(path)), value_of(value))
    return table
