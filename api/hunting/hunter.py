"""Plays the scenarios, tells their faults apart, and names those that we know."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import Struct

from capledger.core.scenario import Fields
from capledger.events import InputError
from capledger.hadoop import Build
from capledger.hadoop.real_rm import RmDiedError
from capledger.hunting.players import Model, Player, player_of
from capledger.hunting.recounting import STUCK, Recount, Wrong
from capledger.hunting.scenarios import RandomScenario
from capledger.hunting.shrinking import Commands, shrink
from capledger.inputs.files import PathLike, Progress, expect_empty, reporting_errors
from capledger.plugins import Plugin, Plugins
from capledger.projections.diff.answers import answer_differences
from capledger.projections.figures import figure_name
from capledger.projections.projection import Figures
from capledger.projections.quirks.blacklists import reservation_outlives_blacklisting
from capledger.projections.rule_sets import RuleSet, features_of, rule_set, tried_releases
from capledger.recording import write_scenario

Side: TypeAlias = Build | RuleSet
_REAL_TRIES = 60  # For shrinking one fault that our model lacks. Each takes seconds.


class Fault(Struct):
    quirk: str | None  # None: it is new, or a difference between two sides.
    figure: str
    expected: Any  # What the recount gives, or the other side.
    actual: Any
    seed: int
    scenario: list[Fields]
    file: str | None = None


class Hunt(Struct):
    faults: list[Fault]
    scenarios: int
    commands: int


def hunt(
    subject: Build | str,
    *,
    against: Build | str | None = None,
    scenarios: int = 20,
    commands: int = 400,
    seed: int = 0,
    shrinks: bool = True,
    out: PathLike | None = None,
    plugins: Sequence[Plugin] = (),
    progress: Progress | None = None,
) -> Hunt:
    """Each side is a build of Hadoop, or rules for our model. `out` receives the scenarios."""
    loaded = Plugins.load(plugins)
    sides = [
        s if isinstance(s, Build) else rule_set(s, loaded.quirks) for s in (subject, against) if s
    ]
    if out is not None:
        expect_empty(Path(out))
    hunter = _Hunter(sides, loaded)
    faults: dict[str, Fault] = {}
    for number in range(scenarios):
        for sign, played, wrong in hunter.faults_of(seed + number, commands, faults):
            if shrinks:
                played, wrong = hunter.shrunk(sign, played, wrong)
            quirk = sign if any(sign == quirk.name for quirk in loaded.quirks) else None
            faults[sign] = Fault(quirk, figure_name(wrong.path), *wrong[1:], seed + number, played)
        if progress:
            progress((number + 1) / scenarios)
    for number, fault in enumerate(faults.values() if out is not None else (), 1):
        path = Path(out or "", f"{fault.quirk or f'new-{number}'}.jsonl")
        with reporting_errors(str(path)):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_scenario(fault.scenario, path)
        fault.file = str(path)
    return Hunt(list(faults.values()), scenarios, hunter.played)


@dataclass
class _Hunter:
    sides: list[Side]
    plugins: Plugins
    played: int = 0

    @cached_property
    def known(self) -> RuleSet:
        """What we expect of the first side."""
        first = self.sides[0]
        if isinstance(first, RuleSet):
            return first
        return rule_set(first.release or tried_releases()[-1], self.plugins.quirks)

    def faults_of(
        self, seed: int, count: int, found: dict[str, Fault]
    ) -> Iterator[tuple[str, Commands, Wrong]]:
        """A fault's sign is its quirk, or else the kind of figure that it spoils."""
        features = frozenset.intersection(*(features_of(side.release) for side in self.sides))
        scenario, played, already = RandomScenario(seed, features), [], set[tuple[str, ...]]()
        with _Trial(self, self.sides) as trial:
            for command in scenario.commands(count):
                played.append(command)
                self.played += 1
                answer = trial.play(command)
                wrongs = trial.wrong()
                for wrong in {w.kind: w for w in wrongs if w.path not in already}.values():
                    for sign in trial.signs(wrong):
                        if sign not in found:
                            yield sign, list(played), wrong
                if "queues" not in answer or (wrongs and len(self.sides) > 1):
                    return
                already = {wrong.path for wrong in wrongs}
                scenario.observe(answer)

    def shrunk(self, sign: str, commands: Commands, wrong: Wrong) -> tuple[Commands, Wrong]:
        """On our quick model where that has the fault too; then once on the real thing."""
        on_model = len(self.sides) == 1 and any(sign == quirk.name for quirk in self.known.quirks)
        sides: list[Side] = [self.known] if on_model else self.sides
        tries = _REAL_TRIES if any(isinstance(side, Build) for side in sides) else float("inf")

        def still_shows(fewer: Commands) -> bool:
            nonlocal tries
            tries -= 1
            with suppress(InputError):  # Such as an ask for a resource type that has been cut.
                return tries >= 0 and self._shows(sides, fewer, sign, wrong.kind) is not None
            return False

        fewest = shrink(commands, still_shows)
        confirmed = self._shows(self.sides, fewest, sign, wrong.kind)
        return (fewest, confirmed) if confirmed else (commands, wrong)

    def _shows(self, sides: list[Side], commands: Commands, sign: str, kind: str) -> Wrong | None:
        with _Trial(self, sides) as trial:
            for command in commands:
                if not trial.started(command):
                    break
            if sides == [self.known] and not trial.may_show(sign):
                return None
            alike = (wrong for wrong in trial.wrong() if wrong.kind == kind)
            return next((wrong for wrong in alike if sign in trial.signs(wrong)), None)


class _Trial(ExitStack):
    """One scenario on each side. A lone side is recounted, and our model names its faults."""

    def __init__(self, hunter: _Hunter, sides: list[Side]) -> None:
        super().__init__()
        self._known = hunter.known
        self._players: list[Player] = [
            self.enter_context(player_of(s, hunter.plugins)) for s in sides
        ]
        own = self._players[0]
        self._model = own if isinstance(own, Model) else Model(hunter.known, hunter.plugins)
        self._recount = Recount(
            [quirk for quirk in hunter.known.quirks if quirk.kind == "definition"]
        )
        self._death: str | None = None

    def play(self, command: Fields) -> Figures:
        return self._players[0].answer() if self.started(command) else {}

    def started(self, command: Fields) -> bool:
        """Plays the command, and tells whether the RM runs."""
        lone = len(self._players) == 1
        try:
            for player in dict.fromkeys([*self._players, *([self._model] if lone else [])]):
                player.play(command)
        except RmDiedError as error:
            self._death = error.cause
            return False
        if not self._recount.needs(command):
            return True
        self._recount.follow(command, answer := self._players[0].answer())
        return (
            all("queues" in player.answer() for player in self._players[1:]) and "queues" in answer
        )

    def wrong(self) -> list[Wrong]:
        if self._death:
            return [Wrong(("running",), True, self._death)]
        answers = [player.answer() for player in self._players]
        if len(answers) == 1:
            return self._recount.wrong(answers[0]) if "queues" in answers[0] else []
        first = islice(answer_differences(*answers), 1)
        return [Wrong(path, theirs, ours) for path, ours, theirs in first]

    def may_show(self, sign: str) -> bool:
        """Far quicker than a recount, and most cuts fail it."""
        return all(
            self._model.may_show(quirk) for quirk in self._known.quirks if quirk.name == sign
        )

    def signs(self, wrong: Wrong) -> list[str]:
        """The quirks without which our model would not give that very figure."""
        quirks = [quirk for quirk in self._known.quirks if self._model.may_show(quirk)]
        if wrong.kind == STUCK and reservation_outlives_blacklisting in quirks:
            return [reservation_outlives_blacklisting.name]

        def gives_it(chosen: Sequence[Any]) -> bool:
            return bool(self._model.figure(wrong.path, chosen) == wrong.actual)

        if len(self._players) > 1 or not gives_it(quirks) or gives_it(()):
            return [wrong.kind]
        needed = [
            q.name for q in quirks if not gives_it([other for other in quirks if other is not q])
        ]
        return needed or [q.name for q in quirks if gives_it([q])][:1] or [wrong.kind]
