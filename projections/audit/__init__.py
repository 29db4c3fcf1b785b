"""What is wrong with the RM's books, since which line, and which bug it is."""

from capledger.projections.audit.auditor import Auditor
from capledger.projections.audit.entry import Audit, Entry

__all__ = ["Audit", "Auditor", "Entry"]
