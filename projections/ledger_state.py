"""How far a ledger has come, and all that it holds, as data that can be stored."""

from msgspec import Struct

from capledger.core import Facts
from capledger.projections.accounts import Account, Sums
from capledger.projections.openings.state import OpeningState


class Position(Struct, frozen=True):
    """The last event applied."""

    event: int = 0
    run: int = 0
    file: str | None = None
    line: int = 0
    time: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else f"event {self.event}"


class Coverage(Struct):
    """What has been read."""

    releases: list[str] = []
    first_time: str | None = None
    lines_not_understood: int = 0


class LedgerState(Struct):
    position: Position
    remarks: list[str]
    facts: Facts
    accounts: list[tuple[Account, Sums]]
    errors: dict[str, list[tuple[Account, Sums]]]
    opening: OpeningState | None
    coverage: Coverage
