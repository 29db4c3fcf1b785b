"""history: figures over time, and what each queue and user has had of the cluster."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from capledger.events import UNKNOWN, InputError, queues_named
from capledger.folding import up_to
from capledger.inputs.files import PathLike, Progress
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.moments import Moment
from capledger.projections.rule_sets import CORRECT, rule_set
from capledger.projections.timeline import MEASURES, Clock, Metering, Series, Totals, Tracking

DEFAULT_FIGURES = "usedMB", "guaranteedMB"
_PARTIAL = (
    "The input starts in mid-run, has a gap, or does not name every app's queue, so it cannot tell"
    " all that queues and users held. Those totals are unknown; what it does tell is a lower bound."
)


class History(Struct):
    clock: Literal["time", "event"]  # By the event clock, each event lasts one "second".
    times: list[str | int]  # At which each bucket starts.
    bucket_seconds: float
    series: list[Series]
    totals: Totals
    remarks: list[str]


def history(
    *inputs: PathLike,
    conf: Sequence[PathLike] = (),
    rules: str = CORRECT,
    plugins: Sequence[Plugin] = (),
    queues: Sequence[str] = (),
    figures: Sequence[str] = DEFAULT_FIGURES,
    partition: str = "",
    apps: bool = False,
    progress: Progress | None = None,
) -> History:
    """`rules`, `queues`, `figures` and `partition` choose the series; the totals cover all.

    With `apps`, each app's own totals are kept too, and memory grows with their number.
    """
    loaded = Plugins.load(plugins)
    chosen, ledger = rule_set(rules, loaded.quirks), loaded.ledger()
    clock = Clock(ledger)
    metering = Metering(ledger, clock, keep_apps=apps)
    tracking = Tracking(ledger, clock, [*map(_figure_named, figures)], chosen.quirks, partition)
    with Inputs(inputs, conf, progress, chosen) as opened, opened.applying_to(ledger):
        if opened.only_replies:
            raise InputError("replies tell of one moment; a history needs the RM's log")
        ledger.fold(up_to(Moment(), opened.events(), opened, ledger))
    totals, series = metering.conclude(), _of_queues(tracking.conclude(), queues)
    others = sorted(tracking.partitions_seen - {partition, "", UNKNOWN})
    if partition and partition not in tracking.partitions_seen:
        raise InputError(f"the input has no partition {partition!r}")
    remarks = [ledger.summary, *ledger.remarks, chosen.remark, *clock.remarks]
    remarks += [_PARTIAL] if totals.partial else []
    if others and figures and not partition:
        remarks.append(
            f"The series are of the default partition; there is also {', '.join(others)}."
        )
    return History(
        "time" if clock.is_timed else "event",
        [clock.label(tick) for tick in tracking.starts],
        tracking.width / clock.ticks_per_unit,
        series,
        totals,
        list(dict.fromkeys(filter(None, remarks))),
    )


def _figure_named(name: str) -> str:
    for known in MEASURES:
        if name.lower() in (known.lower(), known.lower().removesuffix("mb")):
            return known
    raise InputError(f"there is no figure {name!r}; choose from {', '.join(MEASURES)}")


def _of_queues(series: list[Series], names: Sequence[str]) -> list[Series]:
    paths: set[str] = set()
    for name in names if series else ():
        matching = queues_named(name, {one.queue for one in series})
        if not matching:
            raise InputError(f"the input has no queue {name!r}")
        paths.update(matching)
    return [one for one in series if one.queue in paths] if names else series
