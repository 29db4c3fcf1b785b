"""Surveys each side, and writes the page."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from capledger.diffing import Diff, diff
from capledger.events import InputError
from capledger.inputs.files import File, PathLike, Progress, without_password, writing
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.audit import Entry
from capledger.projections.moments import Moment
from capledger.reporting.page import SIGNATURE, Side, page
from capledger.reporting.survey import survey


class Report(Struct):
    file: str
    findings: list[Entry]  # With `to`, the other input's follow.
    diff: Diff | None = None


def report(
    *inputs: PathLike,
    out: PathLike,
    conf: Sequence[PathLike] = (),
    rules: str | None = None,
    at: str | None = None,
    plugins: Sequence[Plugin] = (),
    to: Sequence[PathLike] = (),
    to_conf: Sequence[PathLike] = (),
    to_rules: str | None = None,
    to_at: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """The findings are `audit`'s. With any `to…`, `diff`'s differences and both sides follow."""
    _expect_no_other_file(Path(out))
    loaded, moment = Plugins.load(plugins), Moment.parse(at)
    is_comparison = bool(to or to_conf or to_rules or to_at)
    if is_comparison and "-" in (*inputs, *conf, *to, *to_conf):
        raise InputError("a comparison reads its input more than once, so it cannot be stdin")
    ours, compared = loaded.chosen(rules), None
    if is_comparison:  # First, as it refuses any option that cannot be used.
        compared = diff(
            *inputs,
            conf=conf,
            rules=rules,
            at=at,
            plugins=plugins,
            to=to,
            to_conf=to_conf,
            to_rules=to_rules,
            to_at=to_at,
            progress=progress,
        )
    with Inputs(inputs, conf, progress, ours) as opened:
        left = survey(opened, loaded, ours, moment)
        sides = [Side(_described(inputs, conf, rules, at), left)]
        if is_comparison:
            theirs = loaded.chosen(to_rules or rules)
            if to:
                other = opened.enter_context(Inputs(to, to_conf or conf, progress, theirs))
            else:
                other = opened.what_if(to_conf) if to_conf else opened
                other = other.decided_by(theirs) if theirs else other
            right = survey(other, loaded, theirs, Moment.parse(to_at or at))
            name = _described(to or inputs, to_conf or conf, to_rules or rules, to_at or at)
            # The same log under what it never had would only seem to be at fault.
            sides.append(Side(name, right, has_own_findings=bool(to)))
    html = page(sides, compared)
    with writing(out) as stream:
        stream.write(html.encode())
    audits = [side.survey.audit for side in sides if side.has_own_findings]
    return Report(os.fspath(out), [one for audit in audits for one in audit.findings], compared)


def _expect_no_other_file(out: Path) -> None:
    if not out.parent.is_dir():
        raise InputError("there is no such folder", str(out.parent))
    is_report = out.is_file() and File(str(out), out).head.startswith(SIGNATURE)
    if os.path.lexists(out) and not is_report:
        raise InputError("it exists, and is not a report; choose another name", str(out))


def _described(
    inputs: Sequence[PathLike], conf: Sequence[PathLike], rules: str | None, at: str | None
) -> str:
    """As on the command line."""
    names = [without_password(os.fspath(one)) for one in inputs]
    words = [*names[:3], f"and {len(names) - 3} more"] if len(names) > 4 else names
    words += [f"--conf {os.fspath(file)}" for file in conf]
    words += [f"--{name} {value}" for name, value in (("rules", rules), ("at", at)) if value]
    return " ".join(words)
