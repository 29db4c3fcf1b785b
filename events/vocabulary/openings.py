"""Events of a log that starts in mid-run. What it leaves out is an opening balance."""

from typing import Final, Literal

from capledger.events.vocabulary.apps import (
    AppActivated,
    AppMoved,
    AppSubmitted,
    AttemptStarted,
    ContainerUnreserved,
)
from capledger.events.vocabulary.cluster import (
    NodeAdded,
    NodeRelabelled,
    PartitionAdded,
    QueueCreated,
)
from capledger.events.vocabulary.event import Event
from capledger.events.vocabulary.resource import NOTHING, Resource

UNKNOWN: Final = "(unknown)"  # In place of the name of a leaf, a user or a partition.


class Found(Event, frozen=True):
    """The input tells only now what has been so for some time. No total of the RM changes."""

    facts: tuple[
        QueueCreated
        | PartitionAdded
        | NodeAdded
        | NodeRelabelled
        | AppSubmitted
        | AttemptStarted
        | AppActivated
        | AppMoved
        | ContainerUnreserved,
        ...,
    ]


class OpeningChanged(Event, frozen=True):
    """Totals change, or may change, by something that the facts do not hold or cannot place.

    `above` is the queue `owner`, its ancestors, and its `user`. `below` is any queue or user under
    it. `node` is the node `owner`, or any.
    """

    reach: Literal["above", "below", "node", "cluster"]
    owner: str = ""
    user: str = ""
    certain: bool = False
    hinges_on: str | None = None  # The node, or container, whose unknown label decides.
    size: Resource | None = NOTHING  # None: by an unknown amount, and so are the counts.
    counts: dict[str, int] = {}  # By the names that reports have for them.
    in_flight: bool = False  # An AM's release, which the next totals may not have yet.
