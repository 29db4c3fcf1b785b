from typing import Annotated

import typer

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_figures, print_json
from capledger.cli.render.text import printable
from capledger.cli.running import running


def capacities(
    conf: Annotated[str, typer.Argument(help="capacity-scheduler.xml; - is stdin.")],
    cluster: options.Cluster = None,
    rules: options.Rules = None,
    old: Annotated[
        str | None,
        typer.Option("--from", metavar="OLD", help="Check it as a refresh of an RM that has OLD."),
    ] = None,
    plugins: options.Plugins = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """Show what a configuration gives each queue, or why the RM would refuse it."""
    with running(plugins):
        result = capledger.capacities(
            conf,
            cluster=cluster or (),
            rules=rules or "correct",
            refreshing=old,
            plugins=plugins or (),
        )
    if refusal := result.refusal:
        if output is Format.JSON:
            print_json({"refused": refusal})
        elif output is Format.CSV:
            print_csv(("key", "cause"), [(refusal.key, refusal.cause)], ())
        else:
            typer.echo(printable(f"The RM would refuse this file: {refusal.cause}"))
        raise typer.Exit(1)
    if output is Format.TABLE:
        from capledger.cli.render.books import print_capacities
        from capledger.cli.render.terminal import console

        with console() as out:
            print_capacities(out, result)
    else:
        print_figures(result.figures, {"rules": result.rules}, result.remarks, output)
