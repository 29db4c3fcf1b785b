"""rules' table."""

from itertools import groupby

from rich.console import Console

from capledger import QuirkFacts, Rules
from capledger.cli.render.terminal import print_remarks, table, text


def print_rules(out: Console, rules: Rules) -> None:
    if len(rules.quirks) == 1:
        (quirk,) = rules.quirks
        rows = table(quirk.name, quirk.kind)
        details = {"what": quirk.summary, "effect": quirk.effect, "remedy": quirk.remedy}
        for label, detail in (details | {"releases": _spans(quirk, rules.releases)}).items():
            if detail:
                rows.add_row(text(label, "dim"), text(detail))
    else:
        rows = table("quirk", "kind", "releases")
        for quirk in sorted(rules.quirks, key=lambda quirk: _KINDS.index(quirk.kind)):
            rows.add_row(text(quirk.name), text(quirk.kind), text(_spans(quirk, rules.releases)))
    out.print(rows if rules.quirks else text("No quirks."))
    tried = f"Tried on the real RM: {', '.join(rules.releases)}."
    more = [] if len(rules.quirks) < 2 else ["`capledger rules QUIRK` tells its story."]
    print_remarks(out, [tried, *more, *rules.remarks])


_KINDS = ("drift", "stall", "display", "definition")


def _spans(quirk: QuirkFacts, tried: list[str]) -> str:
    runs = [list(run) for has, run in groupby(tried, quirk.releases.__contains__) if has]
    return (
        ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs) or "none"
    )
