"""Everything that was given on one side of a command, as one stream of events."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

from capledger.events import Event, ImpossibleEventError, InputError, QueuesConfigured
from capledger.events.log_file import EventLogReader
from capledger.events.overlay import Overlay
from capledger.inputs import configuration, folders
from capledger.inputs.files import File, PathLike, Progress
from capledger.inputs.kinds import Kind
from capledger.inputs.replies import placed, reply_sets
from capledger.inputs.rm_logs import RmLogs
from capledger.inputs.scenarios import Scenario
from capledger.projections.ledger import Ledger
from capledger.projections.rule_sets import CORRECT, RuleSet
from capledger.projections.simulation import Simulation

if TYPE_CHECKING:
    from capledger.store import Store

_CONFIGURING = b"Using Scheduler: |Re-initializing queues|queues_configured"


class Inputs(ExitStack):
    def __init__(
        self,
        given: Sequence[PathLike],
        conf: Sequence[PathLike],
        progress: Progress | None = None,
        deciding: RuleSet | None = None,
    ) -> None:
        """A scenario is played under the rules `deciding`."""
        super().__init__()
        self.remarks: list[str] = []
        self.progress = progress
        self.recording: tuple[File, File] | None = None  # A folder's scenario and answers.
        self._deciding = deciding or RuleSet(CORRECT)
        self.may_grow = False  # What is stored of a log must still hold when it has more lines.
        self._what_if = False
        self._reading: EventLogReader | None = None
        self._stores: dict[str, Store] = {}
        self._read_so_far: dict[str, int] = {}
        with ExitStack() as cleanup:
            paths = [path for one in given for path in folders.expanded(one)]
            found = [file for path in paths for file in self._files_at(path, cleanup, not conf)]
            files = list({file.identity: file for file in found}.values())
            beside = [file for file in files if file.kind == "configuration"]
            self.files = [file for file in files if file.kind not in ("configuration", "reply")]
            self.replies = reply_sets(file for file in files if file.kind == "reply")
            named = [file for path in conf for file in folders.files_at(path, cleanup)]
            self.properties = self._configuration(named or beside)
            self._check_kinds()
            self.push(cleanup.pop_all())

    def _configuration(self, files: Sequence[File]) -> dict[str, str]:
        properties = configuration.merged(files)
        if files and "root.queues" not in properties and not self.scenario:
            names = ", ".join(file.name for file in files)
            self.remarks.append(f"{names}: not used, as it gives the Capacity Scheduler no queues.")
            return {}
        return properties

    def _files_at(self, path: PathLike, cleanup: ExitStack, with_configuration: bool) -> list[File]:
        if not Path(path).is_dir():
            return [File.at(path, cleanup)]
        folder = folders.Folder(Path(path))
        self.recording = folder.recording
        return folder.files(self.remarks, with_configuration=with_configuration)

    def _check_kinds(self) -> None:
        is_alone = len(self.files) + len(self.replies) == 1
        for file in self.files:
            if file.kind != "store" and not file.head and is_alone:
                raise InputError("it is empty", file.name)
            if file.kind == "json":
                raise InputError(
                    "this JSON is no reply of an RM, no configuration and no saved figures, and an"
                    " event log or a scenario has one object to a line",
                    file.name,
                )
            if file.kind in ("figures", "history", "answers") and not is_alone:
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
    def only_replies(self) -> bool:
        return bool(self.replies) and not self.files

    @property
    def sole_store(self) -> "Store | None":
        """A store whose snapshots hold, because nothing else is given."""
        file = None if self.properties or self.replies else self.sole("store")
        return self._store(file) if file else None

    def events(self) -> Iterator[Event]:
        return self.overlay().over(self.recorded())

    def overlay(self) -> Overlay:
        laid = {} if self.scenario else self.properties  # A scenario is played under them.
        return Overlay(laid, self._configurations if laid else 0, what_if=self._what_if)

    def decided_by(self, rules: RuleSet) -> "Inputs":
        other = copy(self)
        other._deciding = rules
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
        at_most = sum(
            self._store(file).count(QueuesConfigured)
            if file.kind == "store"
            else file.count(_CONFIGURING)
            for file in self.files
        )
        configured = (event for event in self._of_files() if type(event) is QueuesConfigured)
        return sum(1 for _ in islice(configured, at_most))

    def recorded(self) -> Iterator[Event]:
        """The events as they are in the input, without the configuration."""
        if not (self.files or self.replies):
            raise InputError("give an RM log, replies, an event log, a store or a scenario")
        if file := self.sole("figures", "history", "answers"):
            raise InputError("saved figures hold no events; `diff` compares them", file.name)
        return placed(self.replies, self._of_files()) if self.replies else self._of_files()

    def _of_files(self) -> Iterator[Event]:
        return chain.from_iterable(self._stretches())

    def _stretches(self) -> Iterator[Iterable[Event]]:
        if file := self.scenario:
            simulation = Simulation(Ledger(self._deciding.quirks), self._deciding, file.name)
            yield Scenario(file, self.properties).events(simulation, self.progress)
        for kind, files in groupby(self.files, lambda file: file.kind):
            self._reading = None
            if kind == "log":
                yield from self._of_logs(list(files))
            for file in files if kind == "store" else ():
                yield self._store(file).read(progress=self.progress)
            for file in files if kind == "events" else ():
                self._reading = None if self.replies else EventLogReader(file.name)
                with file.text(partial(self._report, file.name)) as text:
                    text.reconfigure(newline=None)
                    yield (self._reading or EventLogReader(file.name)).read(text)

    def _of_logs(self, files: list[File]) -> Iterator[list[Event]]:
        release = next((one.release for one in self.replies if one.release), None)
        for parcel in RmLogs(files, release, may_grow=self.may_grow).parcels():
            for name, at in parcel.read_so_far.items():
                self._report(name, at)
            yield parcel.events
        self.remarks += parcel.remarks

    def _report(self, file: str, at: int) -> None:
        if self.progress:
            self._read_so_far[file] = at
            self.progress(sum(self._read_so_far.values()) / self._size)

    @cached_property
    def _size(self) -> int:
        return sum(file.path.stat().st_size for file in self.files if file.kind != "store") or 1

    def _store(self, file: File) -> "Store":
        from capledger.store import Store  # Only stores need eventsourcing, which is slow to load.

        if file.name not in self._stores:
            self._stores[file.name] = self.enter_context(
                Store.open(file.url or file.path, file.name)
            )
        return self._stores[file.name]

    @contextmanager
    def applying_to(self, ledger: Ledger) -> Iterator[None]:
        """Gives an impossible event its line, and says what has been read."""
        try:
            yield
        except ImpossibleEventError as error:
            place = self._reading or ledger
            raise ImpossibleEventError(error.cause, place.file, place.line) from None
        ledger.remarks += self.remarks

    def nothing_usable(self, ledger: Ledger) -> InputError:
        names = ", ".join(file.name for file in self.files[:3])
        why = " ".join(ledger.remarks) or "It holds no step of a scheduler."
        return InputError(f"there is nothing of a ResourceManager's books in {names}. {why}")
