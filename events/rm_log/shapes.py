"""The shapes of the messages that we read, and the values of their fields."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from capledger.events import Partition, Resource

_FIELDS: Final = {
    "app": r"(application_\d+_\d+)",
    "attempt": r"appattempt_(\d+_\d+)_\d+",
    "container": r"(container_[^ \t\r\n,]++)",
    "size": r"<(memory:[^>\n]{0,1000}+)>",
    "count": r"(-?\d{1,18})",
    "number": r"(-?\d[\d.E-]{0,30}|NaN|Infinity)",
    "word": r"([^ \r\n]++)",
    "name": r"([^ \r\n,:]++)",
    "text": r"([^\r\n]{0,400}?)",
    "label": r"(=[\w-]*)",
    "skip": r"[^\n]{0,2000}?",
}
_NOT_AT_DEBUG: Final = r"(?<!DEBUG[^\n]{0,250})"


@dataclass(frozen=True)
class Shape:
    pattern: str  # It must take in no line break.
    fields: int
    read: Callable[..., None]  # Takes the run, then the fields. One that is not there is "".
    topic: str | None  # A step that is waiting for lines on this topic goes on waiting.
    begins_step: bool  # It never comes within a move or a submission, so a run can be joined at it.


class Shapes:
    def __init__(self) -> None:
        self.known: list[Shape] = []

    def reads(
        self,
        template: str,
        topic: str | None = None,
        *,
        at_debug: bool = True,
        begins_step: bool = False,
    ) -> Callable[[Callable[..., None]], Callable[..., None]]:
        """The template is a regular expression in which `{size}` and the like stand for fields."""
        pattern = template.format_map(_FIELDS)
        fields = len(re.findall(r"(?<!\\)\((?!\?)", pattern))

        def register(read: Callable[..., None]) -> Callable[..., None]:
            guarded = pattern if at_debug else f"(?={pattern}){_NOT_AT_DEBUG}"
            self.known.append(Shape(guarded, fields, read, topic, begins_step))
            return read

        return register


def label_in(printed: str) -> Partition | None:
    """The field keeps its "=", since the default partition's name is empty."""
    return printed[1:] if printed else None


@lru_cache(maxsize=16384)
def resource(printed: str) -> Resource:
    """From `memory:1024, vCores:1, yarn.io/gpu: 2`."""
    pairs = re.findall(r"([^\s,:]+): ?(-?\d{1,19})", printed)
    return Resource.of({name.replace("vCores", "vcores"): int(amount) for name, amount in pairs})


def app_of(container: str) -> str:
    """From `container_1700000000000_0001_01_000002`, with or without an epoch."""
    return _app_of_prefix(container.rpartition("_")[0])


@lru_cache(maxsize=16384)
def _app_of_prefix(prefix: str) -> str:
    return "application_" + "_".join(prefix.split("_")[-3:-1])
