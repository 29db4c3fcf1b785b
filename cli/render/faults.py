"""hunt's table: each fault, with the scenario that shows it."""

from rich.console import Console

from capledger import Hunt
from capledger.cli.render.terminal import counted, text


def print_hunt(out: Console, hunt: Hunt) -> None:
    for fault in hunt.faults:
        where = fault.file or " ".join(command["do"] for command in fault.scenario[:30])
        out.print(text(fault.quirk or "new", "yellow" if fault.quirk else "bold red"))
        for line in (
            f"{fault.figure} is {fault.actual}, not {fault.expected}",
            f"seed {fault.seed}, {counted(len(fault.scenario), 'command')}: {where}",
        ):
            out.print(text(f"  {line}"), soft_wrap=True)
    new = sum(fault.quirk is None for fault in hunt.faults)
    found = f"{counted(len(hunt.faults), 'fault')}, {new} new" if hunt.faults else "No faults"
    played = f"{counted(hunt.scenarios, 'scenario')} ({counted(hunt.commands, 'command')})"
    out.print(text(f"{found}, in {played}.", "bold" if hunt.faults else "green"))
