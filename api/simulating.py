"""simulate: the scheduler decides."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from capledger.core.scheduler import Denial
from capledger.events import Event, InputError
from capledger.importing import write_events
from capledger.inputs import Inputs, PathLike, Progress
from capledger.inputs.scenarios import Scenario
from capledger.plugins import Plugin, Plugins
from capledger.projections.diff import Replayed
from capledger.projections.ledger import Position
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import CORRECT, rule_set
from capledger.projections.simulation import Simulation


class Step(Struct):
    """One command, played."""

    number: int
    at: Position
    command: dict[str, Any]
    refused: str | None
    events: list[Event]
    denials: list[Denial]  # Each time that the scheduler passed something over, and why.
    figures: Callable[[], Figures]  # The books as they are; call it before taking the next step.
    remarks: list[str]


def simulate(
    scenario: PathLike,
    *,
    conf: Sequence[PathLike] = (),
    rules: str = CORRECT,
    plugins: Sequence[Plugin] = (),
    out: PathLike | None = None,
    explain: bool = False,
    progress: Progress | None = None,
) -> Iterator[Step]:
    """Plays a command each time that the next step is taken.

    `explain` fills in the denials. `out` receives the events, before the first step.
    """
    loaded = Plugins.load(plugins)
    chosen = rule_set(rules, loaded.quirks)
    with Inputs([scenario], conf, progress) as opened:
        if (file := opened.scenario) is None:
            raise InputError('this is no scenario: none of its lines has a "do"', str(scenario))
        if out is not None:
            write_events(opened.decided_by(chosen), out)
        simulation = Simulation(loaded.ledger(chosen.quirks), chosen, file.name, explain=explain)
        figures = Replayed(simulation.ledger, chosen.quirks).whole
        played = Scenario(file, opened.properties).play(simulation, progress)
        for number, (fields, refused) in enumerate(played, 1):
            at = replace(simulation.ledger.position, line=simulation.line)
            remarks = [chosen.remark] if chosen.remark and number == 1 else []
            events, denials = simulation.events, simulation.denials
            yield Step(number, at, fields, refused, events, denials, figures, remarks)
