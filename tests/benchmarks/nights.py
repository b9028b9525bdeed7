"""A saved night of 1,000 characters with 100 holdings each, faded by a hook, beside Mesa."""

import trio
from aims import at_most, within
from bench import HOLDINGS, scratch, side_by_side, town
from peers import Town, bare_night

SIZE, NIGHTS = 1000, 41


async def _nights(folder):
    rows = Town(folder / "rows.db", SIZE, "row_per_revision")
    packed = Town(folder / "packed.db", SIZE, "row_per_agent")
    async with town(folder / "hook.db", SIZE) as hooked:
        times = await side_by_side(
            NIGHTS, hook=hooked.advance, rows=rows.step, packed=packed.step, bare=bare_night(SIZE)
        )
    rows.db.close()
    packed.db.close()
    async with town(folder / "empty.db", SIZE):
        pass
    return times


def measure():
    with scratch() as folder:
        ms = {name: seconds * 1e3 for name, seconds in trio.run(_nights, folder).items()}
        size = {path.stem: path.stat().st_size for path in folder.glob("*.db")}
    revisions = SIZE * HOLDINGS * NIGHTS
    return [
        ("The night with a hook / Mesa", ms["hook"], ms["rows"], "ms", at_most(0.25)),
        ("The night with a hook / packed Mesa", ms["hook"], ms["packed"], "ms"),
        ("The night with a hook / a bare loop", ms["hook"], ms["bare"], "ms"),
        (
            "Disk per revision, with a hook / Mesa",
            (size["hook"] - size["empty"]) / revisions,
            size["rows"] / revisions,
            "bytes",
            within(20, "bytes"),
        ),
    ]
