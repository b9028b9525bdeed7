"""Whatever compaction keeps reads, rewinds and plays on as in a twin that was never compacted."""

import gzip
import json
import random
import shutil

import pytest
from saves import WRITES, hooks, other_hooks
from trials import MILL, SAFETY, seeds
from twins import both, kept_reads, twins

import evenfall

ALL = {"vocabulary": "open", "characters": ["ada", "bo", "cy"], "default_trust": 0.9}


@pytest.fixture
def db(tmp_path):
    return tmp_path / "world.db"


def agree(pair, *moments):
    for at in (None, *moments):
        assert kept_reads(pair[0], at) == kept_reads(pair[1], at)


@pytest.mark.parametrize("seed", seeds(1, 20))
@pytest.mark.parametrize("story", ["manor", "cafe", "hollow-pines", "river-crossing"])
def test_a_bundled_story_goes_the_same_way(story, seed, db):
    rng = random.Random(seed)
    evenfall.start(story, db, seed=seed).close()
    with twins(story, db) as pair:
        for _ in range(3):
            both(pair, "advance", rng.randint(1, 4))
            both(pair, "save", rng.choice("ab"))
            both(pair, "advance", rng.randint(1, 3))
            pair[0].compact(ticks=rng.randint(0, 1)).result()
            agree(pair, *(it.bookmark for it in pair[0].saves()))
        for save in pair[0].saves():
            both(pair, "load", save.name)
            both(pair, "advance", 4)


@pytest.mark.parametrize("seed", seeds(3, 100))
def test_every_kind_of_write_may_be_followed_by_compaction(seed, db):
    rng, code = random.Random(seed), (hooks, other_hooks)[seed % 2]
    evenfall.start(MILL, db, hooks=code()).close()
    with twins(MILL, db, hooks=code()) as pair:
        kept = []
        for name, params in WRITES:
            if name == "rewind":
                params = {"to": rng.choice(kept)}
            both(pair, name, **params)
            if rng.random() < 0.15 or not kept:
                kept = [*kept[-2:], pair[0].status().bookmark]
            if rng.random() < 0.2:
                pair[0].compact(kept, rng.choice([0, 0, 1, 2])).result()
        agree(pair, *kept)
        for bookmark in kept:
            both(pair, "rewind", bookmark)
            both(pair, "advance", 2)


@pytest.mark.parametrize("ticks", [0, 2])
def test_a_world_of_format_1_is_compacted_before_its_first_write(db, ticks):
    shutil.copy(SAFETY / "saved/format-1/whole.db", db)
    with twins(SAFETY / "saved/format-1/mill.yaml", db, hooks=hooks()) as pair:
        old = pair[0].status(at=3).bookmark
        for _ in range(2):
            pair[0].compact([old], ticks).result()
        agree(pair, old, pair[0].status().tick - ticks)
        both(pair, "advance", 3)
        both(pair, "rewind", old)
        both(pair, "advance", 3)


def test_one_who_retired_in_format_1_still_leaves_with_what_was_public_then(db):
    shutil.copy(SAFETY / "saved/format-1/whole.db", db)
    story = SAFETY / "saved/format-1/mill.yaml"
    old = json.loads(gzip.decompress((story.parent / "answers.json.gz").read_bytes()))
    with twins(story, db, hooks=hooks()) as pair:
        retired = next(it for it in old["bookmarks"] if pair[0].character("hand-2", at=it).retired)
        for _ in range(2):
            pair[0].compact([retired]).result()
        both(pair, "rewind", retired)
        both(pair, "advance")
        agree(pair)


def test_a_crowd_still_saw_what_it_saw(db):
    story = {
        "spaces": ["hall", "yard"],
        "characters": {"guest": {"count": 56, "space": "hall"}},
        "connections": [{"from": "hall", "to": "yard"}],
        "behaviours": [{"wander": {"chance": 0.9}}],
    }
    evenfall.run(story, db, ticks=6).close()
    with twins(story, db) as pair:
        both(pair, "save", "early")
        both(pair, "advance", 3)
        pair[0].compact(ticks=1).result()
        both(pair, "advance")
        for at in (None, 6, 8, 9):
            for name in ("guest-1", "guest-30"):
                assert pair[0].prompt(name, at=at) == pair[1].prompt(name, at=at)
        every = {it.id: it for it in pair[1].events()}
        assert all(it == every[it.id] for it in pair[0].events())
        assert len(pair[0].events()) < len(every)


def test_what_an_edit_renamed_is_still_read_in_the_new_words(db):
    with evenfall.start(ALL | {"spaces": ["inn"]}, db) as world:
        world.ensure(characters=["imp"])
        world.witness(["imp likes tea"], witnesses=["imp"])
        world.tell("imp", "ada", "imp likes tea")
        world.save("before")
        world.memory_commit("imp", "episodic", "I told Ada.")
    edited = ALL | {"spaces": ["inn", "imp"]}
    with twins(edited, db) as pair:
        both(pair, "advance", 2)
        for _ in range(2):
            pair[0].compact().result()
            agree(pair, pair[0].saves().items[0].bookmark)
        both(pair, "memory_evolve", "memory.00000001", content="I told her.")
        both(pair, "load", "before")
        pair[0].compact().result()
        agree(pair)


def test_an_edit_still_knows_the_facts_of_the_set_up(db):
    evenfall.run(ALL | {"facts": ["key in well"]}, db, ticks=3).close()
    with twins(ALL | {"facts": ["key in well"]}, db) as pair:
        both(pair, "retract", "key in well")
        pair[0].compact().result()
    named = ALL | {"facts": [{"id": "key-fact", "claim": "key in well"}]}
    with (
        evenfall.start(named, db) as one,
        evenfall.start(named, db.with_name("twin-world.db")) as two,
    ):
        assert one.status() == two.status()
        assert not one.facts()


def test_a_proof_outlasts_the_one_who_made_it_changing_its_mind(db):
    story = ALL | {"rules": [{"id": "wet", "if": ["$x in well"], "then": "$x is wet"}]}
    with evenfall.start(story, db) as world:
        world.witness(["key in well"], witnesses=["cy"])
        world.tell("cy", "ada", "key in well")
        world.tell("ada", "bo", "key is wet")
        world.forget("ada", "key in well")
        world.advance(2).result()
        before = world.why("bo", "key is wet").chain
        assert before[-1].premises[0].chain[0].speaker == "cy"
        for _ in range(2):
            world.compact().result()
            assert world.why("bo", "key is wet").chain == before


def test_large_canon_and_long_forgetting_survive_in_several_saves(db):
    evenfall.start(ALL, db).close()
    with twins(ALL, db) as pair:
        for day in range(3):
            claims = [f"page-{day} read {it}" for it in range(140)]
            both(pair, "commit", facts=[{"claim": it, "known_by": ["ada"]} for it in claims])
            forgetting = [
                {"op": "forget", "params": {"holder": "ada", "claim": it}} for it in claims
            ]
            both(pair, "batch", forgetting[5:])
            both(pair, "retract", f"page-0 read {day}")
            both(pair, "save", str(day))
            both(pair, "rewind", 0) if day == 1 else None
        both(pair, "advance")
        pair[0].compact().result()
        agree(pair, *(it.bookmark for it in pair[0].saves()))
        both(pair, "load", "0")
        both(pair, "commit", facts=["not page-0 read 7"])
        agree(pair)


def test_a_prompt_to_a_hearer_reaches_back_past_the_secrets(db):
    story = ALL | {
        "characters": {"ada": {}, "bo": {}, "player": {"type": "user"}},
        "facts": [{"claim": "key in well", "visibility": "secret", "known_by": ["ada"]}],
    }
    with evenfall.start(story, db) as world:
        world.say("player", "ada", "Good evening.")
        for _ in range(210):
            world.tell("ada", "bo", "key in well")
        world.advance().result()
        before = world.prompt("ada", to="player")
        world.compact().result()
        assert world.prompt("ada", to="player") == before
        assert "Good evening." in before.text


def test_a_hidden_phase_still_shows_as_the_one_before(db):
    with evenfall.start(ALL | {"hidden_phases": ["plot", "twist"]}, db) as world:
        for phase in ("feast", "plot", "twist", "plot", "twist"):
            world.set_phase(phase)
        world.compact().result()
        assert world.context("ada").current_phase == "feast"


ARCS = {
    "in order": {
        "steps": [
            {"event": "bow", "by": "$a", "target": "$b"},
            {"event": "nod", "by": "$b"},
            {"event": "bow", "by": "$b", "target": "$a"},
            {"event": "kiss", "by": "$a"},
        ]
    },
    "unbroken": {
        "steps": [{"event": "bow", "by": "$a"}, {"event": "kiss", "by": "$a"}],
        "unless": [{"event": "nod"}],
        "within": 2,
    },
    "false": {
        "steps": [
            {"learns": "key in $p", "by": "$a", "canon": False},
            {"loses": "key in $p", "by": "$a"},
            {"learns": "key in $p", "by": "$a", "canon": True},
        ]
    },
    "traced": {
        "steps": [
            {"tell": "key in $p", "by": "$a", "lie": True},
            {"tell": "key in $p", "because": 1, "believed": True},
            {"learns": "key in $p", "because": 2, "by": "$a"},
        ]
    },
}


def happening(rng):
    (one, other), claim = rng.sample(ALL["characters"], 2), f"key in {rng.choice(['well', 'sack'])}"
    kind = rng.choice(["bow", "nod", "kiss"])
    return rng.choice([
        ("emit", {"type": kind, "source_entity": one, "target_entity": other}),
        ("tell", {"speaker": one, "to": other, "claim": claim, "lie": rng.random() < 0.3}),
        ("tell", {"speaker": one, "to": other, "claim": claim}),
        ("forget", {"holder": one, "claim": claim}),
        ("commit", {"facts": [claim]}),
        ("advance", {}),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", seeds(2, 100))
def test_an_arc_fires_its_trigger_on_the_same_tick(seed, db):
    ids = [it.replace(" ", "-") for it in ARCS]
    story = ALL | {
        "predicates": {"in": {"cardinality": "one"}},
        "arcs": [arc | {"id": name} for name, arc in zip(ids, ARCS.values(), strict=True)],
        "triggers": [
            {"id": it, "condition": {"type": "arc", "id": it}, "target_phase": it} for it in ids
        ],
    }
    rng = random.Random(seed)
    evenfall.start(story, db).close()
    with twins(story, db) as pair:
        for _ in range(200):
            name, params = happening(rng)
            both(pair, name, **params)
            if rng.random() < 0.15:
                pair[0].compact(ticks=rng.choice([0, 0, 1])).result()
                ours, theirs = ({(it.arc, str(it.roles)) for it in each.arcs()} for each in pair)
                assert ours <= theirs
        assert both(pair, "advance").phase in ids
