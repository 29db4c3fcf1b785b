"""Scans a large log on the cores that reading and folding leave, and keeps its blocks in order.

Each helper reads the file for itself, and scans every Nth block.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

from capledger.events.rm_log.scanner import Scanned, scan
from capledger.events.rm_log.text import blocks
from capledger.inputs.files import File
from capledger.inputs.helpers import Helper, HelperLostError, spare_cores

_MOST_HELPERS = 6  # More would only wait for the fold.
_HEAD_START = 64  # Blocks that we scan ourselves while the helpers start.


class _Sent(NamedTuple):
    read_so_far: int
    block: Scanned


def scanned(file: File, on_read: Callable[[int], None]) -> Iterator[Scanned]:
    """Whatever a helper fails at is done here."""
    with ExitStack() as cleanup:
        own = blocks(cleanup.enter_context(file.binary(on_read)), file.name)
        count, inode = min(spare_cores([file]) - 1, _MOST_HELPERS), file.path.stat().st_ino
        jobs = (partial(_share, file, inode, _HEAD_START + n, count) for n in range(count))
        shares = [cleanup.enter_context(Helper(job, _Sent)).items for job in jobs]
        for block in islice(own, _HEAD_START):
            yield (found := scan(block, file.name))
            if found.is_last:
                return
        helped = 0
        with suppress(HelperLostError):
            for share in cycle(shares):
                if (sent := next(share, None)) is None:
                    return
                on_read(sent.read_so_far)
                yield sent.block
                helped += 1
                if sent.block.is_last:
                    return
        for block in islice(own, helped, None):
            yield scan(block, file.name)


def _share(file: File, inode: int, first: int, step: int) -> Iterator[_Sent]:
    positions = deque([0], maxlen=1)
    with file.binary(positions.append) as stream:
        if file.path.stat().st_ino != inode:
            raise HelperLostError("the log has been rotated meanwhile")
        for block in islice(blocks(stream, file.name), first, None, step):
            yield _Sent(positions[0], scan(block, file.name))
