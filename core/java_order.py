"""The order in which Java's hash tables give their keys. The RM breaks many ties by it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Key = TypeVar("Key")
_BITS = 2**32


def hash_order(keys: Iterable[Key], code: Callable[[Key], int], most: int = 0) -> list[Key]:
    """`keys` come as they were inserted. A table never shrinks, so `most` it has held counts."""
    keys, buckets = list(keys), 16
    while max(len(keys), most) > buckets * 3 // 4:
        buckets *= 2
    return sorted(keys, key=lambda key: (code(key) ^ code(key) >> 16) % buckets)


def _combined(seed: int, factor: int, parts: Iterable[int]) -> int:
    for part in parts:
        seed = (seed * factor + part) % _BITS
    return seed


def string_code(text: str) -> int:
    return _combined(0, 31, map(ord, text))


def node_code(node: str) -> int:
    host, _, port = node.rpartition(":")
    return _combined(8501, 493217, (string_code(host), int(port)))


def container_code(container: str) -> int:
    started, app, attempt, number = map(int, container.split("_")[-4:])
    app_code = _combined(6521, 371237, (started ^ started >> 32, app))
    return _combined(number, 31, [_combined(5501, 347671, (app_code, attempt))])
