import shlex
import tempfile
from contextlib import ExitStack, chdir
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from capledger import InputError
from capledger.cli.running import running
from capledger.inputs.files import reporting_errors

_FILES = ("rm.log", "capacity-scheduler.xml")
_TOUR = (
    "audit rm.log",
    "replay rm.log --conf capacity-scheduler.xml --at peak",
    "diff rm.log --rules 3.1.1 --to-rules 3.1.1,-YARN-9838",
)


def demo(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(help="Leave the log and its configuration in this folder.")
    ] = None,
) -> None:
    """Audit, replay and diff a bundled log of Hadoop 3.1.1, in which a move breaks the books."""
    with ExitStack() as cleanup:
        folder = folder or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        with running(), reporting_errors(str(folder)):
            _unpack(folder)
        cleanup.enter_context(chdir(folder))
        for command in _TOUR:
            typer.secho(f"$ capledger {command}\n", bold=True)
            context.find_root().command.main(shlex.split(command), standalone_mode=False)
            typer.echo()


def _unpack(folder: Path) -> None:
    bundled = {
        folder / name: (files("capledger") / "example" / name).read_bytes() for name in _FILES
    }
    for path, content in bundled.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError("it exists; choose another folder", str(path))
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in bundled.items():
        path.write_bytes(content)
