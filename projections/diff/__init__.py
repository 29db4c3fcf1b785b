"""Where two sets of books part."""

from capledger.projections.diff.comparison import Comparison, Difference
from capledger.projections.diff.history import Change, History, Recorder
from capledger.projections.diff.sides import Replayed, Side

__all__ = ["Change", "Comparison", "Difference", "History", "Recorder", "Replayed", "Side"]
