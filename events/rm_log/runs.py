"""Lines that start a run of the RM, and the start of one that the log joins later."""

from capledger.events import ROOT, UNKNOWN, RemarkMade, RmStarted
from capledger.events.rm_log import earlier
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes

shapes: Shapes = Shapes()


@shapes.reads(r"Starting (\w+)(?=\s*\n)")
def banner(run: Run, daemon: str) -> None:
    run.in_rm_banner = daemon == "ResourceManager"


@shapes.reads(r"version = (\d[^ \r\n]*+)")
def version(run: Run, release: str) -> None:
    if run.in_rm_banner:
        run.release, run.in_rm_banner = release, False


@shapes.reads(r"Using Scheduler: {word}")
def scheduler_created(run: Run, class_name: str) -> None:
    """Also printed when an RM of an HA pair goes to standby, which empties its books."""
    _start(run, class_name, mid_run=False)
    if run.scheduler == "capacity":
        run.configuration.begin()


@shapes.reads(r"Error starting ResourceManager")
def start_failed(run: Run) -> None:
    """Mostly because another is running already, whose lines then go on in the same file."""
    if not run.nodes:
        run.restart()


def join(run: Run, scheduler: str, *, after_gap: bool) -> None:
    _start(run, scheduler or "CapacityScheduler", mid_run=True, after_gap=after_gap)
    if run.scheduler != "other":
        earlier.add_partition(run, UNKNOWN)
        run.emit(
            RemarkMade(
                f"{'Lines are missing before it' if after_gap else 'It starts in mid-run'}, so each"
                " total is checked from its first print on. Whether that was right stays unknown,"
                " and so does every figure that a log does not print."
            )
        )


def _start(run: Run, class_name: str, *, mid_run: bool, after_gap: bool = False) -> None:
    run.restart()
    run.mid_run = mid_run
    if not class_name.endswith(("CapacityScheduler", "FairScheduler")):
        run.scheduler = "other"
        run.emit(RemarkMade(f"A run of {class_name} is left out: we do not read that scheduler."))
        return
    started = RmStarted(
        run.release,
        "fair" if class_name.endswith("FairScheduler") else "capacity",
        asks_logged=False,
        opening="gap" if after_gap else "mid_run" if mid_run else "empty",
    )
    run.scheduler = started.scheduler
    run.emit(started)
    if mid_run or run.scheduler == "fair":
        run.queues.add(ROOT, leaf=False)
