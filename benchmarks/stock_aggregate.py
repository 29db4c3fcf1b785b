"""The peer for replay and import: one stock aggregate on SQLite, whose event adds two numbers.

stock_aggregate.py write|read DATABASE EVENTS
"""

import sys
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

BATCH = 10_000


class Usage(Aggregate):
    def __init__(self):
        self.memory = self.vcores = 0

    @staticmethod
    def create_id():
        return UUID(int=1)

    @event("Allocated")
    def allocate(self, memory, vcores):
        self.memory += memory
        self.vcores += vcores


def main(action, database, events):
    application = Application(
        {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": database}
    )
    if action == "read":
        assert application.repository.get(Usage.create_id()).vcores == events
        return
    usage = Usage()
    for number in range(1, events + 1):
        usage.allocate(2048, 1)
        if number % BATCH == 0 or number == events:
            application.save(usage)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
