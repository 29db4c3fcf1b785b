"""Java's 32-bit floats, in which YARN keeps every capacity."""

from ctypes import c_float
from functools import lru_cache


def float32(value: float) -> float:
    return c_float(value).value


@lru_cache(maxsize=4096)
def shortest(value: float) -> float:
    """The decimal that Java prints for this 32-bit value: 0.7, not 0.699999988079071."""
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((decimal for decimal in decimals if float32(decimal) == value), value)
