import pytest
from millbrook import each, fields, plain, village

from evenfall import InvalidError, RefusedError

HARM = {"goal_relevance": 1, "goal_congruence": -1}


async def mood(world, name):
    return fields((await world.character(name)).emotion, "v", "a", "d")


@pytest.mark.parametrize(
    ("details", "seen_by"),
    [
        ({"source_entity": "ada"}, "ada bram"),
        ({"source_entity": "ada", "target_entity": "cleo"}, "ada bram cleo"),
        ({"source_entity": "ada", "space": "lane"}, "ada cleo dov"),
        ({"source_entity": "ada", "target_entity": "dov", "private": True}, "ada dov"),
        ({"target_entity": "cleo"}, "cleo"),
        ({"source_entity": "wheel", "space": "mill"}, "ada bram"),
        ({"space": "loft"}, ""),
        ({}, "ada bram cleo dov"),
        ({"private": True}, ""),
    ],
    ids=str,
)
async def test_who_sees_an_event(world, details, seen_by):
    assert (await world.emit("bell", **details)).seen_by == seen_by.split()


async def test_an_events_space_is_its_sources_and_latecomers_miss_it(world):
    assert (await world.emit("bell", source_entity="ada")).space == "mill"
    await world.move("cleo", "mill")
    assert (await world.events("cleo", type="bell")).items == []


async def test_an_appraisal_moves_only_the_target(world):
    await world.emit(
        "insult", source_entity="cleo", target_entity="ada", space="mill", appraisal=HARM
    )
    assert (await mood(world, "ada"))[0] < 0
    assert await mood(world, "bram") == await mood(world, "cleo") == (0, 0, 0)


async def test_without_a_target_it_moves_all_who_saw_but_the_source(world):
    await world.emit("curse", source_entity="ada", space="lane", appraisal=HARM)
    assert (await mood(world, "cleo"))[0] < 0
    assert await mood(world, "ada") == await mood(world, "bram") == (0, 0, 0)


async def test_a_new_relationship_has_defaults_and_points_one_way():
    async with village(default_trust=0.3) as world:
        assert plain(await world.relate("ada", "Bram", type="friend")) == {
            "entity_id": "bram",
            "type": "friend",
            "strength": 0.5,
            "trust": 0.3,
            "intimacy": 0,
            "interaction_count": 0,
            "attachment_style": None,
            "last_interaction": None,
        }
        assert (await world.relationships("bram")).items == []


async def test_by_adds_and_clamps(world):
    await world.relate("ada", "bram", type="rival", trust=0.1)
    bond = await world.relate("ada", "bram", by={"trust": 0.2, "strength": 3, "intimacy": -1})
    assert fields(bond, "type", "trust", "strength", "intimacy") == ("rival", 0.3, 1, 0)
    for wrong in ({"trust": 1.1}, {"by": {"love": 1}}, {"by": {"trust": float("nan")}}):
        with pytest.raises(InvalidError):
            await world.relate("ada", "bram", **wrong)


async def test_an_event_between_two_characters_is_an_interaction_on_both_sides(world):
    await world.emit("wave", source_entity="ada", target_entity="cleo")
    await world.emit("kick", source_entity="ada", target_entity="wheel")
    await world.emit("sigh", source_entity="ada", target_entity="ada")
    assert each(await world.relationships("ada"), "entity_id", "interaction_count") == [("cleo", 1)]
    assert each(await world.relationships("cleo"), "entity_id", "interaction_count") == [("ada", 1)]
    assert (await world.relationships("bram")).items == []


@pytest.mark.parametrize("kind", ["user", "secondary", "group"])
async def test_only_a_persona_has_emotion(world, kind):
    await world.ensure(characters={"eve": {"type": kind}})
    await world.emit("insult", target_entity="eve", appraisal=HARM)
    assert (await world.character("eve")).emotion is None
    with pytest.raises(RefusedError):
        await world.feel("eve", v=1)


async def test_emotion_starts_at_the_baseline_and_eases_back_to_it():
    cast = {"eve": {"baseline": {"v": 0.2, "d": -0.4}}}
    async with village(characters=cast, emotion_retention=0.75) as world:
        assert await mood(world, "eve") == (0.2, 0, -0.4)
        assert plain(await world.feel("eve", v=-0.6, a=1)) == {"v": -0.6, "a": 1, "d": -0.4}
        await world.advance(2)
        assert await mood(world, "eve") == pytest.approx((-0.25, 0.5625, -0.4))


@pytest.mark.parametrize(
    "wrong", [{}, {"v": 1.5}, {"v": 1, "appraisal": HARM}, {"appraisal": {"urgency": -0.5}}]
)
async def test_feel_takes_values_or_an_appraisal_within_range(world, wrong):
    with pytest.raises(InvalidError):
        await world.feel("ada", **wrong)


@pytest.mark.parametrize(
    ("appraisal", "signs"),
    [
        ({}, (0, 0, 0)),
        ({"goal_relevance": 1, "expectedness": 0.5, "urgency": 0.5}, (0, 0, 0)),
        ({"goal_congruence": 0.5}, (1, 0, 0)),
        (HARM, (-1, 0, 0)),
        ({"goal_relevance": -1, "goal_congruence": -1}, (-1, 0, 0)),
        ({"expectedness": 0}, (0, 1, 0)),
        ({"urgency": 1}, (0, 1, 0)),
        ({"controllability": 1}, (0, 0, 1)),
        ({"controllability": 0}, (0, 0, -1)),
    ],
    ids=str,
)
async def test_the_default_appraisal_moves_emotion_the_expected_way(world, appraisal, signs):
    await world.feel("ada", appraisal=appraisal)
    assert tuple((value > 0) - (value < 0) for value in await mood(world, "ada")) == signs


async def test_emotion_stays_within_its_bounds(world):
    for _ in range(5):
        await world.feel("ada", appraisal=HARM | {"urgency": 1})
    assert await mood(world, "ada") == (-1, 1, 0)
