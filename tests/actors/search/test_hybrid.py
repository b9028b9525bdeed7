"""`hybrid`: words, the caller's vectors, and the memories made around each one."""

import random
import statistics

import numpy
import pytest
from trials import seeds

import evenfall

INN = {
    "characters": ["ada"],
    "things": ["kiln"],
    "predicates": {"glows": {"object": "none"}},
    "holdings": [{"holder": "ada", "claim": "kiln glows"}],
}


@pytest.fixture
async def world():
    async with evenfall.open_world(INN) as world:
        yield world


def remember(world, name, text=None, vector=None, **more):
    return world.memory_commit("ada", "episodic", text or name, id=name, vector=vector, **more)


async def ids(world, query, vector=None, **more):
    return [
        it.id for it in await world.recall("ada", query, ranker="hybrid", vector=vector, **more)
    ]


async def test_an_answer_is_found_by_the_words_of_its_question(world):
    for name, text in {
        "rain": "It rains.",
        "sun": "It shines.",
        "q": "Where were you born?",
    }.items():
        await world.advance()
        await remember(world, name, text)
    await remember(world, "a", "In Saltby.")
    assert await ids(world, "born") == ["q", "a", "sun"]
    assert await ids(world, "zebra") == []


async def test_of_equals_the_weightier_comes_first_and_then_the_newer(world):
    for name in "abc":
        await remember(world, name, salience=0.9 if name == "a" else 0.5)
    assert await ids(world, "") == ["a", "c", "b"]


async def test_a_hook_of_its_name_comes_first():
    hooks = evenfall.Hooks()
    hooks.ranker("hybrid")(lambda query, memories: [7 for _ in memories])
    async with evenfall.open_world(INN, hooks=hooks) as world:
        await remember(world, "rain")
        assert [it.score for it in await world.recall("ada", "sun", ranker="hybrid")] == [7]


async def test_vectors_follow_their_branch_through_rewind_fork_and_restart(tmp_path):
    async with evenfall.open_world(INN, tmp_path / "inn.db") as world:
        start = (await world.bookmark()).bookmark
        await remember(world, "a", vector=[1, 0])
        await remember(world, "b", vector=[0, 1])
        first = (await world.bookmark()).bookmark
        assert await ids(world, None, [1, 0]) == ["a", "b"]
        await world.rewind(start)
        await remember(world, "a", vector=numpy.array([0, 1], "f4"))
        await remember(world, "b", vector=(1e308, 1e307))
        assert await ids(world, None, [1, 0]) == ["b", "a"]
        assert await ids(world, None, [1, 0], at=first) == ["a", "b"]
        await world.fork(tmp_path / "first.db", at=first)
    for name, best in {"inn.db": "b", "first.db": "a"}.items():
        async with evenfall.open_world(INN, tmp_path / name) as world:
            assert (await ids(world, None, [1, 0]))[0] == best


async def test_vectors_are_no_part_of_the_digest():
    marks = set()
    for vector in (None, [1, 2]):
        async with evenfall.open_world(INN) as world:
            await remember(world, "a", vector=vector)
            marks.add((await world.bookmark()).bookmark)
    assert len(marks) == 1


async def test_a_vector_of_another_length_is_another_models(world):
    await remember(world, "a", vector=[1, 0, 0])
    assert await ids(world, "zebra", [1, 0]) == []


async def test_a_turn_finds_by_a_vector_that_its_own_tick_gave():
    hooks, found = evenfall.Hooks(), []
    hooks.turn(lambda me: found.extend(me.recall(ranker="hybrid", vector=[1, 0], limit=1)))
    script = [
        {
            "at": 1,
            "memory_commit": {"character": "ada", "type": "world", "content": it, "vector": v},
        }
        for it, v in {"mare": [1, 0], "rain": [0, 1]}.items()
    ]
    async with evenfall.open_world(INN | {"script": script}, hooks=hooks) as world:
        await world.advance()
    assert [it.content for it in found] == ["mare"]


@pytest.mark.parametrize("vector", [[], "north", [1, "x"], [float("nan")], [[1]], [1.0] * 16_385])
async def test_a_bad_vector_is_refused_by_name(world, vector):
    with pytest.raises(evenfall.EvenfallError, match="vector"):
        await remember(world, "a", vector=vector)


def standard(values):
    spread = statistics.pstdev(values)
    return [it / spread if spread > 1e-7 else it for it in values]


@pytest.mark.parametrize("seed", seeds(10, 200))
async def test_scores_follow_the_recipe_through_edits_rewinds_and_the_gate(world, seed):
    draws, kept, marks, tick = random.Random(seed), {}, [], 0

    def words():
        return " ".join(draws.choices(["mare", "rain", "inn", "ale", "road", "salt"], k=3))

    def direction():
        vector = numpy.array([draws.gauss(0, 1) for _ in range(5)])
        return vector / numpy.linalg.norm(vector)

    await world.adjust("ada", "kiln glows", accessibility="suppressed")
    await remember(world, "first", "inn", vector := direction())
    kept["first"] = 0, vector
    for step in range(60):
        name, vector = draws.choice(list(kept)), draws.choice([direction(), direction(), None])
        match draws.randrange(9):
            case 0:
                tick = (await world.advance()).tick
            case 1:
                await remember(world, f"gated-{step}", words(), vector, claims=["kiln glows"])
            case 2 if name != "first":
                await world.memory_evolve(name, content=f"{words()} {step}", vector=vector)
                kept[name] = kept[name][0], vector
            case 3 if name != "first":
                await world.memory_forget(name)
                del kept[name]
            case 4 if marks:
                mark, tick, then = draws.choice(marks)
                await world.rewind(mark)
                kept = dict(then)
            case _ if name := f"m{len(kept)}-{step}":
                await remember(world, name, words(), vector)
                kept[name] = tick, vector
        marks.append(((await world.bookmark()).bookmark, tick, dict(kept)))
        query, meant = words(), direction()
        by_words = {
            it.id: it.score for it in await world.recall("ada", query, ranker="bm25", limit=99)
        }
        cosines = {name: it @ meant for name, (_, it) in kept.items() if it is not None}
        centred = [it - statistics.mean(cosines.values()) for it in cosines.values()]
        likeness = dict(zip(cosines, standard(centred), strict=True))
        worded = standard([by_words.get(it, 0) for it in kept])
        own = [it + likeness.get(name, 0) for name, it in zip(kept, worded, strict=True)]
        ticks = [it for it, _ in kept.values()]
        wanted = {
            name: own[at]
            + 0.4 * [0, *own][at]
            + 0.2 * [*own, own[-1]][at + 1]
            + 0.6 * max(it for it, then in zip(own, ticks, strict=True) if then == ticks[at])
            for at, name in enumerate(kept)
        }
        found = await world.recall("ada", query, ranker="hybrid", vector=meant, limit=99)
        assert {it.id: it.score for it in found} == pytest.approx(wanted, abs=1e-3)


async def test_pages_of_a_long_list_are_in_order(world):
    draws = random.Random(0)
    for n in range(150):
        await remember(world, f"m{n}", vector=[draws.random(), draws.random()])
    found = await world.recall("ada", ranker="hybrid", vector=[1, 0], limit=150)
    scores = [round(it.score, 9) for it in found]
    assert len(scores) == 150
    assert scores == sorted(scores, reverse=True)
    assert await ids(world, None, [1, 0]) == [it.id for it in found][:10]
