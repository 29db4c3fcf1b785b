"""The configuration that the user gives."""

from collections.abc import Sequence

from capledger.core.settings import Settings
from capledger.events import InputError, QueuesConfigured
from capledger.events.properties import MAX_BYTES, PREFIX, read_properties, smallest_container
from capledger.inputs.files import File


def unchecked(files: Sequence[File]) -> dict[str, str]:
    """The Capacity Scheduler's keys lose their prefix; those of yarn-site.xml keep theirs."""
    properties = read_properties([(file.name, file.whole(MAX_BYTES)) for file in files])
    return {key.removeprefix(PREFIX): value for key, value in properties.items()}


def merged(files: Sequence[File]) -> dict[str, str]:
    properties = unchecked(files)
    try:
        list(Settings.of(QueuesConfigured(properties)).tree())
        smallest_container(properties)
    except InputError as error:
        raise InputError(error.cause, ", ".join(file.name for file in files)) from None
    return properties
