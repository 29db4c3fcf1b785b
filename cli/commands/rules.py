from typing import Annotated

import typer
from msgspec.structs import astuple

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.running import running


def rules(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A quirk, a release or a rule set.")
    ] = None,
    plugins: options.Plugins = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """List the releases and their quirks."""
    with running(plugins):
        result = capledger.rules(name, plugins=plugins or ())
    if output is Format.JSON:
        print_json(result)
    elif output is Format.CSV:
        header = capledger.QuirkFacts.__struct_fields__
        print_csv(header, map(astuple, result.quirks), result.remarks)
    else:
        from capledger.cli.render.quirks import print_rules
        from capledger.cli.render.terminal import console

        with console() as out:
            print_rules(out, result)
