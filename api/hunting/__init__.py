"""A hunt for bugs: random scenarios, recounted after every command, and shrunk."""

from capledger.hunting.hunter import Fault, Hunt, hunt

__all__ = ["Fault", "Hunt", "hunt"]
