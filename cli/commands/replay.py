from typing import Annotated

import typer

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_figures
from capledger.cli.running import running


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
    if output is not Format.TABLE:
        about = {name: getattr(result, name) for name in ("rules", "release", "at")}
        print_figures(result.figures, about, result.remarks, output)
    else:
        from capledger.cli.render.books import print_books
        from capledger.cli.render.terminal import console

        with console() as out:
            print_books(out, result)
