"""Regular expressions for gigabytes of text."""

from contextlib import suppress
from typing import Any

import pcre2


def compiled(pattern: bytes) -> Any:
    made = pcre2.compile(pattern, jit=False)
    with suppress(pcre2.LibraryError):  # A hardened system allows no generated code.
        made.jit_compile()
    return made
