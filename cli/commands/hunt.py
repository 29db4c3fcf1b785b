from typing import Annotated

import typer
from typer import Option

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.running import running

_OTHER = "The other side, to compare with"


def hunt(
    hadoop: options.Hadoop = None,
    hadoop_home: options.HadoopHome = None,
    classpath: options.Classpath = None,
    rules: options.Rules = None,
    to_hadoop: Annotated[str | None, Option(metavar="RELEASE", rich_help_panel=_OTHER)] = None,
    to_hadoop_home: Annotated[str | None, Option(metavar="DIR", rich_help_panel=_OTHER)] = None,
    to_classpath: Annotated[str | None, Option(metavar="PATHS", rich_help_panel=_OTHER)] = None,
    to_rules: Annotated[str | None, Option(metavar="R", rich_help_panel=_OTHER)] = None,
    scenarios: Annotated[int, Option(min=1, help="How many to play.")] = 20,
    commands: Annotated[int, Option(min=20, help="How many in each.")] = 400,
    seed: Annotated[int, Option(help="That of the first scenario.")] = 0,
    shrink: Annotated[bool, Option(help="Cut each fault's scenario down.")] = True,
    out: Annotated[
        str | None, Option("--out", "-o", metavar="DIR", help="Keep each fault's scenario here.")
    ] = None,
    plugins: options.Plugins = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """Look for faults with random scenarios, on the real RM or on our model."""
    with running(plugins) as progress:
        if (subject := _side(rules, hadoop, hadoop_home, classpath)) is None:
            raise capledger.InputError("give --hadoop, --hadoop-home, --classpath or --rules")
        result = capledger.hunt(
            subject,
            against=_side(to_rules, to_hadoop, to_hadoop_home, to_classpath),
            scenarios=scenarios,
            commands=commands,
            seed=seed,
            shrinks=shrink,
            out=out,
            plugins=plugins or (),
            progress=progress,
        )
    if output is Format.JSON:
        print_json(result)
    elif output is Format.CSV:
        header = [name for name in capledger.Fault.__struct_fields__ if name != "scenario"]
        print_csv(header, ([getattr(one, name) for name in header] for one in result.faults), ())
    else:
        from capledger.cli.render.faults import print_hunt
        from capledger.cli.render.terminal import console

        with console() as terminal:
            print_hunt(terminal, result)
    raise typer.Exit(1 if result.faults else 0)


def _side(rules: str | None, *build: str | None) -> capledger.Build | str | None:
    if rules and any(build):
        raise capledger.InputError("a side is either a build of Hadoop or our model's rules")
    return capledger.Build(*build) if any(build) else rules
