"""Lines, the claims that they make, and the wording that travels."""

import jsonschema
import pytest
from millbrook import SACK, WELL, digest, each, give, held, holding, hooked, village

import evenfall

PLAYER = {"pat": {"type": "user", "name": "Pat", "space": "mill"}}


@pytest.fixture
async def inn():
    async with village(characters=PLAYER) as world:
        yield world


async def test_all_who_hear_a_line_remember_it(inn):
    said = await inn.say("pat", "ada", "Good evening.", importance=0.9)
    for name in ("pat", "ada"):
        memories = each(await inn.memory_list(name), "type", "content", "salience", "provenance")
        assert memories == [("episodic", "Pat: Good evening.", 0.9, [said.event_id])]
    assert not await inn.memory_list("bram")
    assert each(await inn.events(), "type", "content", "seen_by") == [
        ("say", "Good evening.", ["ada", "pat"])
    ]


async def test_aloud_the_room_become_hearers(inn):
    said = await inn.say("pat", "ada", "It is in the sack!", [SACK], aloud=True)
    assert each(said.told[0].hearers, "id") == ["ada", "bram"]
    assert each(await inn.memory_list("bram"), "claims") == [[SACK]]
    assert not await inn.memory_list("cleo")


@pytest.mark.parametrize("lie", [False, True])
async def test_a_user_need_not_hold_it_and_lies_only_if_it_is_said_to(inn, lie):
    await inn.say(
        "pat",
        "ada",
        "In the sack.",
        [{"subject": "ring", "predicate": "in", "object": "sack"}],
        lie=lie,
    )
    assert each((await inn.why("ada", SACK)).chain, "speaker", "lie") == [("pat", lie)]


@pytest.mark.parametrize(
    ("speaker", "to", "claims", "error"),
    [
        ("bram", "ada", [SACK], evenfall.RefusedError),
        ("pat", "ada", [SACK, WELL], evenfall.InvalidError),
        ("pat", "pat", [], evenfall.InvalidError),
        ("pat", [], [], evenfall.InvalidError),
        ("pat", "ada", ["ring in moon"], evenfall.NotFoundError),
    ],
)
async def test_a_line_that_cannot_be_said_leaves_nothing(inn, speaker, to, claims, error):
    before = await digest(inn)
    with pytest.raises(error):
        await inn.say(speaker, to, "Well.", claims)
    assert await digest(inn) == before


async def test_the_gate_closes_on_a_line_with_its_claim(inn):
    await inn.say("pat", "ada", "Look under the flour.", [SACK])
    await inn.adjust("ada", SACK, accessibility="suppressed")
    assert "flour" not in (await inn.prompt("ada", to="pat")).text


@pytest.mark.parametrize(("mutate", "wording"), [(0, "under the flour"), (1, None)])
async def test_a_wording_travels_through_gossip_unless_it_is_misremembered(mutate, wording):
    predicates = {"in": {"cardinality": "one", "alternatives": ["sack", "well"]}}
    gossip = [{"gossip": {"chance": 1, "mutate": mutate, "who": ["cleo"]}}]
    async with village(characters=PLAYER, predicates=predicates, behaviours=gossip) as world:
        await world.say("pat", "cleo", "Psst.", [{"claim": SACK, "text": "under the flour"}])
        await world.advance()
        assert each(await world.holdings("dov"), "text") == [wording]


async def test_no_other_wording_travels(inn):
    await give(inn, "ada", SACK, text="my own words")
    await inn.tell("ada", "bram", SACK)
    assert (await holding(inn, "bram", SACK)).text is None
    await inn.tell("ada", "bram", SACK, text="for all to hear")
    await give(inn, "bram", SACK, text="Bram's own words")
    await inn.tell("bram", "cleo", SACK)
    assert (await holding(inn, "cleo", SACK)).text is None


async def test_only_this_operations_events_are_lines(inn):
    await inn.emit("say", source_entity="pat", target_entity="ada", payload={"text": "Hello"})
    assert each((await inn.prompt("ada", to="pat")).messages, "role") == ["system"]


async def test_an_action_may_say_what_the_actor_does_not_hold():
    bluff = {
        "id": "bluff",
        "who": ["ada"],
        "do": [{"say": {"to": "bram", "text": "Trust $me.", "claims": [WELL]}}],
    }
    async with village(actions=[bluff]) as world:
        assert each(await world.options("ada"), "score") == [-4]
        await world.act("ada", "bluff")
        assert each((await world.why("bram", WELL)).chain, "lie") == [True]
        assert each(await world.events(type="say"), "content") == ["Trust Ada Finch."]


async def test_a_hook_may_speak_and_read_its_own_prompt():
    def turn(me):
        if me.id == "ada":
            me.say("bram", f"I have {len(me.prompt(to='bram').messages)} messages.")

    async with village(hooks=hooked(turn=turn)) as world:
        await world.advance(2)
        assert each(await world.events(), "content") == ["I have 1 messages.", "I have 2 messages."]


async def test_a_claim_schema_names_only_what_the_character_knows_of():
    async with village(
        holdings=[held("ada", SACK), held("ada", "cleo likes well", accessibility="suppressed")]
    ) as world:
        schema = await world.claim_schema("ada")
        assert schema["properties"]["subject"]["enum"] == ["ada", "bram", "mill", "ring", "sack"]
        found = {"subject": "ring", "predicate": "turns", "object": None, "polarity": False}
        jsonschema.validate(found, schema)
        await world.say("ada", "bram", "It is stuck.", [found], lie=True)
        assert await holding(world, "bram", "not ring turns")


async def test_a_negative_label_words_a_denial():
    predicates = {"turns": {"object": "none", "negative_label": "stands still"}}
    async with village(predicates=predicates, holdings=[held("ada", "not wheel turns")]) as world:
        assert each((await world.context("ada")).beliefs, "sentence") == ["wheel stands still"]
