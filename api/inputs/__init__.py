"""Opens what users give us, whatever kind it is."""

from capledger.inputs.files import PathLike, Progress
from capledger.inputs.stream import Inputs

__all__ = ["Inputs", "PathLike", "Progress"]
