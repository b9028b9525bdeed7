import pytest
from millbrook import claims, each, fields, give, hooked, mark, village
from traces import traces

LINE, HOME, GONE = "I live at 12 Quince Row", "pat code 12 Quince Row", "pat code [erased 1]"
PAT = {"pat": {"type": "user", "space": "mill"}}


@pytest.fixture
async def world(db):
    async with village(db, characters=PAT) as opened:
        yield opened


async def test_all_that_a_character_said_goes_with_its_name_and_profile(world, db):
    await world.update("pat", name="Marcus", profile={"age": 31, "job": "Cooper"}, attempt_id="a")
    said = [{"claim": HOME, "text": "His door is green"}]
    await world.say("Marcus", "ada", LINE, claims=said, attempt_id="b")
    await world.capture(
        "pat", "dialogue", "Call me", metadata={"phone": "555-0199"}, attempt_id="c"
    )
    await world.emit("shout", source_entity="pat", payload={"words": "Huzzah"}, attempt_id="d")
    await world.move("pat", "lane")
    retold = await world.tell("ada", "bram", HOME)
    await world.memory_commit("bram", "world", "Gossip of a home", provenance=[retold.event_id])
    await world.say("ada", "bram", "A fine day")
    before = await world.status()
    await world.erase(character="Marcus")
    gone = (
        "Marcus",
        "Cooper",
        "Quince",
        "door is green",
        "Call me",
        "555-0199",
        "Huzzah",
        "Gossip of",
    )
    assert traces(db, *gone, "A fine day") == ["A fine day"]
    assert await world.status() == before
    assert fields(await world.character("pat"), "name", "profile", "space") == (
        "[erased]",
        {"age": "[erased]", "job": "[erased]"},
        "lane",
    )
    assert each((await world.why("bram", GONE)).chain, "speaker")[:2] == ["ada", "pat"]
    assert (await world.events(type="move")).items[0].payload["to"] == "lane"


async def test_what_a_character_only_asked_about_goes_too(world, db):
    await world.question("pat", "ada", HOME, attempt_id="asked")
    await world.erase(character="pat")
    assert (traces(db, "Quince"), each(await world.events(), "payload")) == ([], [{"about": GONE}])


async def test_equal_words_from_elsewhere_are_spared(world):
    ours = await world.capture("ada", "dialogue", LINE, attempt_id="ours")
    theirs = await world.capture("bram", "dialogue", LINE, attempt_id="theirs")
    await world.memory_commit("ada", "world", "A house", provenance=[ours.id])
    await world.memory_commit("bram", "world", "A house", provenance=[theirs.id])
    assert (await world.erase(events=[ours.id])).count == 2
    assert each(await world.events(), "content") == ["[erased]", LINE]
    remembered = [each(await world.memory_list(it), "content") for it in ("ada", "bram")]
    assert remembered == [["[erased]"], ["A house"]]
    assert await world.capture("bram", "dialogue", LINE, attempt_id="theirs") == theirs
    assert (await world.capture("ada", "dialogue", LINE, attempt_id="ours")).content == "[erased]"


async def test_a_value_goes_from_those_who_had_it_that_way_and_from_nobody_else(world):
    code = "chest code owl"
    await world.witness([code], witnesses=["cleo"])
    await give(world, "ada", "well code owl")
    await world.tell("pat", "ada", code, lie=True)
    await world.tell("ada", "bram", code)
    await world.tell("cleo", "dov", code)
    await world.erase(character="pat")
    found = [await claims(world, it, about="chest") for it in ("ada", "bram", "cleo", "dov")]
    assert found == [["chest code [erased 1]"]] * 2 + [[code]] * 2
    assert await claims(world, "ada", about="well") == ["well code owl"]
    assert each(await world.facts(), "claim") == [code]
    assert each((await world.why("dov", code)).chain, "how") == ["told", "witnessed"]


async def test_an_authored_fact_outlives_a_character_who_told_it(db):
    facts = [{"claim": "chest code owl", "known_by": ["pat"]}]
    async with village(db, characters=PAT, facts=facts) as world:
        await world.tell("pat", "ada", "chest code owl")
        await world.erase(character="pat")
        assert (
            each(await world.facts(), "claim") == await claims(world, "pat") == ["chest code owl"]
        )
        assert "[erased] told Ada" in (await world.why("ada", "chest code [erased 1]")).text


async def test_a_fact_that_the_game_made_of_the_speakers_word_goes_too(world, db):
    await world.commit(facts=[{"claim": HOME, "known_by": ["pat"]}])
    await world.tell("pat", "ada", HOME)
    await world.erase(character="pat")
    assert traces(db, "Quince") == []


async def test_a_line_takes_its_tellings_and_what_was_concluded_from_them(db):
    keys = {
        "characters": PAT,
        "predicates": {"near": {"object": "value"}},
        "rules": [{"id": "near", "if": ["$who code $where"], "then": "$who near $where"}],
    }
    async with village(db, **keys) as world:
        line = await world.say("pat", "ada", LINE, claims=[HOME])
        await world.tell("ada", "bram", "pat near 12 Quince Row")
        await world.erase(events=[line.event_id])
        assert traces(db, "Quince") == []
        why = await world.why("ada", "pat near [erased 1]")
        assert each(why.chain[0].premises, "claim") == [GONE]
        await world.forget("ada", GONE, status="retracted")
        assert await claims(world, "ada") == []


async def test_it_reaches_every_branch_and_tells_their_events_apart(world, db):
    start = await mark(world)
    await world.capture("ada", "dialogue", "Another future")
    other = await mark(world)
    await world.rewind(start)
    line = await world.capture("ada", "dialogue", LINE)
    fork = await mark(world)
    await world.memory_commit("ada", "world", "His house", provenance=[line.id])
    await world.rewind(fork)
    await world.erase(events=[line.id])
    assert traces(db, "Quince", "His house") == []
    assert each(await world.events(at=other), "id", "content") == [(line.id, "Another future")]
    await world.rewind(start)
    await world.erase(events=[line.id])
    assert traces(db, "Another future") == []


@pytest.mark.parametrize("words, left", [("His house", "[erased]"), ("His horse", "His horse")])
async def test_a_memory_on_another_branch_goes_only_if_it_has_the_same_id_and_words(
    world, words, left
):
    start = await mark(world)
    for line, content in ((LINE, "His house"), ("Another future", words)):
        await world.rewind(start)
        event = await world.capture("ada", "dialogue", line)
        await world.memory_commit("ada", "world", content, provenance=[event.id])
    await world.erase(text="Quince")
    assert each(await world.memory_list("ada"), "content") == [left]


async def test_me_state_loses_what_quotes_the_line_only_where_that_was_heard(db):
    states = {}

    def turn(me):
        states[me.id] = dict(me.state)
        me.state.update(heard=f"He said: {LINE}!", when="Yesterday")

    async with village(db, hooked(turn=turn), characters=PAT) as world:
        await world.say("pat", "ada", LINE)
        await world.say("pat", "ada", "Yes")
        await world.advance()
        await world.erase(character="pat")
        await world.advance()
    assert states["ada"] == {"heard": "[erased]", "when": "Yesterday"}
    assert LINE in states["cleo"]["heard"]


async def test_a_name_goes_from_the_wording_of_actions_and_from_errors(db):
    greet = {"id": "greet", "who": ["ada"], "if": [{"with": "$you"}], "text": "$me greets $you"}
    async with village(db, characters=PAT, actions=[greet]) as world:
        await world.update("pat", name="Marcus")
        await world.act("ada", "greet", roles={"you": "pat"}, attempt_id="a")
        taken = {"op": "update", "params": {"character": "dov", "name": "Marcus"}}
        await world.batch([taken], atomic=False, attempt_id="b")
        await world.erase(character="pat")
        assert traces(db, "Marcus") == []
        assert each(await world.events(), "payload") == [{"you": "pat"}]


@pytest.mark.parametrize(("whose", "left"), [("smith-2", "New words"), ("smith", "Old words")])
async def test_a_character_is_followed_through_a_renaming(db, whose, left):
    async with village(db) as world:
        await world.ensure(characters={"smith": {"type": "user"}})
        await world.say("smith", "ada", "Old words")
    async with village(db, characters={"smith": {"type": "persona"}}) as world:
        await world.say("smith", "ada", "New words")
        await world.erase(character=whose)
        assert traces(db, "Old words", "New words") == [left]
