"""The jobs: a task reads each cluster, and after a shuffle a task may fold each run of its RM."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from typing import Any, Generic, TypeAlias, TypeVar

from capledger.events import InputError
from capledger.fleet.places import Place, places
from capledger.fleet.runs import Parcel, Reading, parcels
from capledger.fleet.shipping import Shipped
from capledger.inputs.files import PathLike
from capledger.plugins import Plugins

Result = TypeVar("Result")
Fold: TypeAlias = Callable[[Plugins, Iterator[Parcel]], Result]
_Key: TypeAlias = tuple[int, int, int]  # The cluster, the run or else 0, and the parcel.
_TASKS_TO_A_CORE = 2


@dataclass
class Outcome(Generic[Result]):
    """Unusable input is one too. Raised, it would be tried again and then end the whole job."""

    results: list[Result] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    error: str | None = None


def on_each_cluster(
    clusters: Sequence[PathLike],
    work: Callable[[str, list[str]], Result],
    master: str | None,
    plugins: Shipped,
) -> dict[str, tuple[str, Outcome[Result]]]:
    """`work` gets the paths of a cluster and of the plugins. The first is returned with it."""

    def task(place: Place) -> tuple[str, tuple[str, Outcome[Result]]]:
        path = place.name
        try:
            with place.on_this_machine() as path, plugins.unpacked() as files:
                return place.name, (path, Outcome([work(path, files)]))
        except InputError as error:
            return place.name, (path, Outcome(error=str(error).replace(path, place.name)))

    with _spark(master) as context:
        found = places(clusters, context)
        return dict(context.parallelize(found, len(found)).map(task).collect())


def on_each_run(
    clusters: Sequence[PathLike], fold: Fold[Result], master: str | None, plugins: Shipped
) -> dict[str, Outcome[Result]]:
    with _spark(master) as context:
        found = places(clusters, context)
        count = len(found)
        tasks = _TASKS_TO_A_CORE * max(context.defaultParallelism, count)
        parts = (
            context.parallelize(list(enumerate(found)), count)
            .flatMap(_read)
            .repartitionAndSortWithinPartitions(tasks, lambda key: key[0] + key[1] * count)
            .mapPartitions(partial(_fold_runs, fold, plugins))
            .collect()
        )
    outcomes = {place.name: Outcome[Result]() for place in found}
    for (cluster, _), part in sorted(parts, key=lambda pair: pair[0]):
        whole = outcomes[found[cluster].name]
        whole.results += part.results
        whole.remarks += part.remarks
        whole.error = whole.error or part.error
    return outcomes


def _read(cluster: tuple[int, Place]) -> Iterator[tuple[_Key, Parcel | Reading]]:
    for number, part in enumerate(parcels(cluster[1])):
        yield (cluster[0], part.run if isinstance(part, Parcel) else 0, number), part


def _fold_runs(
    fold: Fold[Result], plugins: Shipped, parts: Iterable[tuple[_Key, Any]]
) -> Iterator[tuple[tuple[int, int], Outcome[Result]]]:
    for (cluster, run), group in groupby(parts, lambda pair: pair[0][:2]):
        own = (part for _, part in group)
        outcome = Outcome[Result]()
        try:
            if run:
                with plugins.unpacked() as files:
                    outcome.results.append(fold(Plugins.load(files), own))
            else:
                outcome.remarks, outcome.error = next(own)
        except InputError as error:
            outcome.error = str(error)
        yield (cluster, run), outcome


@contextmanager
def _spark(master: str | None) -> Iterator[Any]:
    """A context that is running already is used, and left running."""
    if not find_spec("pyspark"):
        raise InputError('Spark needs an extra: pip install ".[spark]"')
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java: put it on the PATH, or set JAVA_HOME")
    from py4j.protocol import Py4JJavaError
    from pyspark import SparkContext

    running = SparkContext._active_spark_context
    if not running and (master or "").startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # It is known to have capledger.
    try:
        context = running or SparkContext(master, "capledger")
        try:
            yield context
        finally:
            if not running:
                context.stop()
    except Py4JJavaError as error:
        raise InputError(f"Spark has failed: {_cause(str(error.java_exception))}") from None


def _cause(message: str) -> str:
    """The end of a Python traceback in it, or else its first line."""
    raised = re.findall(r"(?m)^\w+Error: .*", message)
    cause: str = raised[-1] if raised else message.partition("\n")[0]
    if "No module named 'capledger'" in cause:
        return f"{cause}; executors need it in the Python that PYSPARK_PYTHON names"
    return cause
