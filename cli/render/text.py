"""Users' text stays text, in a terminal and in a spreadsheet."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(value: object) -> str:
    """Spells out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(value))


def spreadsheet_cell(value: object) -> object:
    """A leading quote keeps a spreadsheet from taking text for a formula."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)
