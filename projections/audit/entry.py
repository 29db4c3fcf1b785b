"""What an audit reports."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

from capledger.projections.figures import Path, figure_name, section_of
from capledger.projections.ledger_state import Position
from capledger.projections.quirk import Quirk
from capledger.projections.wording import error_in_words, figure_in_words, seen_in_words

Evidence: TypeAlias = Literal["observed", "predicted", "suspected"]


class Entry(Struct, kw_only=True):
    """One cause, placed at the line that causes it, or else at the first that shows it."""

    quirk: str | None = None
    kind: str
    evidence: Evidence
    queue: str | None = None
    figure: str = ""
    expected: Any = None
    actual: Any = None
    file: str | None
    line: int
    time: str | None
    event: int
    count: int = 1  # How many of the RM's figures show it; 1 if none does.
    message: str = ""
    cause: str | None = None
    seen: str | None = None
    last_agreed_line: int | None = None
    effect: str | None = None
    remedy: str = ""

    @classmethod
    def at(cls, place: Position, quirk: Quirk | None, evidence: Evidence) -> "Entry":
        entry = cls(
            kind="unexplained",
            evidence=evidence,
            file=place.file,
            line=place.line,
            time=place.time,
            event=place.event,
        )
        if quirk:
            entry.quirk, entry.kind = quirk.name, quirk.kind
            entry.effect, entry.remedy = quirk.effect or None, quirk.remedy
        return entry

    @classmethod
    def unexplained_in(
        cls, place: Position, reply: str, path: Path, expected: object, actual: object
    ) -> "Entry":
        entry = cls.at(place, None, "observed")
        entry.file, entry.line = reply, 1
        entry.concerns(path, expected, actual)
        entry.seen = seen_in_words(reply, path, expected, actual)
        entry.remedy = (
            "check that the reply is this RM's; if so, this may be a bug that we do not know"
        )
        return entry

    def concerns(self, path: Path, expected: object, actual: object) -> None:
        section = section_of(path)
        self.queue = section[1] if section[:1] == ("queues",) else None
        self.figure, self.expected, self.actual = figure_name(path), expected, actual
        owner = section[1] if section else "the cluster"
        verb = "is" if self.evidence == "observed" else "would be"
        error = error_in_words(path, expected, actual)
        self.message = f"{owner}: {figure_in_words(path)} {verb} {error}"

    @property
    def is_finding(self) -> bool:
        return self.kind != "display" and self.evidence != "suspected"


class Audit(Struct):
    findings: list[Entry]
    notes: list[Entry]
    checked: int  # The RM's own figures that were compared with the books.
    unchecked: int  # Those that were not, because the input does not tell what they should be.
    runs: int
    releases: list[str]
    first_time: str | None
    last_time: str | None
    lines_not_understood: int
    remarks: list[str]
