"""The reader of ResourceManager logs."""

from capledger.events.rm_log.audit_log import AuditLog
from capledger.events.rm_log.reader import RmLogReader
from capledger.events.rm_log.scanner import Scanned, scan
from capledger.events.rm_log.text import blocks

__all__ = ["AuditLog", "RmLogReader", "Scanned", "blocks", "scan"]
