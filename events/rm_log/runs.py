"""Lines that start a run of the RM."""

from capledger.events import RemarkMade, RmStarted
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes

shapes = Shapes()


@shapes.reads(r"Starting (\w+)(?=\s*\n[^\n]*STARTUP_MSG)")
def banner(run: Run, daemon: str) -> None:
    run.in_rm_banner = daemon == "ResourceManager"


@shapes.reads(r"version = (\d[^ \r\n]*+)")
def version(run: Run, release: str) -> None:
    if run.in_rm_banner:
        run.release, run.in_rm_banner = release, False


@shapes.reads(r"Using Scheduler: {word}")
def scheduler_created(run: Run, class_name: str) -> None:
    """Also printed when an RM of an HA pair goes to standby, which empties its books."""
    run.restart()
    if class_name.endswith("CapacityScheduler"):
        run.scheduler = "capacity"
        run.emit(RmStarted(run.release, "capacity", asks_logged=False))
        run.configuration.begin()
    elif class_name.endswith("FairScheduler"):
        run.scheduler = "fair"
        run.emit(RmStarted(run.release, "fair", asks_logged=False))
        run.queues.add("root", leaf=False)
    else:
        run.emit(RemarkMade(f"A run of {class_name} is left out: we do not read that scheduler."))
    remark_on_lines_passed_over(run)


def remark_on_lines_passed_over(run: Run) -> None:
    if run.passed_over:
        first, last, count = run.passed_over
        where = f"{count} scheduler lines from line {first} to {last}"
        run.emit(RemarkMade(f"{where} are left out: the start of their run is not in the input."))
        run.passed_over = []
