"""What every event has, and the names that events use."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Final, TypeAlias

from msgspec import Struct

AppId: TypeAlias = str
ContainerId: TypeAlias = str
NodeId: TypeAlias = str
QueuePath: TypeAlias = str
Partition: TypeAlias = str

ROOT: Final = "root"
DEFAULT_PARTITION: Final = ""


@lru_cache(maxsize=65536)
def lineage(queue: QueuePath) -> tuple[QueuePath, ...]:
    """The queue, then each of its ancestors up to the root."""
    parent = queue.rpartition(".")[0]
    return (queue, *lineage(parent)) if parent else (queue,)


def queues_named(name: str, paths: Collection[QueuePath]) -> list[QueuePath]:
    """A queue goes by its full path, or else by the end of it."""
    return [name] if name in paths else [path for path in paths if path.endswith(f".{name}")]


def snake_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", class_name).lower()


class Event(
    Struct,
    frozen=True,
    gc=False,
    kw_only=True,
    tag_field="event",
    tag=snake_case,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """Something that happened in the scheduler, and where it was written down."""

    time: str | None = None
    line: int = 0
    file: str | None = None  # Holds for later events too, until one names another file.
