"""Phrases that findings share."""

from capledger.core import App
from capledger.events import NOTHING, AppMoved, Resource

RESTART = "restart or fail over the RM"


def gigabytes(megabytes: int) -> str:
    return f"{megabytes / 1024:,.2f}".rstrip("0").rstrip(".")


def size_in_words(size: Resource) -> str:
    """The memory; or, if there is none, the other resources."""
    if size.memory:
        return f"{gigabytes(size.memory)} GB" if size.memory % 256 == 0 else f"{size.memory} MB"
    return ", ".join(f"{n} {name}" for name, n in size.amounts().items() if n) or "0 GB"


def move_of(app: App, moved: AppMoved) -> str:
    return f"{app.id} moved from {app.queue} to {moved.queue}"


def held_by(app: App) -> str:
    sizes = [held.size for held in app.reservations.values()]
    size = "" if None in sizes else f" of {size_in_words(sum(filter(None, sizes), NOTHING))}"
    return f"a reservation{size}" if len(sizes) == 1 else f"{len(sizes)} reservations{size}"
