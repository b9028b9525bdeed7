"""Whatever comes in, what comes out is a result or a typed error."""

import copy
import datetime
import faulthandler
import random
import sys
from collections import Counter
from contextlib import contextmanager

import pytest
import yaml
from intrigues import intrigue
from mysteries import PLANTED
from saves import REQUESTS, VESTRY
from trials import MILL, plain, seeds

import evenfall
from evenfall.actors.operations.table import OPERATIONS
from evenfall.actors.values.convert import input_fields
from evenfall.scenarios.loading.lint import warnings_of

WORDS = [
    "not", "thinks", "zoé", "zoe\u0301", "bram", "Bram", "hand-1", "guild", "guest", "key", "sack",
    "mill", "loft", "dream", "in", "marked", "turns", "hiding", "flood", "mark", "0451", "held.1",
    "event.1", "memory.1", "session.1", "fact.2", "", " ", "\t", "\n", "\0", "\xa0", "\u2028", "🌒",
    "\ud800", "*", "1", "²", "1.1", "-", "%s", "{0}", "'", '"', "x" * 300,
]  # fmt: skip
ODD = [
    None, True, False, 0, -1, 1, 2, 7, 0.5, -0.0, 1e-320, 1e15, 1e300, 2**63 - 1, 2**63, -(2**63),
    10**5000, float("nan"), float("inf"), b"bytes", 1j, {"set"}, (), [], [[]], [None], {}, {1: 2},
    {"id": []}, {"subject": "key", "predicate": "in"}, {"type": "not"}, "9999-12-31T23:59:59-23:00",
    "0001-01-01", datetime.date(2031, 5, 1), datetime.datetime.max, object(),
]  # fmt: skip
TERMS = [
    "$x", "$y", "$me", "$c", "$thief", "$place", "$carrier", "$", "$$x", "not", "thinks",
    "$x thinks", "not $c", "$x muddy", "pike", "martha", "guest", "ann", "jem", "lane", "boots",
    "theft", "accuse", "muddy", "loves", "from", "Saltby",
]  # fmt: skip
CLAUSES = [
    "$c", "not $c", "$x thinks $c", "$y thinks $x muddy", "$me muddy", {"with": "$y"},
    {"heard": "$c", "from": "$y"}, {"told": "$c", "to": "$x"}, {"holds": "$c", "how": "told"},
    {"one_of": ["jem"], "as": "$y"}, {"trait": "zeal", "below": 0.9}, {"in": "$y"}, {"sees": "$y"},
    {"carries": "$y"}, {"relationship": "$y", "field": "trust", "above": 0}, {"chance": 0.9},
    {"mood": "v", "below": 1}, {"tick": {"min": 1}}, {"phase": "dawn"},
]  # fmt: skip
TALK = [
    ("say", {"speaker": "guest", "to": ["martha"], "text": "Who?", "claims": ["jem muddy"],
             "lie": True, "importance": 1}),
    ("prompt", {"character": "martha", "query": "who", "to": "guest", "max_chars": 900,
                "max_events": 2, "secrets": "mark"}),
    ("prompt", {"character": "martha", "to": "pike", "vector": [1, 0], "at": 1}),
    ("say", {"speaker": "martha", "to": [], "text": "Hush.", "aloud": True}),
    ("question", {"asker": "guest", "of": "martha", "about": "chalice stolen-by $x", "limit": 2}),
    ("act", {"character": "guest", "action": "bow"}),
    ("update", {"character": "pike", "traits": {"zeal": 0.7}}),
]  # fmt: skip
ASKED = {MILL: REQUESTS[MILL], VESTRY: TALK + REQUESTS[VESTRY]}
MARKS = [*b"{}[]:,-?&*!|>'\"%#\\\t\r\n \0\xff", *b"0e."]


@contextmanager
def typed(given):
    """Passes over a typed error. Any other shows the input, and a hang shows where it is."""
    faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
    try:
        yield
    except evenfall.EvenfallError as error:
        assert error.kind != "storage", given
        assert str(error).encode()
    except Exception as error:
        error.add_note(f"given {given!a}" if "digits" not in str(error) else "given a huge number")
        raise
    finally:
        faulthandler.cancel_dump_traceback_later()


def places(data):
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places(data[key])


def mutated(data, rng, keys=()):
    """A copy with a value or two replaced, removed, borrowed from elsewhere or added."""
    data = copy.deepcopy(data)
    for _ in range(rng.choice([1, 1, 2, 3])):
        spots = list(places(data))
        value = copy.deepcopy(rng.choice(ODD if rng.random() < 0.5 else WORDS))
        way = rng.randrange(6)
        if keys and (way == 0 or not spots):
            data[rng.choice(keys)] = value
        elif spots:
            (parent, key), (other, other_key) = rng.choice(spots), rng.choice(spots)
            if way == 1:
                del parent[key]
            elif way == 2:
                parent[key] = copy.deepcopy(other[other_key])
            else:
                parent[key] = value
    return data


def reworded(data, rng):
    """A copy with a word of a pattern or a name changed, or a clause added. Many still load."""
    data = copy.deepcopy(data)
    spots = list(places(data))
    lists = [parent[key] for parent, key in spots if key in ("if", "unless")]
    texts = [(parent, key) for parent, key in spots if isinstance(parent[key], str)]
    if lists and rng.random() < 0.5:
        rng.choice(lists).extend(rng.sample(CLAUSES, rng.randint(1, 2)))
    elif texts:
        parent, key = rng.choice(texts)
        words = parent[key].split()
        start = rng.randrange(len(words) + 1)
        words[start : start + rng.choice([0, 1, 1, 3])] = [rng.choice(TERMS)]
        parent[key] = " ".join(words)
    return data


def in_turn(seed, *stories):
    return stories[seed % len(stories)]


@pytest.mark.parametrize("seed", seeds(2, 100))
@pytest.mark.parametrize("vocabulary", ["strict", "open"])
async def test_a_claim_that_is_taken_reads_back_as_itself(vocabulary, seed):
    rng, taken = random.Random(seed), 0
    async with evenfall.open_world(MILL, settings={"vocabulary": vocabulary}) as world:
        for _ in range(300):
            words = ["bram", "thinks"] * rng.choice([0, 0, 1, 6, 7]) + ["sack", "marked", "x"]
            for _ in range(rng.randrange(4)):
                start = rng.randrange(len(words) + 1)
                words[start : start + rng.randrange(3)] = rng.sample(WORDS, rng.randrange(3))
            claim = rng.choice([" ", " ", "  "]).join(words)
            if rng.random() < 0.3:
                claim = dict(zip(("subject", "predicate", "object"), words, strict=False))
            text = None
            with typed(claim):
                await world.commit(holdings=[{"holder": "guest", "claim": claim}])
                text = (await world.check_utterance("guest", [claim])).items[0].claim
            if text:
                taken += 1
                (item,) = (await world.check_utterance("guest", [text])).items
                assert (item.claim, item.verdict) == (text, "holds")
        assert (await world.prompt("guest")).text
    assert taken > 30


@pytest.mark.parametrize("seed", seeds(3, 300))
def test_a_mangled_file_loads_or_names_a_line(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "story.yaml"
    for _ in range(60):
        source = bytearray(in_turn(seed, MILL, VESTRY).read_bytes())
        for _ in range(rng.randint(1, 3)):
            start, other = rng.randrange(len(source)), rng.randrange(len(source))
            piece = source[other : other + 40] if rng.random() < 0.2 else [rng.choice(MARKS)]
            source[start : start + rng.choice([0, 0, 1, 10, 200])] = piece
        path.write_bytes(source)
        with typed(source):
            try:
                evenfall.load_scenario(path)
            except evenfall.EvenfallError as error:
                assert str(error).startswith(f"{path}:"), source


@pytest.mark.parametrize("seed", seeds(3, 300))
def test_a_scenario_with_odd_values_plays_or_is_refused(seed):
    rng, story = random.Random(seed), yaml.safe_load(MILL.read_bytes())
    for _ in range(60):
        data = mutated(story, rng)
        with typed(data), evenfall.run(data, ticks=4) as result:
            assert plain(result.snapshot())


def explain(story):
    """Gives how much there was to explain."""
    found, cast = Counter(), [it.id for it in story.snapshot().characters]
    for name, hearer in zip(cast, cast[1:] + cast, strict=False):
        whys = [story.why(name, it.claim) for it in story.holdings(name)]
        found["conclusions"] += sum(bool(it.chain[0].rule) for it in whys)
        found["goals"] += len(story.goals(name).items)
        found["options"] += len(story.options(name).items)
        assert story.prompt(name, to=hearer).text
    found["tellings"] += len(story.events(type="tell").items)
    found["arcs"] += len(story.arcs().items)
    return found


@pytest.mark.parametrize("seed", seeds(3, 150))
def test_odd_rules_and_motives_are_refused_or_else_played_and_explained(seed):
    rng, found = random.Random(seed), Counter()
    written = (yaml.safe_load(it.read_bytes()) for it in (VESTRY, PLANTED))
    story = in_turn(seed, *written, intrigue(seed))
    for _ in range(50):
        key = rng.choice(["rules", "goals", "actions", "actions", rng.choice(list(story))])
        data = story | rng.choice([mutated, reworded, reworded])({key: story[key]}, rng)
        with typed(data), evenfall.run(loaded := evenfall.load_scenario(data), ticks=3) as result:
            assert all("warning" in it for it in warnings_of(loaded))
            try:
                found += explain(result) + Counter(["played"])
            except evenfall.EvenfallError as error:
                pytest.fail(f"{error} Given {data[key]!a}")
    assert 5 <= found["played"] <= 45, found
    assert found.keys() >= {"conclusions", "goals", "tellings"}


@pytest.mark.parametrize("seed", seeds(2, 200))
def test_any_setting_applies_or_is_refused(seed):
    rng, path = random.Random(seed), in_turn(seed, MILL, VESTRY)
    story = yaml.safe_load(path.read_bytes())
    for _ in range(50):
        here, steps = story, []
        while isinstance(here, dict | list) and here and (not steps or rng.random() < 0.7):
            steps.append(rng.choice(list(here) if isinstance(here, dict) else range(len(here))))
            here = here[steps[-1]]
        key = ".".join(map(str, steps + rng.sample(WORDS, rng.choice([0, 0, 1, 2]))))
        settings = {key: rng.choice(ODD + WORDS)}
        with typed(settings):
            evenfall.load_scenario(path, settings=settings)


@pytest.mark.parametrize("story", ASKED, ids=lambda it: it.stem)
@pytest.mark.parametrize("seed", seeds(3, 300))
async def test_an_odd_request_is_answered_or_refused_and_a_refusal_writes_nothing(
    story, seed, tmp_path
):
    rng, db, taken = random.Random(seed), tmp_path / "mill.db", set()
    async with evenfall.open_world(story, db, synchronous="normal") as world:
        for name, request in ASKED[story] * 6:
            keys = [key for key, _, _ in input_fields(OPERATIONS[name].request)]
            params = rng.choices(
                [mutated(request, rng, keys), reworded(request, rng), request], [4, 2, 1]
            )[0]
            if name == "advance" and params.get("ticks") in (1e15, 2**63 - 1):
                continue  # It would do as it was asked.
            before, answered = await world.status(), False
            with typed((name, params)):
                plain(await getattr(world, name)(**params))
                answered = True
                taken.add(name)
            assert answered or name == "advance" or await world.status() == before, (name, params)
        last = await world.snapshot()
    with evenfall.read_world(db) as saved:
        assert saved.snapshot() == last
    assert len(taken) > len({name for name, _ in ASKED[story]}) / 2
