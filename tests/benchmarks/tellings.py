"""2,000 tellings in one saved tick, beside 2,000 bare asks of Pykka's actors."""

import random

import pykka
import trio
from aims import at_most
from bench import scratch, side_by_side

import evenfall

COUNT, TICKS = 2000, 15


class Echo(pykka.ThreadingActor):
    def on_receive(self, message):
        return message


def _village(size):
    """Each character starts with a rumour of its own."""
    numbers = range(1, size + 1)
    return {
        "characters": {"villager": {"count": size}},
        "predicates": {"snores": {"object": "none"}},
        "holdings": [{"holder": f"villager-{n}", "claim": f"villager-{n} snores"} for n in numbers],
    }


def _script(size):
    draws = random.Random(0)
    for tick in range(1, TICKS + 1):
        for _ in range(COUNT):
            speaker, hearer = (f"villager-{n}" for n in draws.sample(range(1, size + 1), 2))
            yield {
                "at": tick,
                "tell": {"speaker": speaker, "to": hearer, "claim": f"{speaker} snores"},
            }


async def _tellings(folder):
    gossip = _village(COUNT) | {"behaviours": [{"gossip": {"chance": 1, "reach": "world"}}]}
    scripted = _village(1000) | {"script": list(_script(1000))}
    actors = [Echo.start() for _ in range(1000)]
    try:
        async with (
            evenfall.open_world(gossip, folder / "gossip.db") as gossiping,
            evenfall.open_world(scripted, folder / "script.db") as reciting,
        ):
            times = await side_by_side(
                TICKS,
                gossip=gossiping.advance,
                script=reciting.advance,
                pykka=lambda: [actor.ask(1) for actor in actors * (COUNT // len(actors))],
            )
            for world in (gossiping, reciting):
                assert len((await world.events(type="tell")).items) == COUNT * TICKS
            return times
    finally:
        pykka.ActorRegistry.stop_all()


def measure():
    with scratch() as folder:
        ms = {name: seconds * 1e3 for name, seconds in trio.run(_tellings, folder).items()}
    return [
        (
            "2,000 tellings in a script / 2,000 Pykka asks",
            ms["script"],
            ms["pykka"],
            "ms",
            at_most(1),
        ),
        ("2,000 turns of gossip / 2,000 Pykka asks", ms["gossip"], ms["pykka"], "ms", at_most(0.7)),
    ]
