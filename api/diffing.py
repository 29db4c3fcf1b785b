"""diff: what changes between rule sets, configurations, moments, inputs or versions of code."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import zip_longest

from msgspec import Struct

from capledger.events import InputError
from capledger.events.replies import figures_of
from capledger.folding import fold_to, resolved, up_to
from capledger.inputs.files import PathLike, Progress
from capledger.inputs.played import Answered, Simulated, Step
from capledger.inputs.saved import open_saved
from capledger.inputs.scenarios import Scenario
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.diff import Comparison, Difference, History, Replayed
from capledger.projections.diff.lookout import Lookout
from capledger.projections.diff.stepping import steps_through
from capledger.projections.moments import Moment
from capledger.projections.rule_sets import CORRECT, RuleSet, rule_set
from capledger.projections.simulation import Simulation
from capledger.sizing import Sizes, sized

_HISTORY = "The recorded decisions are history: only bookkeeping and limits were compared."
_APART = "The two sides do not follow the same events, so only their last figures were compared."


class Diff(Struct):
    differences: list[Difference]
    remarks: list[str]


@dataclass(frozen=True)
class _Source:
    inputs: Inputs
    rules: str | None
    moment: Moment
    plugins: Plugins

    def rule_set(self, remarks: list[str]) -> RuleSet:
        rules = rule_set(self.rules or CORRECT, self.plugins.quirks)
        remarks += filter(None, [rules.remark])
        return rules


def diff(
    *inputs: PathLike,
    conf: Sequence[PathLike] = (),
    rules: str | None = None,
    at: str | None = None,
    plugins: Sequence[Plugin] = (),
    to: Sequence[PathLike] = (),
    to_conf: Sequence[PathLike] = (),
    to_rules: str | None = None,
    to_at: str | None = None,
    to_plugins: Sequence[Plugin] = (),
    cluster: Sizes = (),
    progress: Progress | None = None,
) -> Diff:
    """Each `to…` changes that one thing for the right-hand side; `to_plugins` adds to it.

    The rules default to those that saved figures were made under, or else to `correct`.
    `cluster` gives its size to configurations that are compared without a log.
    """
    if not (to or to_conf or to_rules or to_at or to_plugins):
        raise InputError("nothing to compare with: give --to, --to-conf, --to-rules or --to-at")
    with ExitStack() as cleanup:
        opened = cleanup.enter_context(Inputs(inputs, conf, progress))
        left = _Source(opened, rules, Moment.parse(at), Plugins.load(plugins))
        right = replace(left, rules=to_rules or rules, moment=Moment.parse(to_at or at))
        if to:
            other = cleanup.enter_context(Inputs(to, to_conf or conf, progress))
            right = replace(right, inputs=other)
        elif to_conf:
            right = replace(right, inputs=opened.what_if(to_conf))
        if to_plugins:
            right = replace(right, plugins=Plugins.load([*plugins, *to_plugins]))
        remarks: list[str] = []
        if left.inputs.files or left.inputs.replies or right.inputs.files:
            rival = bool(to_rules) and not (to or to_conf)
            comparison = _compare(left, right, remarks, rival=rival)
        else:
            comparison = Comparison(*(_configured(s, cluster, remarks) for s in (left, right)))
        return Diff(comparison.conclude(), list(dict.fromkeys(remarks)))


def _compare(left: _Source, right: _Source, remarks: list[str], *, rival: bool) -> Comparison:
    """Step by step, wherever the two sides can be followed together."""
    is_one_log = left.inputs.files is right.inputs.files and not left.inputs.scenario
    ours = _played(left, remarks) if rival or not is_one_log else None
    if ours and (theirs := _played(right, remarks, rival=rival)):
        return _compare_by_command(ours, theirs, left.inputs.progress, remarks)
    if left.inputs.saved or right.inputs.saved:
        return _compare_with_saved(left, right, remarks)
    if is_one_log and left.moment == right.moment:
        return _compare_in_step(left, right, remarks)
    with_replies = left.inputs.only_replies != right.inputs.only_replies
    return Comparison(_at_end(left, remarks), _at_end(right, remarks), only_shared=with_replies)


def _replayed(source: _Source, remarks: list[str], shared: Replayed | None = None) -> Replayed:
    quirks = source.rule_set(remarks).quirks
    return Replayed(shared.ledger if shared else source.plugins.ledger(), quirks)


def _at_end(source: _Source, remarks: list[str]) -> Replayed | History:
    if source.inputs.only_replies:
        return History(iter(()), figures_of(source.inputs.replies[-1].replies))
    rules = source.rule_set(remarks)
    ledger = fold_to(source.inputs.decided_by(rules), source.plugins, source.moment)
    remarks += [ledger.summary, *ledger.remarks]
    return Replayed(ledger, rules.quirks)


def _configured(source: _Source, cluster: Sizes, remarks: list[str]) -> History:
    if not source.inputs.properties:
        raise InputError("give an RM log, an event log, a store, a scenario or a configuration")
    result = sized([source.inputs.properties], cluster, source.rule_set(remarks), source.plugins)
    remarks += result.remarks
    refused = result.refusal and result.refusal.cause
    return History(iter(()), {"refused": refused} | result.figures)


def _played(
    source: _Source, remarks: list[str], *, rival: bool = False
) -> Simulated | Answered | None:
    """A recording stands for the RM's own answers. Its `rival` is our scheduler on its scenario."""
    inputs = source.inputs
    if source.moment != Moment():
        return None
    if file := inputs.sole("answers"):
        return Answered(file, file.name)
    if inputs.recording and not (rival or source.rules):
        return Answered(inputs.recording[1], inputs.recording[0].name)
    if rival and inputs.recording:
        scenario = Scenario(inputs.recording[0], {})
    elif inputs.scenario:
        scenario = Scenario(inputs.scenario, inputs.properties)
    else:
        return None
    rules = source.rule_set(remarks)
    simulation = Simulation(source.plugins.ledger(rules.quirks), rules, scenario.file.name)
    return Simulated(scenario, simulation, rules.quirks)


def _compare_by_command(
    left: Simulated | Answered,
    right: Simulated | Answered,
    progress: Progress | None,
    remarks: list[str],
) -> Comparison:
    comparison = Comparison(left, right, only_shared=Answered in (type(left), type(right)))
    for ours, theirs in zip_longest(left.steps(progress), right.steps(None)):
        if ours is None or theirs is None:
            comparison.forget_places()
            remarks.append(_APART)
        elif ours[0] is None or theirs[0] is None:
            comparison.compare(None, ours[1])
        else:
            comparison.compare(dict.fromkeys([*ours[0], *theirs[0]]), ours[1])
    return comparison


def _compare_in_step(left: _Source, right: _Source, remarks: list[str]) -> Comparison:
    ours = _replayed(left, remarks)
    shared = left.inputs is right.inputs and left.plugins == right.plugins
    theirs = _replayed(right, remarks, ours if shared else None)
    comparison = Comparison(ours, theirs, in_step=True)
    sides = [(left, ours), *([] if shared else [(right, theirs)])]
    for touched, position in _steps(sides, comparison.lookout):
        comparison.compare(touched, position)
    remarks += [ours.ledger.summary, *ours.ledger.remarks, *theirs.ledger.remarks, _HISTORY]
    return comparison


def _steps(sides: list[tuple[_Source, Replayed]], lookout: Lookout) -> Iterator[Step]:
    source, ledger = sides[0][0], sides[0][1].ledger
    inputs = source.inputs
    ledgers = [(side.ledger, own.inputs.overlay()) for own, side in sides]
    with inputs.applying_to(ledger):
        events = up_to(resolved(inputs, source.moment), inputs.recorded(), inputs, ledger)
        yield from steps_through(events, ledgers, lookout)


def _compare_with_saved(left: _Source, right: _Source, remarks: list[str]) -> Comparison:
    saved = [open_saved(file) if file else None for file in (left.inputs.saved, right.inputs.saved)]
    if left.inputs.files is right.inputs.files or (all(saved) and right.moment != Moment()):
        raise InputError("saved figures cannot be changed; compare them --to a log or to others")
    made_under = next(rules for _, rules in filter(None, saved))
    sides: list[History | Replayed] = []
    steps: list[Iterator[Step]] = []
    for source, opened in zip((left, right), saved, strict=True):
        if opened:
            sides.append(opened[0])
            steps.append(opened[0].steps())
        else:
            source = replace(source, rules=source.rules or made_under)
            source = replace(source, inputs=source.inputs.decided_by(source.rule_set(remarks)))
            sides.append(side := _replayed(source, remarks))
            steps.append(_steps([(source, side)], Lookout()))
    comparison = Comparison(*sides)
    stops_early = left.moment != Moment() or right.moment != Moment()
    if not _follow_together(comparison, steps[:: -1 if saved[0] else 1], stops_early):
        comparison.forget_places()
        remarks.append(_APART)
    remarks += (remark for s in sides if isinstance(s, Replayed) for remark in s.ledger.remarks)
    return comparison


def _follow_together(comparison: Comparison, steps: list[Iterator[Step]], early: bool) -> bool:
    """Takes both sides to their ends, or as far as the first goes if it stops `early`."""
    leading, following = steps
    together = True
    for touched, position in leading:
        theirs, their_position = next(following, ([], None))
        together &= their_position is not None and their_position.line == position.line
        if together:
            both = None if touched is None else dict.fromkeys([*touched, *(theirs or ())])
            comparison.compare(both, position)
    if together and early:
        return True
    return sum(1 for _ in following) == 0 and together
