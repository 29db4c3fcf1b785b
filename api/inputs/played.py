"""The sides of a diff that goes command by command: our scheduler's, or a recorded RM's."""

import json
from collections.abc import Iterable, Iterator

from capledger.events import Event, InputError
from capledger.inputs.files import File, Progress
from capledger.inputs.scenarios import Scenario
from capledger.projections.changes import touched_sections
from capledger.projections.diff import Replayed, Side
from capledger.projections.diff.answers import tidied
from capledger.projections.figures import GROUPS, Section
from capledger.projections.ledger_state import Position
from capledger.projections.projection import Figures
from capledger.projections.quirk import Quirk
from capledger.projections.simulation import Simulation

Step = tuple[list[Section] | None, Position]  # What has been touched, and where.


class Simulated(Side):
    def __init__(
        self, scenario: Scenario, simulation: Simulation, quirks: tuple[Quirk, ...]
    ) -> None:
        self._scenario, self._simulation = scenario, simulation
        self._books = Replayed(simulation.ledger, quirks)
        self._refused = False
        self._touched: list[list[Section] | None] = []
        simulation.before_each = self._note

    def _note(self, event: Event) -> None:
        self._touched.append(touched_sections(event, self._simulation.ledger.books.cluster))

    def steps(self, progress: Progress | None) -> Iterator[Step]:
        for _, refused in self._scenario.play(self._simulation, progress):
            self._refused, touched, self._touched = refused is not None, self._touched, []
            sections = [(), *(section for some in touched for section in some or ())]
            place = Position(file=self._scenario.file.name, line=self._simulation.line)
            yield None if None in touched else sections, place

    def sections(self) -> Iterable[Section]:
        return self._books.sections()

    def figures(self, section: Section) -> Figures:
        return ({} if section else {"refused": self._refused}) | self._books.figures(section)


class Answered(Side):
    """`commands` names the scenario, whose lines are those of the answers."""

    def __init__(self, answers: File, commands: str) -> None:
        self._file, self._commands = answers, commands
        self._answer: Figures = {group: {} for group in GROUPS}

    def steps(self, progress: Progress | None) -> Iterator[Step]:
        with self._file.text() as text:
            for number, line in filter(lambda pair: pair[1].strip(), enumerate(text, 1)):
                try:
                    answer = tidied(json.loads(line))  # Unlike msgspec, it takes Java's NaN.
                    self._answer = answer | {group: dict(answer[group]) for group in GROUPS}
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    raise InputError("not an RM's figures", self._file.name, number) from None
                yield None, Position(file=self._commands, line=number)

    def sections(self) -> Iterable[Section]:
        return [(), *((group, name) for group in GROUPS for name in self._answer[group])]

    def figures(self, section: Section) -> Figures:
        if section:
            found: Figures = self._answer[section[0]].get(section[1], {})
            return found
        metrics = self._answer.get("clusterMetrics")
        return {"refused": "refused" in self._answer, "clusterMetrics": metrics}
