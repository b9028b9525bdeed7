"""What a prompt chooses, and what it gives up to fit."""

import pytest
from millbrook import SACK, each, give, held, hooked, op, village

import evenfall

PASTE = "lorem ipsum " * 375


async def a_life(world):
    await give(world, "ada", SACK)
    await world.memory_commit("ada", "episodic", "A pedlar made off with my mare.")
    await world.say("bram", "ada", "Good evening.")


@pytest.mark.parametrize("to", [None, "bram"])
@pytest.mark.parametrize(
    ("write", "params"),
    [
        ("update", {"character": "ada", "profile": {"bio": PASTE}}),
        (
            "memory_commit",
            {"character": "ada", "type": "episodic", "content": PASTE, "salience": 1},
        ),
        ("say", {"speaker": "bram", "to": "ada", "text": PASTE}),
    ],
    ids=["bio", "memory", "line"],
)
async def test_a_long_paste_is_cut_and_costs_nothing_else(world, write, params, to):
    await a_life(world)
    await getattr(world, write)(**params)
    prompt = await world.prompt("ada", max_chars=2000, to=to)
    assert 1990 <= len(prompt.text) <= 2000
    assert sum(len(it.content) for it in prompt.messages) <= 2000
    assert all(it in prompt.text for it in ("ring is in sack", "my mare", "Good evening", "[cut]"))
    assert not any(prompt.left_out.values())


@pytest.mark.parametrize("to", [None, "bram"])
async def test_a_hundred_beliefs_push_out_neither_talk_nor_memories(world, to):
    await world.commit(
        holdings=[held("ada", f"not chest code {n}", salience=1) for n in range(100)]
    )
    for n in range(8):
        await world.say(*["ada", "bram"][:: (-1) ** n], f"This is line {n} of ours.", importance=0)
        await world.memory_commit(
            "ada", "episodic", f"Something of note, number {n}.", salience=0.1 + n / 100
        )
    prompt = await world.prompt("ada", max_chars=2000, to=to)
    assert all(f"line {n}" in prompt.text for n in range(8))
    assert all(f"number {n}" in prompt.text for n in range(3, 8))
    assert 0 < prompt.left_out["beliefs"] == 100 - prompt.text.count("chest code") < 100


@pytest.mark.parametrize("query", [None, "bread"])
@pytest.mark.parametrize("ranker", ["terms", "bm25", "hybrid"])
async def test_after_thirty_like_days_the_last_is_there(world, query, ranker):
    for day in range(1, 31):
        await world.memory_commit("ada", "episodic", f"Baked bread on day {day}.")
        await world.advance()
    await world.memory_commit("ada", "episodic", "The roof leaked.")
    assert "day 30." in (await world.prompt("ada", query, ranker=ranker)).text


@pytest.mark.parametrize("to", [None, "bram"])
async def test_the_best_match_is_the_last_memory_to_go(world, to):
    await world.memory_commit("ada", "episodic", "A grey heron landed.", salience=0)
    for n in range(6):
        await world.memory_commit("ada", "episodic", f"A grey day, number {n}.", salience=0.6)
    whole = (await world.prompt("ada", "grey heron", to=to)).text
    for most in range(len(whole), 0, -23):
        text = (await world.prompt("ada", "grey heron", most - 1, to=to)).text
        assert len(text) < most
        assert "heron" in text or "number" not in text


async def test_equal_memories_take_one_place(world):
    await world.memory_commit("ada", "episodic", "A pedlar made off with my mare.", salience=0.2)
    for _ in range(12):
        await world.memory_commit("ada", "episodic", "Bram wished me good day.")
    text = (await world.prompt("ada")).text
    assert (text.count("good day"), text.count("my mare")) == (1, 1)


@pytest.mark.parametrize("to", [None, "bram"])
@pytest.mark.parametrize("most", [None, 700])
async def test_a_line_that_matters_outlasts_many_that_do_not(world, to, most):
    await world.say("bram", "ada", "The mill is on fire!", importance=1)
    for n in range(25):
        await world.say("bram", "ada", f"Idle remark {n}.", importance=0)
    text = (await world.prompt("ada", max_chars=most, to=to)).text
    assert text.count("on fire") == 1
    assert text.index("on fire") < text.index("remark 24")


async def test_the_belief_that_bears_on_the_query_stays(world):
    await give(world, "ada", SACK, salience=0)
    await world.commit(holdings=[held("ada", f"not chest code {n}") for n in range(50)])
    assert "ring is in sack" in (await world.prompt("ada", "Where is the ring?", 900)).text


async def test_messages_are_the_lines_between_the_two_in_order(world):
    for speaker, to, text in (
        ("bram", "ada", 'A "room"?\nPlease.'),
        ("cleo", "ada", "Psst."),
        ("ada", "bram", "No."),
    ):
        await world.say(speaker, to, text)
    system, *talk = (await world.prompt("ada", to="Bram")).messages
    assert each(talk, "role", "content") == [("user", 'A "room"?\nPlease.'), ("assistant", "No.")]
    assert ("Psst." in system.content, "Please" in system.content) == (True, False)


async def test_a_belief_has_an_age(world):
    await world.witness([SACK], witnesses=["ada"])
    assert "you saw it just now" in (await world.prompt("ada")).text
    await world.advance(400)
    assert "you saw it 400 days ago" in (await world.prompt("ada")).text


async def test_times_are_in_the_zone_of_the_start_even_without_the_scenario(tmp_path):
    async with village(tmp_path / "w.db", start="2025-03-02T07:00:00+09:00") as world:
        await a_life(world)
    with evenfall.read_world(tmp_path / "w.db") as saved:
        text = saved.prompt("ada").text
    assert (text.count("2025-03-02 07:00"), text.count("2025-03-02"), text.count("03-01")) == (
        2,
        3,
        0,
    )


async def test_a_hidden_phase_reads_as_the_last_that_is_not():
    seen = []
    hooks = hooked(turn=lambda me: seen.append(me.context().current_phase))
    async with village(hooks=hooks, hidden_phases=["wrong-man", "doom"]) as world:
        for phase in ("inquiry", "wrong-man", "doom"):
            await world.set_phase(phase)
        await world.advance()
        assert {*seen, (await world.context("ada")).current_phase} == {"inquiry"}
        assert '"inquiry"' in (await world.prompt("ada")).text
        assert (await world.status()).phase == "doom"


async def test_traits_and_goals_are_in_the_prompt():
    goals = [{"id": "rest", "text": "Keep $me from work"}, {"id": "find", "want": "ring in $where"}]
    async with village(
        characters={"ada": {"name": "Ada", "traits": {"greed": 0.9}}}, goals=goals
    ) as world:
        text = (await world.prompt("ada")).text
    assert all(it in text for it in ('"greed" 0.9', "Keep Ada from work", "ring is in someone"))


@pytest.mark.parametrize("secrets", ["omit", "mark"])
async def test_no_prompt_is_longer_than_max_chars_however_small(world, secrets):
    await a_life(world)
    await world.say("ada", "bram", 'A "long"\nanswer: ' * 20)
    for most in (*range(45), *range(45, 900, 37)):
        prompt = await world.prompt("ada", max_chars=most, to="bram", secrets=secrets)
        assert sum(len(it.content) for it in prompt.messages) <= len(prompt.text) <= most
        assert prompt.left_out["conversation"] == 3 - len(prompt.messages)


async def test_a_line_that_matters_still_does_when_it_is_idly_repeated(world):
    for importance in (1, 0):
        await world.say("bram", "ada", "The mill is on fire!", importance=importance)
    for n in range(25):
        await world.say("bram", "ada", f"Idle remark {n}.", importance=0)
    assert (await world.prompt("ada", to="bram")).messages[1].content == "The mill is on fire!"


async def test_any_number_of_equal_matches_leave_places_for_what_matters(world):
    await world.memory_commit("ada", "episodic", "A pedlar made off with my mare.")
    greeting = op("memory_commit", character="ada", type="episodic", content="Good day.")
    await world.batch([greeting] * 120)
    assert "my mare" in (await world.prompt("ada", "good day", ranker="bm25", to="bram")).text


async def test_a_busy_room_does_not_push_out_the_conversation(world):
    await world.say("bram", "ada", "A room?")
    await world.say("ada", "bram", "Upstairs.")
    await world.batch(
        [op("say", speaker="cleo", to="ada", text=f"Chatter {n}.") for n in range(210)]
    )
    await world.say("bram", "ada", "Where, again?")
    _, *talk = (await world.prompt("ada", to="bram")).messages
    assert each(talk, "content") == ["A room?", "Upstairs.", "Where, again?"]
