"""Timestamps as logs write them."""

from datetime import datetime
from functools import lru_cache

# log4j's ISO8601, Hadoop's console layout (yy/MM/dd), and their near relations.
TIMESTAMP = r"\d\d(?:\d\d)?[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[,.]\d+)?"


@lru_cache(maxsize=1024)
def instant(timestamp: str | None) -> datetime | None:
    """None if it is no timestamp. A zone is ignored: one log keeps to one clock."""
    if timestamp is None:
        return None
    century = "20" if timestamp[2:3] in ("-", "/") else ""
    try:
        moment = datetime.fromisoformat(century + timestamp.replace("/", "-"))
    except ValueError:
        return None
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def seconds_between(earlier: str | None, later: str | None) -> float | None:
    start, end = instant(earlier), instant(later)
    return (end - start).total_seconds() if start and end else None
