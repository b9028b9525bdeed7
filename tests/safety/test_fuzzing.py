"""Whatever comes in, what comes out is a result or a typed error."""

import copy
import datetime
import faulthandler
import random
import sys
from contextlib import contextmanager

import pytest
import yaml
from mysteries import PLANTED
from saves import REQUESTS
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
    rng, path = random.Random(seed), tmp_path / "mill.yaml"
    for _ in range(60):
        source = bytearray(MILL.read_bytes())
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


@pytest.mark.parametrize("seed", seeds(2, 100))
def test_motives_with_odd_values_are_checked_and_played_or_refused(seed):
    rng, story = random.Random(seed), yaml.safe_load(PLANTED.read_bytes())
    for _ in range(100):
        key = rng.choice(["goals", "actions", "actions", "arcs", "casting", "things"])
        data = story | mutated({key: story[key]}, rng)
        with typed(data), evenfall.run(loaded := evenfall.load_scenario(data)) as result:
            assert all("warning" in it for it in warnings_of(loaded))
            assert plain(result.snapshot())


@pytest.mark.parametrize("seed", seeds(1, 100))
def test_any_setting_applies_or_is_refused(seed):
    rng, story = random.Random(seed), yaml.safe_load(MILL.read_bytes())
    for _ in range(100):
        here, steps = story, []
        while isinstance(here, dict | list) and here and (not steps or rng.random() < 0.7):
            steps.append(rng.choice(list(here) if isinstance(here, dict) else range(len(here))))
            here = here[steps[-1]]
        key = ".".join(map(str, steps + rng.sample(WORDS, rng.choice([0, 0, 1, 2]))))
        settings = {key: rng.choice(ODD + WORDS)}
        with typed(settings):
            evenfall.load_scenario(MILL, settings=settings)


@pytest.mark.parametrize("story", REQUESTS, ids=lambda it: it.stem)
@pytest.mark.parametrize("seed", seeds(3, 300))
async def test_an_odd_request_is_answered_or_refused_and_a_refusal_writes_nothing(
    story, seed, tmp_path
):
    rng, db = random.Random(seed), tmp_path / "mill.db"
    async with evenfall.open_world(story, db, synchronous="normal") as world:
        for name, request in REQUESTS[story] * 6:
            keys = [key for key, _, _ in input_fields(OPERATIONS[name].request)]
            params = mutated(request, rng, keys) if rng.random() < 0.85 else request
            if name == "advance" and params.get("ticks") in (1e15, 2**63 - 1):
                continue  # It would do as it was asked.
            before, answered = await world.status(), False
            with typed((name, params)):
                plain(await getattr(world, name)(**params))
                answered = True
            assert answered or name == "advance" or await world.status() == before, (name, params)
        last = await world.snapshot()
    with evenfall.read_world(db) as saved:
        assert saved.snapshot() == last
