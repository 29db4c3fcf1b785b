"""Figures over time, and what each queue, user and app has had of the cluster."""

from capledger.projections.timeline.clock import Clock
from capledger.projections.timeline.measures import MEASURES
from capledger.projections.timeline.metering import Metering
from capledger.projections.timeline.series import Series
from capledger.projections.timeline.tracking import Tracking
from capledger.projections.timeline.usage import AppUsage, Totals, Usage

__all__ = ["MEASURES", "AppUsage", "Clock", "Metering", "Series", "Totals", "Tracking", "Usage"]
