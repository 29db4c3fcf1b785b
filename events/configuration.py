"""capacity-scheduler.xml, and how it is laid over what a log prints of the queues."""

from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree
from msgspec.structs import replace

from capledger.events import Event, InputError, QueuesConfigured, RemarkMade
from capledger.events.floats import float32

PREFIX = "yarn.scheduler.capacity."
MAX_BYTES = 64 * 2**20
_DEFAULTS = {
    "maximum-capacity": "100",
    "minimum-user-limit-percent": "100",
    "user-limit-factor": "1",
    "resource-calculator": "DefaultResourceCalculator",
}


def read_configuration(xml: bytes, file: str) -> dict[str, str]:
    """The Capacity Scheduler's keys, without their prefix. The last of equal keys wins."""
    if len(xml) > MAX_BYTES:
        raise InputError(f"a configuration may have at most {MAX_BYTES // 2**20} MB", file)
    try:
        root = ElementTree.fromstring(xml.lstrip())
    except ParseError as error:
        raise InputError(f"not well-formed XML: {error}", file, error.position[0]) from None
    except (DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"this XML is refused: {error}", file) from None
    if root.tag != "configuration":
        raise InputError(f"expected Hadoop's <configuration>, found <{root.tag}>", file)
    pairs = (
        ((entry.findtext("name") or "").strip(), entry.findtext("value"))
        for entry in root.iter("property")
    )
    return {
        name.removeprefix(PREFIX): value.strip()
        for name, value in pairs
        if value and name.startswith(PREFIX)
    }


def with_configuration(configured: QueuesConfigured, conf: dict[str, str]) -> Iterator[Event]:
    """Completes a configuration that a log printed, or replaces a whole one."""
    if not configured.partial:
        yield replace(configured, properties=conf)
        return
    overruled = {
        key: printed
        for key, printed in configured.properties.items()
        if _contradicts(key, printed, conf)
    }
    observed = {key: value for key, value in configured.properties.items() if "async" in key}
    yield replace(configured, properties=conf | observed | overruled, partial=False)
    if overruled:
        details = "; ".join(
            f"{key} is {printed}, not {conf.get(key, 'unset')}"
            for key, printed in overruled.items()
        )
        text = f"The log disagrees with the configuration given, and wins: {details}."
        yield RemarkMade(text, line=configured.line, time=configured.time)


def _contradicts(key: str, printed: str, conf: dict[str, str]) -> bool:
    setting = key.rpartition(".")[2]
    given = conf.get(key, _DEFAULTS.get(setting))
    if given is None:
        # The log prints maximum-applications whether it was configured or derived.
        return setting in ("queues", "capacity")
    if setting == "queues":
        return {name.strip() for name in given.split(",")} - {""} != set(printed.split(","))
    if setting == "resource-calculator":
        return given.rpartition(".")[2] != printed.rpartition(".")[2]
    if given.startswith("[") or (setting, given) == ("maximum-capacity", "-1"):
        return printed != "100" or setting != "maximum-capacity"
    try:
        return float32(float32(float(given)) / 100) != float32(float32(float(printed)) / 100)
    except ValueError:
        return given.lower() != printed.lower()
