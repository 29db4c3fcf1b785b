from random import Random

from capledger.events.rm_log.messages import messages_in
from capledger.events.rm_log.scanner import scan
from support import log_of

RELEASE = (
    "2027-01-04 10:00:00,000 {} org.apache.hadoop.yarn.LeafQueue: a used=<memory:0, vCores:0>"
    " numContainers=0 user={} user-resources=<memory:0, vCores:0>\n"
)


def messages(text):
    found = messages_in(scan(text.encode(), "rm.log").cells, 0)
    return [(one.line, one.shape.read, one.fields) for one in found]


def test_no_shape_takes_in_a_line_break():
    random, logs = Random(0), ("2.7.3-random-rough-5", "3.3.6-random-rough-5")
    lines = [line for name in logs for line in log_of(name).splitlines()]
    cuts = [(line, random.randrange(len(line) + 1)) for line in lines * 5]
    text = "".join(f"{line[:at]}\n{line[at:]}\n" for line, at in cuts)
    assert scan(text.encode(), "rm.log").lines == text.count("\n")


def test_the_level_decides_whether_a_line_is_at_debug_and_not_a_name_in_it():
    assert messages(RELEASE.format("DEBUG", "alice")) == []
    ((line, _, fields),) = messages("\n" + RELEASE.format("INFO", "DEBUG"))
    assert (line, fields[3]) == (2, "DEBUG")
