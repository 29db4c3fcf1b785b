"""Every shape that we read, and the messages in the cells of a scanned block."""

from typing import Final

from mypy_extensions import mypyc_attr

from capledger.events.rm_log import (
    allocations,
    apps,
    asks,
    completion_totals,
    completions,
    fair,
    moves,
    nodes,
    queues,
    reservations,
    resizes,
    runs,
    strays,
)
from capledger.events.rm_log.shapes import Shape

SHAPES: Final = [  # The commonest first.
    *allocations.shapes.known,
    *completions.shapes.known,
    *reservations.shapes.known,
    *apps.shapes.known,
    *nodes.shapes.known,
    *moves.shapes.known,
    *fair.shapes.known,
    *runs.shapes.known,
    *completion_totals.shapes.known,
    *queues.shapes.known,
    *resizes.shapes.known,
    *asks.shapes.known,
    *strays.shapes.known,
]
MOST_FIELDS: Final = max(shape.fields for shape in SHAPES)
SEPARATOR: Final = "\0"
_NUMBERS: Final = {str(number): number for number in range(len(SHAPES))}  # Quicker than `int`.


@mypyc_attr(serializable=True)
class Message:
    def __init__(self, number: int, line: int, time: str, fields: list[str]) -> None:
        self.number, self.line, self.time, self.fields = number, line, time, fields

    @property
    def shape(self) -> Shape:
        return SHAPES[self.number]


def messages_in(scanned: bytes, line: int) -> list[Message]:
    """`line` is the last one before the block."""
    cells, found, at = scanned.decode("utf-8", "replace").split(SEPARATOR), [], 0
    while at < len(cells):
        line += 1
        if cells[at]:
            number = _NUMBERS[cells[at]]
            fields = cells[at + 2 : at + 2 + SHAPES[number].fields]
            found.append(Message(number, line, cells[at + 1], fields))
            at += 1 + MOST_FIELDS
        at += 1
    return found
