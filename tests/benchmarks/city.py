"""1,000 turns of gossip a tick among 100,000 characters x 10 holdings, beside 2,000 characters."""

import trio
from aims import at_most, timed, within
from bench import in_new_process, peak_mb, scratch, side_by_side, town

LARGE, SMALL, TALKERS, TICKS = 100_000, 2000, 1000, 11
CURVE = {"curve": "exponential", "half_life": 30}


def _town(folder, size, named):
    if named:
        who = [f"villager-{n}" for n in range(1, size + 1, size // TALKERS)]
        gossip = {"chance": 1, "who": who}
    else:
        gossip = {"chance": TALKERS / size}
    behaviours = [{"gossip": gossip | {"reach": "world"}}]
    return town(f"{folder}/{size}.db", size, CURVE, holdings=10, behaviours=behaviours)


def play(folder, named):
    """The ticks' times, and the peak memory with the small town alone and then with both."""

    async def both():
        async with _town(folder, SMALL, named) as small:
            await small.advance()
            alone = peak_mb()
            async with _town(folder, LARGE, named) as large:
                await large.advance()
                times = await side_by_side(TICKS, large=large.advance, small=small.advance)
                told = len((await large.events(type="tell")).items)
                assert told > 0.9 * TALKERS * (await large.status()).tick
        return times, (peak_mb(), alone)

    return trio.run(both)


def measure():
    """The first way builds the towns, which is slow, so the second reopens them."""
    with scratch() as folder:
        for named, way, peer, memory in (
            (True, "1,000 named", "1,000 of 2,000", "built and played"),
            (False, "chance 0.01", "chance 0.5 of 2,000", "reopened and played"),
        ):
            times, resident = in_new_process("city", f"play({str(folder)!r}, {named})")
            yield timed(f"A tick of gossip, {way} of 100,000 / {peer}", times, at_most(2))
            label = f"Peak resident memory, {way}, {memory}: 100,000 / 2,000"
            yield label, *resident, "MB", within(1000, "MB")
