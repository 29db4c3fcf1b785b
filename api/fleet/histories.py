"""history, of each cluster of a fleet."""

from collections.abc import Sequence

from msgspec import Struct

from capledger.fleet.job import on_each_cluster
from capledger.fleet.shipping import Shipped
from capledger.histories import DEFAULT_FIGURES, History, history
from capledger.inputs.files import PathLike
from capledger.projections.rule_sets import CORRECT


class FleetHistory(Struct):
    clusters: dict[str, History]
    unusable: dict[str, str]  # The other clusters, each with the cause.


def history_of_fleet(
    *clusters: PathLike,
    master: str | None = None,
    rules: str = CORRECT,
    plugins: Sequence[PathLike] = (),
    queues: Sequence[str] = (),
    figures: Sequence[str] = DEFAULT_FIGURES,
    partition: str = "",
    apps: bool = False,
) -> FleetHistory:
    """A cluster's runs share one clock and one set of buckets, so they stay in one task."""

    def work(cluster: str, files: list[str]) -> History:
        return history(
            cluster,
            rules=rules,
            plugins=files,
            queues=queues,
            figures=figures,
            partition=partition,
            apps=apps,
        )

    fleet = FleetHistory({}, {})
    outcomes = on_each_cluster(clusters, work, master, Shipped(plugins, rules))
    for name, (path, outcome) in outcomes.items():
        if outcome.error:
            fleet.unusable[name] = outcome.error
        else:
            own = fleet.clusters[name] = outcome.results[0]
            own.remarks = [remark.replace(path, name) for remark in own.remarks]
    return fleet
