"""What the tests of bad input and of faults share."""

import json
import os
import sys
from pathlib import Path

import attrs
from support import LONG

SAFETY = Path(__file__).parents[1] / "safety"
MILL = Path(__file__).with_name("mill.yaml")
PYTHON = [sys.executable, "-P"]
FIRST_SEED = int(os.environ.get("EVENFALL_SEED", "0"))


def seeds(short, long):
    """Seeds to parametrize by, so that a failure's name has its seed."""
    return range(FIRST_SEED, FIRST_SEED + (long if LONG else short))


def plain(result):
    """A result as JSON would give it."""
    return json.loads(json.dumps(result, default=lambda it: attrs.asdict(it, recurse=False)))


async def state_of(world):
    """All that a world holds, in a form that another world with the same history shares."""
    snapshot = plain(await world.snapshot())
    del snapshot["status"]["bookmark"]
    cast = [character["id"] for character in snapshot["characters"]]
    return [
        snapshot,
        (await world.events()).items,
        [(await world.holdings(name, include_withheld=True)).items for name in cast],
        [(await world.memory_list(name)).items for name in cast],
    ]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
