"""simulate: the scheduler decides."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from capledger.core.scheduler import Denial
from capledger.events import Event
from capledger.events.codec import encode_event
from capledger.importing import import_events, output_name
from capledger.inputs.files import PathLike, Progress
from capledger.inputs.scenarios import Scenario, expect_scenario
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.diff import Replayed
from capledger.projections.ledger_state import Position
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import CORRECT, rule_set
from capledger.projections.simulation import Simulation

_Played = tuple[dict[str, Any], str | None]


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
    terse: bool = False,
    progress: Progress | None = None,
) -> Iterator[Step]:
    """Plays a command each time that the next step is taken.

    `explain` fills in the denials. `out` receives the events, when the steps run out.
    `terse` is quicker on a large cluster: nodes that join before the first app change the AM limits
    in one go, so those events come only with the next other command, or when `figures` is called.
    It has no effect with `out`.
    """
    loaded = Plugins.load(plugins)
    chosen = rule_set(rules, loaded.quirks)
    with Inputs([scenario], conf, progress) as opened:
        file, ledger = expect_scenario(opened.scenario, str(scenario)), loaded.ledger(chosen.quirks)
        terse = terse and out is None
        simulation = Simulation(ledger, chosen, file.name, explain=explain, terse=terse)
        books = Replayed(ledger, chosen.quirks)

        def figures() -> Figures:
            simulation.catch_up()
            return books.whole()

        played = Scenario(file, opened.properties).play(simulation, progress)
        if out is not None:
            played = _keeping(played, simulation, output_name(out))
        for number, (fields, refused) in enumerate(played, 1):
            at = Position(ledger.applied, ledger.run, ledger.file, simulation.line)
            remarks = [chosen.remark] if chosen.remark and number == 1 else []
            events, denials = simulation.events, simulation.denials
            yield Step(number, at, fields, refused, events, denials, figures, remarks)


def _keeping(played: Iterator[_Played], simulation: Simulation, out: PathLike) -> Iterator[_Played]:
    """The events wait in a file, so that `out` gets all of them or none."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "events.jsonl")
        with draft.open("wb") as stream:
            for command in played:
                stream.writelines(encode_event(event) + b"\n" for event in simulation.events)
                yield command
        import_events(draft, out=out)
