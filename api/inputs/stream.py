"""Everything that was given on one side of a command, as one stream of events."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

from capledger.events import Event, ImpossibleEventError, InputError, QueuesConfigured
from capledger.events.log_file import EventLogReader
from capledger.events.rm_log import RmLogReader
from capledger.inputs import configuration
from capledger.inputs.configuration import Overlay
from capledger.inputs.files import File, Kind, PathLike, Progress, reporting_errors
from capledger.inputs.scenarios import Scenario
from capledger.projections.ledger import Ledger
from capledger.projections.rule_sets import CORRECT, RuleSet
from capledger.projections.simulation import Simulation

if TYPE_CHECKING:
    from capledger.store import Store

_CONFIGURING = b"Using Scheduler: ", b"Re-initializing queues", b"queues_configured"


class Inputs(ExitStack):
    def __init__(
        self, given: Sequence[PathLike], conf: Sequence[PathLike], progress: Progress | None = None
    ) -> None:
        super().__init__()
        self.remarks: list[str] = []
        self.progress = progress
        self.deciding = RuleSet(CORRECT)  # The rules under which a scenario is played.
        self.recording: tuple[File, File] | None = None  # A folder's scenario and answers.
        self._what_if = False
        self._reading: EventLogReader | None = None
        self._stores: dict[Path, Store] = {}
        with ExitStack() as cleanup:
            files = [file for path in given for file in self._files_at(path, cleanup)]
            beside = [file for file in files if file.kind == "configuration"]
            self.files = _in_order([file for file in files if file not in beside])
            self.properties = self._configuration(
                [File.at(path, cleanup) for path in conf] or beside
            )
            self._check_kinds()
            self.push(cleanup.pop_all())

    def _configuration(self, files: Sequence[File]) -> dict[str, str]:
        properties = configuration.merged(files)
        if files and "root.queues" not in properties and not self.scenario:
            names = ", ".join(file.name for file in files)
            self.remarks.append(f"{names}: not used, as it gives the Capacity Scheduler no queues.")
            return {}
        return properties

    def _files_at(self, path: PathLike, cleanup: ExitStack) -> list[File]:
        if not Path(path).is_dir():
            return [File.at(path, cleanup)]
        with reporting_errors(str(path)):
            inside = [File(str(p), p) for p in sorted(Path(path).iterdir()) if p.is_file()]
        usable = [file for file in inside if _is_wanted(file)]
        scenarios, answers = ([f for f in inside if f.kind == k] for k in ("scenario", "answers"))
        if len(scenarios) == len(answers) == 1:
            self.recording = scenarios[0], answers[0]
        if any(file.kind != "configuration" for file in usable):
            return usable
        if len(scenarios) != 1:
            raise InputError("this folder holds no RM log, event log or store", str(path))
        return scenarios + usable

    def _check_kinds(self) -> None:
        for file in self.files:
            if not file.head and len(self.files) == 1:
                raise InputError("it is empty", file.name)
            if file.kind == "json":
                raise InputError(
                    "this JSON is not saved figures, and an event log or a scenario has one object"
                    " to a line. REST replies cannot be read",
                    file.name,
                )
            if file.kind in ("figures", "history", "answers") and len(self.files) > 1:
                raise InputError("saved figures cannot be joined with other input", file.name)
            if file.kind == "scenario" and len(self.files) > 1:
                raise InputError("a scenario cannot be joined with other input", file.name)

    def sole(self, *kinds: Kind) -> File | None:
        return self.files[0] if len(self.files) == 1 and self.files[0].kind in kinds else None

    @property
    def scenario(self) -> File | None:
        return self.sole("scenario")

    @property
    def saved(self) -> File | None:
        return self.sole("figures", "history")

    @property
    def sole_store(self) -> "Store | None":
        """A store whose snapshots hold, because nothing else is given."""
        return self._store(file) if (file := self.sole("store")) and not self.properties else None

    def events(self) -> Iterator[Event]:
        return self.overlay().over(self.recorded())

    def overlay(self) -> Overlay:
        laid = {} if self.scenario else self.properties  # A scenario is played under them.
        return Overlay(laid, self._configurations if laid else 0, what_if=self._what_if)

    def decided_by(self, rules: RuleSet) -> "Inputs":
        other = copy(self)
        other.deciding = rules
        return other

    def what_if(self, conf: Sequence[PathLike]) -> "Inputs":
        """The same input under a configuration that it never had. It closes with this one."""
        other = copy(self)
        other._what_if = True
        other.properties = self._configuration([File.at(path, self) for path in conf])
        return other

    @cached_property
    def _configurations(self) -> int:
        """A search for their lines is quick, and mostly saves reading on to the end."""
        searchable = all(file.kind != "store" for file in self.files)
        at_most = sum(file.count(*_CONFIGURING) for file in self.files) if searchable else None
        configured = (event for event in self.recorded() if type(event) is QueuesConfigured)
        return sum(1 for _ in islice(configured, at_most))

    def recorded(self) -> Iterator[Event]:
        """The events as they are in the input, without the configuration."""
        if not self.files:
            raise InputError("give an RM log, an event log, a store or a scenario")
        if file := self.sole("figures", "history", "answers"):
            raise InputError("saved figures hold no events; `diff` compares them", file.name)
        if file := self.scenario:
            simulation = Simulation(Ledger(self.deciding.quirks), self.deciding, file.name)
            yield from Scenario(file, self.properties).events(simulation, self.progress)
        for kind, files in groupby(self.files, lambda file: file.kind):
            self._reading = None
            if kind == "log":
                yield from self._rm_logs(list(files))
            for file in files if kind == "store" else ():
                yield from self._store(file).read(progress=self.progress)
            for file in files if kind == "events" else ():
                self._reading = EventLogReader(file.name)
                with file.text(lambda at, file=file: self._report(file, at)) as text:  # type: ignore[misc]
                    yield from self._reading.read(text)

    def _rm_logs(self, files: list[File]) -> Iterator[Event]:
        reader = RmLogReader()
        for file in files:
            before = reader.messages_read
            with file.text(lambda at, file=file: self._report(file, at)) as text:  # type: ignore[misc]
                yield from reader.read(text, file.name)
            if reader.messages_read == before:
                self.remarks.append(f"{file.name} has no line of a ResourceManager's scheduler.")
        yield from reader.finish()

    def _report(self, reading: File, at: int) -> None:
        if self.progress:
            before = self._sizes[: self.files.index(reading)]
            self.progress((sum(before) + at) / (sum(self._sizes) or 1))

    @cached_property
    def _sizes(self) -> list[int]:
        return [file.path.stat().st_size for file in self.files]

    def _store(self, file: File) -> "Store":
        from capledger.store import Store  # Only stores need eventsourcing, which is slow to load.

        if file.path not in self._stores:
            self._stores[file.path] = self.enter_context(Store.open(file.path, file.name))
        return self._stores[file.path]

    @contextmanager
    def applying_to(self, ledger: Ledger) -> Iterator[None]:
        """Gives an impossible event its line, and refuses input that has come to nothing."""
        try:
            yield
        except ImpossibleEventError as error:
            place = self._reading or ledger
            raise ImpossibleEventError(error.cause, place.file, place.line) from None
        ledger.remarks += self.remarks

    def nothing_usable(self, ledger: Ledger) -> InputError:
        names = ", ".join(file.name for file in self.files[:3])
        why = " ".join(ledger.remarks) or "It holds no events."
        return InputError(f"no run of a ResourceManager starts in {names}. {why}")


def _is_wanted(file: File) -> bool:
    """A folder holds other things too."""
    if file.kind == "configuration":
        return "yarn.scheduler.capacity." in file.head
    if file.kind == "log":
        return file.begins is not None or "Using Scheduler: " in file.head
    return file.kind in ("events", "store")


def _in_order(files: list[File]) -> list[File]:
    """Rotated logs go by their first timestamps, whatever their names. Each counts once."""
    files = list({file.path.resolve(): file for file in files}.values())
    if len(files) > 1 and all(file.kind == "log" and file.begins for file in files):
        return sorted(files, key=lambda file: file.begins or datetime.min)
    return files
