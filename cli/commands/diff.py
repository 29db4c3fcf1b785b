import typer
from msgspec.structs import astuple

import capledger
from capledger.cli import options
from capledger.cli.options import Format
from capledger.cli.render.data import print_csv, print_json
from capledger.cli.running import running


def diff(
    inputs: options.InputsOrNone = None,
    conf: options.Conf = None,
    rules: options.Rules = None,
    at: options.At = None,
    plugins: options.Plugins = None,
    to: options.To = None,
    to_conf: options.ToConf = None,
    to_rules: options.ToRules = None,
    to_at: options.ToAt = None,
    to_plugins: options.ToPlugins = None,
    cluster: options.Cluster = None,
    output: options.Formats = Format.TABLE,
) -> None:
    """Show what other rules, configuration, input or code would change."""
    with running(plugins, to_plugins) as progress:
        result = capledger.diff(
            *inputs or (),
            conf=conf or (),
            rules=rules,
            at=at,
            plugins=plugins or (),
            to=to or (),
            to_conf=to_conf or (),
            to_rules=to_rules,
            to_at=to_at,
            to_plugins=to_plugins or (),
            cluster=cluster or (),
            progress=progress,
        )
    if output is Format.JSON:
        print_json(result)
    elif output is Format.CSV:
        header = capledger.Difference.__struct_fields__
        print_csv(header, map(astuple, result.differences), result.remarks)
    else:
        from capledger.cli.render.differences import print_diff
        from capledger.cli.render.terminal import console

        with console() as out:
            print_diff(out, result)
    raise typer.Exit(1 if result.differences else 0)
