"""The reader of ResourceManager logs at INFO."""

from capledger.events.rm_log.reader import RmLogReader

__all__ = ["RmLogReader"]
