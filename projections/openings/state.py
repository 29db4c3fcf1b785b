"""What is known of the opening balances, as data that can be stored."""

from msgspec import Struct

from capledger.events import OpeningChanged, Resource


class Balance(Struct):
    amount: Resource  # A count is kept as its memory.
    doubts_seen: int
    soft: bool = False  # It is from replies, or from a race, so the next total overrules it.


class Doubt(Struct):
    """A change that may have happened, once or several times."""

    change: OpeningChanged
    numbers: list[int]  # Among all doubts, of each time.


class OpeningState(Struct):
    balances: dict[str, Balance] = {}
    # Each in the order of their last times.
    node_doubts: list[Doubt] = []
    other_doubts: list[Doubt] = []
    doubts_noted: int = 0
    doubts_dropped: int = 0  # The oldest are.
    unlabelled: set[str] = set()  # Nodes whose containers have shown in a total, and so have none.
    earlier_apps: set[str] = set()
    racing: int = 0  # For how many more reports a release may be in flight.
