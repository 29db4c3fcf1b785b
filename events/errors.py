"""The error that every reader raises."""


class InputError(Exception):
    """Input or usage that capledger cannot work with."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (file, line) if part)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.file = file
        self.line = line


class ImpossibleEventError(InputError):
    """An event that breaks a rule of the aggregate that it is applied to."""
