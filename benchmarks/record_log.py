"""Get the real 3.4.1's log of a scenario that is too large for `record`: SCENARIO FOLDER."""

import json
import sys
from pathlib import Path

from capledger.hadoop import Build, RealRm

scenario, folder = map(Path, sys.argv[1:])
with RealRm(Build("3.4.1"), folder, timed=True) as rm:
    for line in scenario.read_text().splitlines():
        rm.play(json.loads(line))
