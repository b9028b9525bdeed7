"""How often `bm25` finds what was meant, beside FTS5 with the Porter stemmer.

The texts are docstrings of the standard library that runs this. The first paragraph of each is a
query, and the rest is the memory that it should find.
"""

import ast
import re
import sqlite3
import sysconfig
from contextlib import closing
from pathlib import Path

import trio
from aims import at_least

import evenfall


def _pairs():
    found = {}
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                query, _, rest = (ast.get_docstring(node) or "").partition("\n\n")
                if len(query.split()) >= 4 and 10 <= len(rest.split()) <= 120:
                    found[rest] = query
    return found


async def _found_by_us(pairs):
    async with evenfall.open_world({"characters": ["ada"]}) as world:
        memories = ({"character": "ada", "type": "semantic", "content": text} for text in pairs)
        await world.batch([{"op": "memory_commit", "params": it} for it in memories])
        return [
            text in [it.content for it in (await world.recall("ada", query, ranker="bm25")).items]
            for text, query in pairs.items()
        ]


def _found_by_fts5(pairs):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE memories USING fts5 (content, tokenize = 'porter')")
        db.executemany("INSERT INTO memories VALUES (?)", zip(pairs))
        sql = "SELECT content FROM memories WHERE memories MATCH ? ORDER BY rank LIMIT 10"
        for text, query in pairs.items():
            words = dict.fromkeys(re.findall(r"[^\W_]+", query.lower()))
            yield (text,) in db.execute(sql, [" OR ".join(f'"{it}"' for it in words)]).fetchall()


def measure():
    pairs = _pairs()
    ours, peer = sum(trio.run(_found_by_us, pairs)), sum(_found_by_fts5(pairs))
    label = f"bm25 has the right one of {len(pairs):,} texts in its top ten / FTS5"
    return [(label, 100 * ours / len(pairs), 100 * peer / len(pairs), "%", at_least(1))]
