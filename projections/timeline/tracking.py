"""Follows figures of queues over time. Only the queues that an event touches are read again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from capledger import events as ev
from capledger.core.dispatch import after, on
from capledger.events import ROOT, UNKNOWN, Partition, QueuePath
from capledger.projections.ledger import Ledger
from capledger.projections.quirk import Quirk
from capledger.projections.timeline.buckets import Track, width_for
from capledger.projections.timeline.clock import Clock
from capledger.projections.timeline.measures import MEASURES, Measure
from capledger.projections.timeline.series import Series
from capledger.projections.view import RESHAPE_CAPACITIES

MOST_BUCKETS = 256
_UNNAMED_QUEUE = f"{ROOT}.{UNKNOWN}"
_MAY_TOUCH_ANY_QUEUE = (
    ev.QueuesConfigured,
    ev.RefreshRefused,
    ev.NodeRelabelled,
    ev.PartitionAdded,
    ev.LoggingChanged,
    ev.OpeningChanged,
    ev.Found,
    ev.RepliesDated,
)


class Tracking:
    def __init__(
        self,
        ledger: Ledger,
        clock: Clock,
        figures: Sequence[str],
        quirks: Sequence[Quirk] = (),
        partition: Partition | None = None,
    ) -> None:
        """Follows one partition, or else every one."""
        self._ledger, self._clock, self._quirks = ledger, clock, quirks
        self._partition, self._view = partition, ledger.view(quirks)
        self._levels = {name: MEASURES[name] for name in figures if not MEASURES[name].is_limit}
        self._limits = {name: MEASURES[name] for name in figures if MEASURES[name].is_limit}
        self._tracks: dict[tuple[QueuePath, Partition, str], Track] = defaultdict(Track)
        self._touched: set[QueuePath] = set()  # At this tick.
        self._reshaped: int | None = None  # The last such tick, until limits have been read.
        self._tick, self.width = 0, 1
        self.partitions_seen: set[Partition] = set()
        ledger.observe(self)

    @property
    def starts(self) -> range:
        """The first tick of each bucket."""
        return range(0, self._tick + 1, self.width)

    def conclude(self) -> list[Series]:
        self.run_ends(None)
        found = []
        for key in sorted(self._tracks, key=lambda key: (key[0].split("."), key[1])):
            if key[0].endswith(UNKNOWN) or key[1] == UNKNOWN:
                continue
            buckets = self._tracks[key].buckets(len(self.starts), self.width)
            means = [bucket.mean if bucket else None for bucket in buckets]
            found.append(Series(*key, means, [one.peak if one else None for one in buckets]))
        return found

    @on(ev.RmStarted)
    def run_ends(self, _next: ev.RmStarted | None) -> None:
        self._move_to(self._clock.at_end_of_run())
        self._read_levels()
        self._read_limits()
        for track in self._tracks.values():
            track.end(self._tick, self.width)

    @after(ev.RmStarted)
    def run_begins(self, _started: ev.RmStarted) -> None:
        self._view = self._ledger.view(self._quirks)

    @on(ev.AppEvent)
    def app_changes(self, event: ev.AppEvent) -> None:
        self._move_to(self._clock.at(event))
        if app := self._view.cluster.apps.get(event.app):
            self._touched.add(app.queue)

    @after(ev.AppSubmitted, ev.AppMoved, ev.QueueCreated, ev.LeftoverActivated)
    def queue_changed(self, event: ev.AppSubmitted | ev.AppMoved | ev.QueueEvent) -> None:
        self._touched.add(event.queue)

    @on(ev.QueueReported)
    def balance_may_be_taken(self, told: ev.QueueReported) -> None:
        if self._view.opening:
            self._move_to(self._clock.at(told))
            self._touched.add(told.queue)

    @on(*RESHAPE_CAPACITIES)
    def limits_change(self, event: ev.Event) -> None:
        self._move_to(self._clock.at(event))
        self._reshaped = self._tick
        if isinstance(event, ev.NodeRemoved):
            self._touched.update(app.queue for app, _ in self._view.cluster.occupants(event.node))

    @on(*_MAY_TOUCH_ANY_QUEUE)
    def anything_may_change(self, event: ev.Event) -> None:
        self._move_to(self._clock.at(event))

    @after(*_MAY_TOUCH_ANY_QUEUE)
    def anything_may_have_changed(self, _event: ev.Event) -> None:
        self._touched.update(self._view.cluster.queues.by_path)

    def _move_to(self, tick: int) -> None:
        """Figures are read as a tick ends, so that the halves of one step never show."""
        if tick == self._tick:
            return
        self._read_levels()
        if tick // self.width != self._tick // self.width:
            # Once a bucket: to work out every limit as each of 2,000 nodes joins takes too long.
            self._read_limits()
            self.width = width_for(tick, MOST_BUCKETS)
        self._tick = tick

    def _read_levels(self) -> None:
        if _UNNAMED_QUEUE in self._touched and not self._view.opening:
            self._touched.update(self._view.cluster.queues.by_path)
        queues = {queue for touched in self._touched for queue in ev.lineage(touched)}
        self._touched.clear()
        self._read(queues, self._levels, self._tick)

    def _read_limits(self) -> None:
        if self._reshaped is None:
            return
        cluster, tick, self._reshaped = self._view.cluster, self._reshaped, None
        self.partitions_seen.update(cluster.partitions)
        self._view.forget_capacities()
        self._read(cluster.queues.by_path, self._limits, tick)
        for (queue, partition, _), track in self._tracks.items():
            is_gone = queue not in cluster.queues.by_path or partition not in cluster.partitions
            if is_gone and track.value is not None:
                track.step(None, tick, self.width)

    def _read(self, queues: Iterable[QueuePath], measures: dict[str, Measure], tick: int) -> None:
        view, by_path = self._view, self._view.cluster.queues.by_path
        partitions = view.cluster.partitions if self._partition is None else (self._partition,)
        # The Fair Scheduler's log does not always name an app's queue, which may then be any.
        unnamed = None if view.opening else by_path.get(_UNNAMED_QUEUE)
        for queue in queues:
            for partition in partitions:
                is_told = queue in by_path and partition in view.cluster.partitions
                is_told = is_told and not (unnamed and unnamed.apps and queue != ROOT)
                for name, measure in measures.items():
                    value = measure.read(view, queue, partition) if is_told else None
                    track = self._tracks[queue, partition, name]
                    if value != track.value:
                        track.step(value, tick, self.width)
