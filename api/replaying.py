"""replay: the figures at one moment."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from capledger.events import InputError
from capledger.events.replies import figures_of, laid_under
from capledger.folding import fold_to, resolved, up_to
from capledger.inputs.files import File, PathLike, Progress, writing
from capledger.inputs.saved import HISTORY_VERSION, HistoryHeader, open_saved
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.changes import touched_sections
from capledger.projections.diff import Comparison, Difference, Recorder, Replayed
from capledger.projections.ledger import Ledger
from capledger.projections.ledger_state import Position
from capledger.projections.moments import Moment
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import CORRECT, RuleSet, own_rule_set, rule_set


class Replay(Struct):
    figures: Figures
    rules: str
    at: Position
    release: str | None = None
    release_shows: list[Difference] = []  # `right` is what the input's own release would display.
    remarks: list[str] = []


def replay(
    *inputs: PathLike,
    conf: Sequence[PathLike] = (),
    rules: str = CORRECT,
    at: str | None = None,
    plugins: Sequence[Plugin] = (),
    save: PathLike | None = None,
    progress: Progress | None = None,
) -> Replay:
    """The figures at the end of the input, or `at` a moment. `save` keeps every step's too."""
    loaded, moment = Plugins.load(plugins), Moment.parse(at)
    chosen = rule_set(rules, loaded.quirks)
    with Inputs(inputs, conf, progress, chosen) as opened:
        if opened.saved:
            if at or save or chosen.quirks:
                raise InputError("saved figures can only be shown as they are", opened.saved.name)
            history, made_under = open_saved(opened.saved)
            history.skip_to_end()
            return Replay(history.whole(), made_under or CORRECT, history.position)
        if save is None:
            ledger = fold_to(opened, loaded, moment)
        else:
            ledger = _fold_and_save(opened, loaded.ledger(), chosen, moment, Path(save))
    side, release = Replayed(ledger, chosen.quirks), ledger.books.cluster.started.release
    own = own_rule_set(release, loaded.quirks)
    shows = Comparison(side, Replayed(ledger, own.quirks), in_step=True).conclude() if own else []
    remarks = [
        ledger.summary,
        *ledger.remarks,
        chosen.remark,
        own.remark if own and shows else None,
    ]
    figures = side.whole()
    if ledger.books.opening and (replies := ledger.books.cluster.replies) and at is None:
        figures = laid_under(figures, figures_of(replies))
        remarks.append("What no log tells is as the RM's last replies give it, right or wrong.")
    said = list(dict.fromkeys(filter(None, remarks)))
    return Replay(figures, rules, ledger.position, release, shows, said)


def _fold_and_save(inputs: Inputs, ledger: Ledger, rules: RuleSet, to: Moment, out: Path) -> Ledger:
    if out.exists() and File(str(out), out).kind != "history":
        raise InputError("it exists, and is not saved figures; choose another name", str(out))
    recorder, encode = Recorder(Replayed(ledger, rules.quirks)), msgspec.json.encode
    with writing(out) as stream, inputs.applying_to(ledger):
        stream.write(encode(HistoryHeader("figures", HISTORY_VERSION, rules.name)) + b"\n")
        for event in up_to(resolved(inputs, to), inputs.events(), inputs, ledger):
            touched = touched_sections(event, ledger.books.cluster)
            ledger.apply(event)
            if touched != []:
                stream.write(encode(recorder.change(touched, ledger.position)) + b"\n")
    return ledger
