"""`hybrid` with vectors, beside a bare numpy search of the same vectors plus `bm25`."""

import random

import numpy as np
import trio
from aims import at_most, timed
from bench import side_by_side
from reads import MEMORIES, QUERIES, sentences

import evenfall

SITTING, NUMBERS = 25, 384


async def _times():
    texts = sentences(random.Random(0), MEMORIES + 2 * QUERIES, 20)
    vectors = np.random.default_rng(0).standard_normal((len(texts), NUMBERS), "f4")
    asked = [" ".join(text.split()[:5]) for text in texts[MEMORIES:]]
    ours, theirs, matrix = iter(asked), iter(asked), vectors[:MEMORIES]

    async with evenfall.open_world({"characters": ["ada", "bo"]}) as world:
        for start in range(0, MEMORIES, SITTING):
            memories = [
                {"character": who, "type": "episodic", "content": texts[n], "vector": vector}
                for n in range(start, start + SITTING)
                for who, vector in (("ada", vectors[n]), ("bo", None))
            ]
            await world.batch([{"op": "memory_commit", "params": it} for it in memories])
            await world.advance()

        def hybrid():
            return world.recall("ada", next(ours), ranker="hybrid", vector=vectors[-1])

        async def peer():  # Another character's, or one would find its terms weighed by the other.
            np.argpartition(matrix @ vectors[-1], -10)
            await world.recall("bo", next(theirs), ranker="bm25")

        async def remember():
            for who in ("ada", "bo"):
                await world.memory_commit(who, "episodic", texts[-1], vector=vectors[-2])

        return {
            "later queries": await side_by_side(QUERIES, ours=hybrid, peer=peer),
            "each after a new memory": await side_by_side(
                QUERIES, write=remember, ours=hybrid, peer=peer
            ),
        }


def measure():
    return [
        timed(f"hybrid on 10,000 memories with vectors, {label} / numpy + bm25", it, at_most(3))
        for label, it in trio.run(_times).items()
    ]
