"""Makes the fixtures of the current file format: `python tests/helpers/saves.py`.

Run it once for each new format. The fixtures of a released format are never made again.
"""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import msgspec
import trio
from trials import MILL, SAFETY, plain

import evenfall
from evenfall.actors.operations.table import OPERATIONS
from evenfall.actors.storage import file_format
from evenfall.actors.storage.codec import Decoder
from evenfall.actors.values.record import Record, kinds_in

CAST = ["zoé", "bram", "hand-1", "guest"]
WRITES = [
    ("ensure", {
        "characters": {"imp": {"space": "yard", "memory_forgetting": {"curve": "power"}}},
        "things": ["lamp"],
        "spaces": {"weir": {"type": "virtual"}},
        "connections": [{"from": "yard", "to": "weir", "accessibility": "hidden"}],
        "predicates": {"fears": {}},
        "triggers": [{
            "id": "din",
            "condition": {"type": "all", "conditions": [
                {"type": "event_count", "event_type": "crash", "threshold": 2},
                {"type": "not", "condition": {"type": "phase", "phase": "flood"}},
            ]},
            "then": [{"set_environment": {"ambiance": "loud"}}],
        }],
        "attempt_id": "first",
    }),
    ("update", {"character": "guest", "name": "旅人", "profile": {"x": 3}, "access": ["hidden"]}),
    ("set_environment", {"weather": "sleet"}),
    ("commit", {
        "event": {"id": "supper", "title": "Supper", "participants": ["bram", "guest"],
                  "space": "mill", "provenance": {"page": 4}},
        "facts": [{"id": "dread", "claim": "bram fears wheel", "known_by": ["guest"]}],
        "holdings": [{"holder": "imp", "claim": "not key in mill", "text": "Not there!",
                      "acquired": {"how": "told", "speaker": "bram"}}],
    }),
    ("witness", {"claims": ["sack in mill"], "witnesses": ["zoé", "bram", "imp"], "depth": 2}),
    ("tell", {"speaker": "guest", "to": ["bram", "imp"], "claim": "sack in loft", "lie": True}),
    ("session_start", {"character": "guest"}),
    ("capture", {"character": "guest", "type": "dialogue", "content": "Who is there? 🌒",
                 "session": "session.1", "metadata": {"line": 7}, "idempotency_key": "hail"}),
    ("memory_commit", {"character": "guest", "type": "semantic", "content": "Bram fears it.",
                       "id": "note", "tags": ["bram"], "provenance": ["supper"],
                       "claims": ["dread"], "created_at": "2031-05-01T05:00:00Z"}),
    ("advance", {"ticks": 3, "attempt_id": "three days"}),
    ("memory_evolve", {"memory": "note", "content": "Bram fears the wheel.", "salience": 0.8}),
    ("adjust", {"holder": "zoé", "claim": "hiding", "accessibility": "suppressed"}),
    ("reveal", {"fact": "hiding", "characters": ["imp", "hand-1"]}),
    ("hide", {"fact": "hiding", "characters": ["imp"]}),
    ("emit", {"type": "crash", "source_entity": "imp", "target_entity": "bram",
              "payload": {"loud": [1, None]}, "appraisal": {"goal_congruence": -0.8}}),
    ("relate", {"character": "zoé", "toward": "guest", "by": {"trust": -0.2}, "type": "host"}),
    ("feel", {"character": "bram", "v": 0.4, "d": -0.2}),
    ("bookmark", {}),
    ("set_phase", {"phase": "flood"}),
    ("retire", {"character": "hand-2"}),
    ("advance", {}),
    ("rewind", {"to": 3, "attempt_id": "back"}),
    ("forget", {"holder": "guest", "claim": "dread", "reason": "too much ale"}),
    ("retract", {"claim": "wheel turns"}),
    ("move", {"character": "guest", "to": "weir"}),
    ("session_end", {"session": "session.1"}),
    ("batch", {"atomic": False, "ops": [
        {"op": "emit", "params": {"type": "crash", "private": True, "source_entity": "imp"}},
        {"op": "move", "params": {"character": "bram", "to": "dream"}},
    ]}),
    ("advance", {"ticks": 2}),
    ("memory_forget", {"memory": "note", "reason": "it was nothing"}),
    # A crowd, and more facts and lost claims than a snapshot takes.
    ("ensure", {"characters": {"extra": {"count": 25, "space": "weir", "type": "user"}}}),
    ("emit", {"type": "splash", "space": "weir"}),
    ("move", {"character": "guest", "to": "yard"}),
    ("commit", {"facts": [{"claim": f"not sack marked {n}", "known_by": ["guest"]}
                          for n in range(130)]}),
    ("batch", {"ops": [{"op": "forget", "params": {"holder": "guest", "claim": claim}}
                       for claim in (f"not sack marked {n}" for n in range(130))]}),
    # Enough changes that each kind of actor is snapshotted.
    *[("batch", {"ops": [
        {"op": "set_phase", "params": {"phase": f"the {word} watch " * 40}},
        {"op": "set_environment", "params": {"weather": f"{word} rain " * 150}},
        {"op": "relate", "params": {"character": "guest", "toward": "imp", "type": word * 300}},
    ]}) for word in ("first", "second", "third", "last")],
    ("set_phase", {"phase": "dawn"}),
    ("set_environment", {"weather": "clear"}),
    ("advance", {}),
]  # fmt: skip
QUESTIONS = [
    ("status", {}),
    ("snapshot", {"max_events": 3}),
    ("facts", {}),
    ("breaches", {}),
    ("events", {}),
    ("who_holds", {"claim": "hiding", "member_of": "guild"}),
    ("compare", {"a": "zoé", "b": "bram"}),
    ("memory_audit", {"memory": "note"}),
    ("believes", {"holder": "bram", "subject": "key", "predicate": "in"}),
    ("check_utterance", {"holder": "bram", "claims": ["hiding", "sack in yard"]}),
    ("context_admit", {"holder": "bram", "candidates": [{"id": "a", "record_id": "mark-0"}]}),
    ("recall", {"character": "zoé", "query": "key", "since": 0}),
    ("hydrate", {"character": "guest", "query": "fears", "ranker": "bm25"}),
    ("prompt", {"character": "bram", "max_chars": 2000}),
    ("context", {"character": "guest"}),
    *[
        question
        for name in CAST
        for question in (
            ("holds", {"holder": name, "claim": "hiding"}),
            ("why", {"holder": name, "claim": "sack in mill"}),
            ("holdings", {"holder": name, "include_withheld": True}),
            ("contradictions", {"holder": name}),
            *(
                (read, {"character": name})
                for read in ("character", "relationships", "memory_list")
            ),
        )
    ],
]
VESTRY = MILL.with_name("vestry.yaml")
VESTRY_WRITES = [
    ("act", {"character": "guest", "action": "bow", "roles": {"x": "pike"}, "attempt_id": "bow"}),
    ("question", {"asker": "pike", "of": "martha", "about": "lane"}),
    ("say", {"speaker": "guest", "to": "pike", "text": "I came from Saltby.", "aloud": True,
             "claims": [{"claim": "guest from Saltby", "text": "a walker"}], "vector": [1, 0]}),
    ("memory_commit", {"character": "pike", "type": "episodic", "content": "Rain.", "id": "rain"}),
    ("consolidate", {"character": "pike", "memories": ["rain"], "content": "A wet night."}),
    ("examine", {"character": "pike", "thing": "note"}),
    ("carry", {"character": "guest", "thing": "note"}),
    ("advance", {"ticks": 2}),
    ("relate", {"character": "pike", "toward": "martha", "trust": 0.1}),
    ("witness", {"claims": ["vicar slept-in lane"], "witnesses": ["jem"]}),
    ("witness", {"claims": ["vicar slept-in vestry"], "witnesses": ["jem"]}),
    ("save", {"name": "slot 1"}),
    ("forget", {"holder": "pike", "claim": "guest from Saltby"}),
    ("advance", {}),
]  # fmt: skip
VESTRY_UPKEEP = [
    ("save", {"name": "auto"}),
    ("new_game", {"seed": 1}),
    ("save", {"name": "slot 2"}),
    ("load", {"name": "auto"}),
    ("delete_save", {"name": "slot 1"}),
    ("erase", {"text": "saltby"}),
    ("compact", {}),
    ("advance", {}),
]
VESTRY_QUESTIONS = [
    ("saves", {}),
    ("status", {}),
    ("events", {}),
    ("arcs", {}),
    ("why_action", {"event": "event.1"}),
    ("embedding", {}),
    ("goals", {"character": "martha"}),
    ("options", {"character": "guest"}),
    ("claim_schema", {"character": "guest"}),
    ("context", {"character": "pike"}),
    ("check_utterance", {"holder": "martha", "claims": ["theft"], "to": "pike"}),
    ("recall", {"character": "pike", "query": "road", "ranker": "hybrid", "vector": [1, 0.1]}),
    ("why", {"holder": "pike", "claim": "theft"}),
    ("why", {"holder": "pike", "claim": "chalice stolen-by jem"}),
]
REQUESTS = {MILL: WRITES + QUESTIONS, VESTRY: VESTRY_WRITES + VESTRY_QUESTIONS + VESTRY_UPKEEP}


def hooks():
    counting = evenfall.Hooks()

    @counting.turn
    def count(me):
        me.state["turns"] = me.state.get("turns", 0) + 1

    return counting


def other_hooks():
    """Those that leave records which the built-in rules do not."""
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: me.state.setdefault("diary", ["A first, long entry."]).append(me.tick))
    hooks.appraise(lambda me, event: {"v": me.rng.random()})
    hooks.forgetting_curve(lambda holding, now: holding.confidence * 0.9)
    hooks.memory_curve(lambda memory, now: memory.salience * 0.9)
    return hooks


def answer(world, name, params):
    try:
        return plain(getattr(world, name)(**params))
    except evenfall.EvenfallError as error:
        return {"error": error.kind}


def kinds_of_record():
    return set(kinds_in(Record))


def records_in(value):
    if isinstance(value, msgspec.Struct):
        yield type(value)
        value = msgspec.structs.astuple(value)
    for item in value if isinstance(value, list | tuple) else ():
        yield from records_in(item)


def contents(db):
    """Decodes every row. Gives the kinds of record, the empty tables, and who has a snapshot."""
    with closing(sqlite3.connect(db)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        decoder = Decoder(dict(file.execute("SELECT key, text FROM prose")).__getitem__)
        bodies = "SELECT actor, body FROM changes UNION ALL SELECT actor, body FROM snapshots"
        notes = "SELECT notes FROM moments WHERE notes IS NOT NULL"
        values = [decoder.changes(actor)(body) for actor, body in file.execute(bodies)]
        values += [decoder.event(body) for (body,) in file.execute("SELECT body FROM events")]
        values += [decoder.notes(body) for (body,) in file.execute(notes)]
        tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        empty = [it for (it,) in tables if not file.execute(f"SELECT 1 FROM {it}").fetchall()]
        snapshotted = {actor for (actor,) in file.execute("SELECT actor FROM snapshots")}
    return set(records_in(values)), empty, snapshotted


def between_them(folder):
    """The kinds of record in any of a folder's worlds, and the tables that all leave empty."""
    records, empty, _ = zip(*map(contents, folder.glob("*.db")), strict=True)
    return set().union(*records), set.intersection(*map(set, empty))


async def play(folder):
    kept = {"writes": [], "bookmarks": []}
    async with evenfall.open_world(MILL, folder / "whole.db", hooks=hooks()) as world:
        for name, params in WRITES:
            result = await getattr(world, name)(**params)
            kept["writes"].append([name, params, plain(result)])
            kept["bookmarks"].append((await world.status()).bookmark)
        await world.fork(folder / "fork.db", at=3)
        await world.fork(folder / "edited.db")
    edit = {"spaces.lamp": {}}
    async with evenfall.open_world(
        MILL, folder / "edited.db", hooks=other_hooks(), settings=edit
    ) as world:
        await world.feel("bram", appraisal={"urgency": 1})
        await world.advance(2)
    async with evenfall.open_world(VESTRY, folder / "vestry.db") as world:
        kept["vestry"] = [
            [name, params, plain(await getattr(world, name)(**params))]
            for name, params in VESTRY_WRITES
        ]
    compacted = shutil.copy(folder / "vestry.db", folder / "vestry-compacted.db")
    async with evenfall.open_world(VESTRY, compacted) as world:
        for name, params in VESTRY_UPKEEP:
            await getattr(world, name)(**params)
    return kept


def make(folder):
    assert {name for each in REQUESTS.values() for name, _ in each} == OPERATIONS.keys()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for story in REQUESTS:
        shutil.copy(story, folder)
    kept = trio.run(play, folder)
    (records, empty), snapshotted = between_them(folder), contents(folder / "whole.db")[2]
    assert not kinds_of_record() - records, kinds_of_record() - records
    assert not empty, empty
    assert snapshotted >= {"the clock", "the stage", "guest"}, snapshotted
    for name in sorted(it.name for it in folder.glob("*.db")):
        bookmarks = kept["bookmarks"] if name == "whole.db" else []
        questions = VESTRY_QUESTIONS if name.startswith("vestry") else QUESTIONS
        with evenfall.read_world(folder / name) as world:
            moments = [*range(world.status().tick + 1), *dict.fromkeys(bookmarks)]
            asked = [(read, params | {"at": at}) for at in moments for read, params in questions]
            kept[name] = [[*question, answer(world, *question)] for question in asked]
    text = json.dumps(kept, ensure_ascii=False)
    (folder / "answers.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    make(SAFETY / "saved" / f"format-{file_format.current_format()}")
