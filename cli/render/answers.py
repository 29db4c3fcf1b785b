"""why's answer: the verdict, then what it rests on."""

from pathlib import PurePath

from msgspec.structs import replace
from rich.console import Console
from rich.padding import Padding

from capledger import Answer, Holder, Reason
from capledger.cli.render.findings import print_entry
from capledger.cli.render.terminal import counted, labelled, place, print_remarks, text
from capledger.events import Resource
from capledger.projections.ledger_state import Position
from capledger.projections.wording import size_in_words


def print_answer(out: Console, answer: Answer) -> None:
    out.print(text(answer.verdict, "bold"))
    rows = [
        *_reason("because", answer.binds),
        *_reason("next", answer.next),
        *(row for other in answer.others for row in _reason("also", other)),
        *(("held by" * (number == 0), _holder(one)) for number, one in enumerate(answer.holders)),
        *(
            ("story" * (n == 0), f"{_briefly(one.at)}  {one.what}")
            for n, one in enumerate(answer.story)
        ),
    ]
    if rows:
        out.print(Padding.indent(labelled(rows), 2))
    if answer.findings:
        out.print()
    for entry in answer.findings:
        print_entry(out, entry, "bold red" if entry.is_finding else "yellow")
    print_remarks(out, answer.remarks, spaced=not answer.findings)


def _reason(role: str, reason: Reason | None) -> list[tuple[str, str | None]]:
    if reason is None:
        return []
    said = reason.arithmetic if role == "because" else f"{reason.limit}: {reason.arithmetic}"
    return [(role, said), ("  key", reason.key), ("  remedy", reason.remedy)]


def _holder(holder: Holder) -> str:
    memory = "" if holder.memory is None else f"{size_in_words(Resource(holder.memory, 0))} in "
    containers = counted(holder.containers or 0, "container")
    parts = [f"{holder.app} ({holder.user or '?'}): {memory}{containers}"]
    parts += (
        [f"{size_in_words(Resource(holder.reserved_memory, 0))} reserved"]
        if holder.reserved_memory
        else []
    )
    parts += [f"since {_briefly(holder.since)}"] if holder.since else []
    return ", ".join(parts)


def _briefly(at: Position) -> str:
    """Without the folder, which every line would repeat."""
    return place(replace(at, file=at.file and PurePath(at.file).name))
