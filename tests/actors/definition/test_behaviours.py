import math
import statistics
from collections import Counter

import pytest
import trio
from millbrook import SACK, TURNS, WELL, claims, each, held, village
from support import LONG

import evenfall

SECRET = {"claim": SACK, "visibility": "secret", "known_by": ["ada", "cleo"]}


async def tellings(ticks, gossip, **keys):
    behaviour = {"gossip": {"chance": 1, "who": ["ada"]} | gossip}
    async with village(behaviours=[behaviour], **{"holdings": [held("ada", SACK)]} | keys) as world:
        await world.advance(ticks)
        told = (await world.events(type="tell")).items
    return [(event.target_entity, *event.claims) for event in told]


async def trail(world, name, ticks):
    await world.advance(ticks)
    return [(await world.character(name, at=tick)).space for tick in range(1, ticks + 1)]


async def test_gossip_reaches_only_the_speakers_space_by_default():
    assert await tellings(5, {}) == [("bram", SACK)] * 5


async def test_gossip_happens_by_chance_and_draws_hearers_evenly():
    hearers = Counter(name for name, _ in await tellings(300, {"reach": "world", "chance": 0.5}))
    assert set(hearers) == {"bram", "cleo", "dov"}
    assert all(30 <= count <= 70 for count in hearers.values())
    assert await tellings(20, {"chance": 0}) == []


async def test_gossip_is_weighted_by_salience_times_confidence():
    holdings = [
        held("ada", SACK, salience=0.9, confidence=0.5),
        held("ada", TURNS, salience=0.15),
        held("ada", "ada likes dov", salience=0),
        held("ada", "ada likes cleo", salience=1, accessibility="suppressed"),
    ]
    said = Counter(claim for _, claim in await tellings(200, {}, holdings=holdings))
    assert set(said) == {SACK, TURNS}
    assert 130 <= said[SACK] <= 170


async def test_a_circle_keeps_its_secret_but_for_a_slip():
    kept = await tellings(30, {"reach": "world"}, facts=[SECRET], holdings=[])
    assert {name for name, _ in kept} == {"cleo"}
    slipped = await tellings(30, {"reach": "world", "slip": 1}, facts=[SECRET], holdings=[])
    assert {name for name, _ in slipped} == {"bram", "cleo", "dov"}


async def test_an_outsider_passes_a_secret_on_freely():
    assert await tellings(2, {}, facts=[SECRET | {"known_by": ["cleo"]}]) == [("bram", SACK)] * 2


async def test_gossip_misremembers_only_as_an_alternative():
    predicates = {"in": {"cardinality": "one", "alternatives": ["sack", "well"]}}
    said = Counter(await tellings(100, {"mutate": 0.3}, predicates=predicates))
    assert set(said) == {("bram", SACK), ("bram", WELL)}
    assert 15 <= said["bram", WELL] <= 45
    assert set(await tellings(5, {"mutate": 1})) == {("bram", SACK)}


async def test_news_goes_one_step_a_tick_and_users_listen_but_take_no_turn():
    async with village(
        characters={"bram": {"type": "user", "space": "mill"}},
        holdings=[held("ada", SACK), held("bram", TURNS)],
        behaviours=[{"gossip": {"chance": 1}}],
    ) as world:
        await world.advance(3)
        assert await claims(world, "bram") == [TURNS, SACK]
        assert await claims(world, "ada") == [SACK]


async def test_wander_takes_one_open_way_at_a_time():
    async with village(
        spaces={"ford": {}},
        connections=[
            {"from": "mill", "to": "lane"},
            {"from": "lane", "to": "ford"},
            {"from": "mill", "to": "loft", "accessibility": "locked"},
        ],
        behaviours=[{"wander": {"chance": 1, "who": ["Ada Finch"]}}],
    ) as world:
        spaces = await trail(world, "ada", 20)
        assert set(spaces[::2]) == {"lane"}
        assert set(spaces[1::2]) == {"mill", "ford"}
        assert (await world.character("bram")).space == "mill"


async def test_a_routine_goes_to_the_stop_of_the_tick():
    routine = {"routine": {"stops": ["The Mill", "lane", "loft"], "who": ["ada"]}}
    async with village(behaviours=[routine]) as world:
        assert await trail(world, "ada", 4) == ["lane", "loft", "mill", "lane"]


async def test_who_gets_the_last_place_is_drawn_from_the_seed_and_the_rest_are_skipped():
    winners = set()
    for seed in range(8):
        async with village(behaviours=[{"routine": {"stops": ["loft"]}}], seed=seed) as world:
            with world.subscribe(["skipped"]) as notices:
                await world.advance()
                assert each(notices.poll(), "operation", "error") == [("move", "refused")] * 3
            winners.update(each(await world.events(), "source_entity"))
    assert len(winners) > 1


async def ticks_to_reach_all(count, seed):
    town = {
        "characters": {"folk": {"count": count}},
        "facts": [{"id": "news", "content": "The dam is cracked", "known_by": ["folk-1"]}],
        "default_trust": 1,
        "behaviours": [{"gossip": {"chance": 1, "reach": "world"}}],
    }
    async with evenfall.open_world(town, seed=seed) as world:
        while (await world.who_holds("news")).count < count:
            await world.advance()
        return (await world.status()).tick


def test_a_rumour_spreads_as_fast_as_theory_says():
    runs = 400 if LONG else 40
    ticks = [trio.run(ticks_to_reach_all, 64, seed) for seed in range(runs)]
    theory = math.log2(64) + math.log(64) + 1.1
    assert statistics.mean(ticks) == pytest.approx(theory, abs=0.1 + 3 * 1.3 / math.sqrt(runs))
    assert statistics.stdev(ticks) == pytest.approx(1.3, abs=0.5)
    assert min(ticks) >= 6


async def test_a_circle_does_not_give_its_secret_away_as_what_another_thinks():
    holdings = [held("ada", f"cleo thinks {SACK}")]
    assert await tellings(10, {}, facts=[SECRET], holdings=holdings) == []
