"""The whole process of `evenfall run hollow-pines`, beside importing three of its libraries."""

import os
import subprocess
import sys
from functools import partial

import trio
from aims import at_most, timed
from bench import side_by_side


def _process(*arguments):
    # Byte code is cached, as it is in an installed copy.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-P", *arguments]
    return partial(subprocess.run, command, check=True, capture_output=True, env=env)


def measure():
    ours = _process("-m", "evenfall", "run", "hollow-pines")
    peer = _process("-c", "import trio, cattrs, rich.console")
    times = trio.run(partial(side_by_side, 15, ours=ours, peer=peer))
    label = "evenfall run hollow-pines / importing trio, cattrs and rich"
    return [timed(label, times, at_most(3))]
