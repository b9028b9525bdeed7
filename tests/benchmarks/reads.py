"""`holds` beside an indexed look-up in sqlite3, and `bm25` beside FTS5."""

import random
import sqlite3
from contextlib import asynccontextmanager, closing
from itertools import accumulate, product

import trio
from aims import at_most, timed
from bench import HOLDINGS, scratch, side_by_side, town

import evenfall

SIZE, ASKED, MEMORIES, QUERIES = 1000, 5000, 10_000, 200
READERS = 15
"""A character has only one first query, so several are timed."""


async def _holds(folder):
    pairs = [
        (f"villager-{who}", f"thing-{n} matters")
        for who in range(1, SIZE + 1)
        for n in range(HOLDINGS)
    ]
    asked = random.Random(0).sample(pairs, ASKED)
    with closing(sqlite3.connect(folder / "peer.db")) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE holdings (holder, claim, confidence, PRIMARY KEY (holder, claim));"
        )
        with db:
            db.executemany("INSERT INTO holdings VALUES (?, ?, 1.0)", pairs)

        def look_up():
            for pair in asked:
                sql = "SELECT confidence FROM holdings WHERE holder = ? AND claim = ?"
                assert db.execute(sql, pair).fetchone()

        async with town(folder / "town.db", SIZE) as world:

            async def holds():
                for holder, claim in asked:
                    assert await world.holds(holder, claim)

            return await side_by_side(15, ours=holds, peer=look_up)


def sentences(draws, count, length):
    """Made-up words, as unevenly common as real ones are (Zipf's law)."""
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    words = draws.sample(["".join(parts) for parts in product(syllables, repeat=3)], 8000)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [" ".join(draws.choices(words, cum_weights=weights, k=length)) for _ in range(count)]


async def _recall(folder):
    texts = sentences(random.Random(0), MEMORIES + 5 * QUERIES, 20)
    queries = [" ".join(text.split()[:5]) for text in texts[MEMORIES:]]
    ours, theirs = iter(queries), iter(queries)
    cast = [f"reader{n}" for n in range(READERS)]

    @asynccontextmanager
    async def opened():
        async with evenfall.open_world({"characters": cast}, folder / "readers.db") as world:
            with closing(sqlite3.connect(folder / "fts.db")) as db:
                yield world, db

    def recall(who=cast[0]):
        return world.recall(who, next(ours), ranker="bm25")

    def search(who=cast[0]):
        sql = f"SELECT content FROM {who} WHERE {who} MATCH ? ORDER BY rank LIMIT 10"
        db.execute(sql, [next(theirs).replace(" ", " OR ")]).fetchall()

    def remember():
        return world.memory_commit(cast[0], "episodic", texts[-1])

    def first_queries():
        minds, tables = iter(cast), iter(cast)
        return side_by_side(
            READERS, ours=lambda: recall(next(minds)), peer=lambda: search(next(tables))
        )

    async with opened() as (world, db):
        for who in cast:
            db.execute(f"CREATE VIRTUAL TABLE {who} USING fts5 (content, tokenize = 'porter')")
            with db:
                db.executemany(f"INSERT INTO {who} VALUES (?)", zip(texts[:MEMORIES]))
            memories = (
                {"character": who, "type": "episodic", "content": it} for it in texts[:MEMORIES]
            )
            await world.batch([{"op": "memory_commit", "params": it} for it in memories])
        first = await first_queries()
    async with opened() as (world, db):
        reopened = await first_queries()
        early = await side_by_side(6, ours=recall, peer=search)
        steady = await side_by_side(QUERIES, ours=recall, peer=search)
        growing = await side_by_side(QUERIES, write=remember, ours=recall, peer=search)
    return first, reopened, early, steady, growing


def measure():
    with scratch() as folder:
        holds = trio.run(_holds, folder)
        recalls = trio.run(_recall, folder)
    aims = {
        "the first query": 3,
        "the first after reopening": 3,
        "the next six": 2,
        "later queries": 2,
        "each after a new memory": 2,
    }
    return [
        (
            "holds / an indexed sqlite3 look-up",
            *(holds[it] * 1e6 / ASKED for it in holds),
            "µs",
            at_most(3),
        ),
        *(
            timed(f"bm25 on 10,000 memories, {label} / FTS5", it, at_most(aim))
            for (label, aim), it in zip(aims.items(), recalls, strict=True)
        ),
    ]
