"""Hadoop's own ResourceManager, one command at a time. Only this needs Java."""

from capledger.hadoop.builds import Build
from capledger.hadoop.real_rm import RealRm

__all__ = ["Build", "RealRm"]
