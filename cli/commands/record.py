from typing import Annotated, Literal

import typer
from msgspec.structs import astuple

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.render.text import printable
from capledger.cli.running import running


def record(
    scenarios: Annotated[list[str], typer.Argument(metavar="SCENARIO...")],
    out: Annotated[str, typer.Option("--out", "-o", metavar="DIR", help="An empty folder.")],
    hadoop: options.Hadoop = None,
    hadoop_home: options.HadoopHome = None,
    classpath: options.Classpath = None,
    conf: options.Conf = None,
    log: Annotated[
        Literal["WARN", "INFO", "DEBUG"],
        typer.Option(case_sensitive=False, help="The level of the scheduler's log."),
    ] = "INFO",
    web: Annotated[
        bool, typer.Option("--web", help="Let `snapshot` save the RM's REST and JMX replies.")
    ] = False,
    output: options.Formats = Format.TABLE,
) -> None:
    """Play scenarios on Hadoop's own ResourceManager. This needs Java."""
    with running() as progress:
        recordings = capledger.record(
            *scenarios,
            build=capledger.Build(hadoop, hadoop_home, classpath),
            out=out,
            conf=conf or (),
            log=log,
            web=web,
            progress=progress,
        )
    if output is Format.JSON:
        print_json({"recordings": recordings})
    elif output is Format.CSV:
        print_csv(capledger.Recording.__struct_fields__, map(astuple, recordings), ())
    else:
        for one in recordings:
            typer.echo(printable(f"{one.folder}: {one.commands} commands, {one.refused} refused"))
