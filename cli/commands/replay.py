from typing import Annotated

import typer

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.running import running
from capledger.inputs.saved import ABOUT
from capledger.projections.figures import figure_name, flatten


def replay(
    inputs: options.Inputs,
    conf: options.Conf = None,
    rules: options.Rules = None,
    at: options.At = None,
    save: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keep every step's figures, for `diff`.")
    ] = None,
    plugins: options.Plugins = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """Rebuild the books: usage, capacities and metrics."""
    with running(plugins) as progress:
        result = capledger.replay(
            *inputs,
            conf=conf or (),
            rules=rules or "correct",
            at=at,
            plugins=plugins or (),
            save=save,
            progress=progress,
        )
    if output is Format.JSON:
        about = {name: getattr(result, name) for name in ("rules", "release", "at", "remarks")}
        print_json(result.figures | {ABOUT: about})
    elif output is Format.CSV:
        rows = ((figure_name(path), value) for path, value in flatten(result.figures).items())
        print_csv(("figure", "value"), rows, result.remarks)
    else:
        from capledger.cli.render.books import print_books
        from capledger.cli.render.terminal import console

        with console() as out:
            print_books(out, result)
