"""capacities: what a configuration gives each queue, or why the RM would refuse it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from msgspec import Struct

from capledger.core import commands
from capledger.core.settings import SettingError
from capledger.core.units import vector
from capledger.events import InputError, Partition, Resource
from capledger.events.properties import PREFIX, in_full
from capledger.inputs import configuration
from capledger.inputs.files import File, PathLike
from capledger.plugins import Plugin, Plugins
from capledger.projections.diff import Replayed
from capledger.projections.projection import Figures
from capledger.projections.rule_sets import CORRECT, RuleSet, rule_set
from capledger.projections.simulation import Simulation

Sizes = Mapping[Partition, Resource] | Sequence[str]
_NO_CLUSTER = "Without --cluster, the cluster is empty: its queues have shares, but no resources."


class Refusal(Struct):
    key: str
    cause: str


class Capacities(Struct):
    figures: Figures  # As `replay` gives them; empty if the file is refused.
    refusal: Refusal | None
    rules: str
    remarks: list[str]


def capacities(
    conf: PathLike,
    *,
    cluster: Sizes = (),
    rules: str = CORRECT,
    refreshing: PathLike | None = None,
    plugins: Sequence[Plugin] = (),
) -> Capacities:
    """`cluster` has each partition's size, or texts such as `gpu:memory=512Gi,vcores=64`.

    With `refreshing`, the file is checked as a refresh of an RM that runs with that one.
    """
    loaded = Plugins.load(plugins)
    chosen = rule_set(rules, loaded.quirks)
    new, old = _keys(conf), None if refreshing is None else _keys(refreshing)
    if old is not None and (refusal := sized([old], cluster, chosen, loaded).refusal):
        raise InputError(f"the RM would not start with it: {refusal.cause}", str(refreshing))
    return sized([new] if old is None else [old, new], cluster, chosen, loaded)


def sized(
    in_turn: Sequence[dict[str, str]], cluster: Sizes, rules: RuleSet, plugins: Plugins
) -> Capacities:
    """The RM starts with the first configuration, and is refreshed with any other."""
    sizes, simulation = _partition_sizes(cluster), Simulation(plugins.ledger(rules.quirks), rules)
    remarks = list(filter(None, [rules.remark, None if sizes else _NO_CLUSTER]))
    first, *later = map(in_full, in_turn)
    types = ",".join(sorted({name for size in sizes.values() for name in size.others}))
    try:
        simulation.play(commands.Configure(first | {"yarn.resource-types": types}))
        _add_nodes(simulation, sizes)
        for keys in later:
            if simulation.play(commands.Refresh(dict.fromkeys(first, "") | keys)):
                assert simulation.refusal
                raise simulation.refusal
    except SettingError as error:
        return Capacities({}, Refusal(PREFIX + error.key, error.cause), rules.name, remarks)
    for label in simulation.ledger.books.cluster.settings.labels_in_use():
        simulation.play(commands.AddLabel(label))
    return Capacities(Replayed(simulation.ledger, rules.quirks).whole(), None, rules.name, remarks)


def _add_nodes(simulation: Simulation, sizes: dict[Partition, Resource]) -> None:
    """One for each partition."""
    for label, size in sizes.items():
        simulation.play(commands.AddLabel(label))
        node = commands.AddNode(
            label or "default", label, memory=size.memory, vcores=size.vcores, others=size.others
        )
        if refused := simulation.play(node):
            raise InputError(f"--cluster: {refused}")


def _keys(conf: PathLike) -> dict[str, str]:
    with ExitStack() as cleanup:
        file = File.at(conf, cleanup)
        keys = configuration.unchecked([file])
        if not any(key.startswith(PREFIX) for key in in_full(keys)):
            raise InputError(
                "it has no key of the Capacity Scheduler, the only one whose shares we work out",
                file.name,
            )
        return keys


def _partition_sizes(cluster: Sizes) -> dict[Partition, Resource]:
    if isinstance(cluster, Mapping):
        return dict(cluster)
    sizes = {}
    for text in [cluster] if isinstance(cluster, str) else cluster:
        parts = re.fullmatch(r"\s*(?:([\w-]*)\s*:)?(.*)", text, re.DOTALL)
        assert parts
        try:
            size = vector(f"[{parts[2]}]").absolute()
        except ValueError:
            size = None
        if not (size and size.memory and size.vcores):
            raise InputError(f"write --cluster [LABEL:]memory=MB,vcores=N, not {text!r}")
        sizes[parts[1] or ""] = size
    return sizes
