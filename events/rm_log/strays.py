"""Scheduler lines that no other shape fits. They are counted, so that no silence is mistaken."""

from typing import Final

from capledger.events import LinePassedOver
from capledger.events.rm_log.run import Run
from capledger.events.rm_log.shapes import Shapes

shapes: Shapes = Shapes()
ANY_TOPIC: Final = "any"
_FROM_THE_SCHEDULER = "|".join(
    f"(?<={name}{after})"
    for name in ("Scheduler", "Queue", "SchedulerNode", "SchedulerApp", "AppAttempt", "Allocator")
    for after in (": ", " - ")
)
_BEGINS_LIKE_OURS = (
    r"Assigned container |Released container |Reserved container[ =]|Accepted application "
    r"|Application (?:added|removed) - |(?:Added|Removed) node |movedContainer "
)
_NAMES_AN_ID = r"(?=(?:[^_\n]*+_){{1,40}}?(?<=ntainer_|ication_|attempt_)[e\d])"
# These name a container or an app, and change nothing that other lines do not tell.
_HARMLESS = "|".join(
    (
        r"Added Application Attempt|Application Attempt \S+ is done|Application attempt \S+ rel",
        r"Completed container|Null container completed|Allocation proposal|Skip|Trying to",
        r"Application:? \S+ is submitted|Allocation for application|Releasing reservation",
        r"Failed to submit|Couldn't find application|Queue \S+ (?:is STOPPED|already has)",
        r"There's something wrong|Recovering container|Container Container: ",
        r"(?:assigned|completed)Container (?:application|container)=",
        r"Priority '|Making reservation|Updated reserved",
        r"Container \S+ (?:of finished|completed|is already)|Unknown application|Killing container",
        r"Transferring|Calling allocate|[Nn]ot starting application|Application \S+ from user",
    )
)


@shapes.reads(
    rf"(?:(?={_BEGINS_LIKE_OURS})|(?:{_FROM_THE_SCHEDULER}){_NAMES_AN_ID})(?!{_HARMLESS})",
    ANY_TOPIC,
    at_debug=False,
)
def stray(run: Run) -> None:
    run.emit(LinePassedOver())
