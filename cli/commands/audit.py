import typer
from msgspec.structs import astuple

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.running import running


def audit(
    inputs: options.Inputs,
    conf: options.Conf = None,
    rules: options.Rules = None,
    plugins: options.Plugins = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """Say what is wrong, since which line, and which bug it is."""
    with running(plugins) as progress:
        result = capledger.audit(
            *inputs, conf=conf or (), rules=rules, plugins=plugins or (), progress=progress
        )
    if output is Format.JSON:
        print_json(result)
    elif output is Format.CSV:
        listed = ("finding", result.findings), ("note", result.notes)
        rows = ((under, *astuple(entry)) for under, entries in listed for entry in entries)
        print_csv(("listed", *capledger.Entry.__struct_fields__), rows, result.remarks)
    else:
        from capledger.cli.render.findings import print_audit
        from capledger.cli.render.terminal import console

        with console() as out:
            print_audit(out, result)
    raise typer.Exit(1 if result.findings else 0)
