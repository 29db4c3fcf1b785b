"""What surrounds every command on stderr: its progress bar, its diagnostics and its errors."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import typer

from capledger import InputError
from capledger.cli.render.text import printable
from capledger.inputs.files import Progress
from capledger.plugins import plugin_error

UNUSABLE = 2
_QUIET_SECONDS = 0.5


def log() -> Any:
    import structlog  # It takes longer to load than a small audit does to run.

    def render(_logger: object, level: str, entry: Any) -> str:
        return f"capledger: {level}: {printable(entry['event'])}"

    return structlog.wrap_logger(structlog.PrintLogger(sys.stderr), processors=[render])


@contextmanager
def running(*plugins: Sequence[str] | None) -> Iterator[Progress | None]:
    try:
        with ExitStack() as cleanup:
            yield _Bar(cleanup).show if sys.stderr.isatty() else None
    except Exception as error:
        files = [file for given in plugins for file in given or ()]
        unusable = error if isinstance(error, InputError) else plugin_error(error, files)
        if unusable is None:
            raise
        log().error(str(unusable))
        raise typer.Exit(UNUSABLE) from None


class _Bar:
    """Appears only once the work has turned out to be long."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup, self._began = cleanup, time.monotonic()
        self._bar: Any = None

    def show(self, fraction: float) -> None:
        if self._bar is None:
            if time.monotonic() - self._began < _QUIET_SECONDS:
                return
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            self._bar = self._cleanup.enter_context(bar)
            self._task = bar.add_task("Reading", total=1)
        self._bar.update(self._task, completed=fraction)
