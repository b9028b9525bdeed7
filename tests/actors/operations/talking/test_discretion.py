"""A prompt has nothing that the character would keep from the hearer."""

import random

import pytest
import trio
from millbrook import SACK, each, held, op, plain, village
from support import LONG

SECRET = {"id": "stash", "claim": SACK, "visibility": "secret", "known_by": ["ada", "cleo"]}
RULES = [
    {"id": "heavy", "if": ["ring in $x"], "then": "$x turns"},
    {"id": "liked", "if": ["$x turns"], "then": "dov likes $x"},
]
GOALS = [{"id": "guard", "if": ["ring in $x"], "text": "Stay near $x"}]
HUSH = {
    "id": "hush",
    "who": ["ada"],
    "avoid": "bram thinks ring in sack",
    "weight": 9,
    "text": "Bram must not find the sack",
}
WORDS = ["flour", "heron", "rain", "bread", "mare", "lamp", "debt"]


def shared(rng, n):
    words = f"{' '.join(rng.sample(WORDS, 3))} {n}"
    return rng.choice(
        [
            op("say", speaker="bram", to="ada", text=words, importance=rng.random()),
            op("say", speaker="ada", to="bram", text=words),
            op(
                "memory_commit",
                character="ada",
                type="episodic",
                content=words,
                salience=rng.random(),
                vector=[rng.random(), 1],
            ),
            op("witness", claims=[f"chest code {n}"], space="mill"),
            op("tell", speaker="dov", to="ada", claim=f"not well code {n}", lie=True),
            None,
        ]
    )


def hidden(rng, n):
    words = " ".join(rng.sample(WORDS, 3))
    return rng.choice(
        [
            [
                op(
                    "say",
                    speaker="cleo",
                    to="ada",
                    text=words,
                    claims=[{"claim": SACK, "text": words}],
                )
            ],
            [op("tell", speaker="ada", to="cleo", claim=SACK)],
            [
                op(
                    "memory_commit",
                    character="ada",
                    type="episodic",
                    content=words,
                    claims=[SACK],
                    salience=1,
                )
            ],
            [
                op(
                    "witness",
                    claims=[SACK],
                    witnesses=["ada", "cleo"],
                    depth=3,
                    canon=False,
                    event={"id": f"e{n}", "title": words},
                ),
                op(
                    "memory_commit",
                    character="ada",
                    type="semantic",
                    content=words,
                    provenance=[f"e{n}"],
                ),
            ],
            [op("commit", holdings=[held("ada", "dov thinks dov likes sack")])],
            [op("commit", holdings=[held("ada", "cleo thinks dov thinks ring in sack")])],
            [op("question", asker="cleo", of="ada", about=SACK)],
            [
                op(
                    "memory_commit",
                    character="ada",
                    type="episodic",
                    content=words,
                    id=f"m{n}",
                    claims=[SACK],
                ),
                op(
                    "consolidate",
                    character="ada",
                    memories=[f"m{n}"],
                    content=words,
                    vector=[1, rng.random()],
                ),
            ],
        ]
    )


async def prompts(seed, has_secret, by_goal):
    rng, found = random.Random(seed), []
    fact = SECRET | {"visibility": "ordinary"} if by_goal else SECRET
    keys = {"facts": [fact], "goals": GOALS + [HUSH] * by_goal} if has_secret else {"goals": GOALS}
    async with village(
        rules=RULES, weighing=rng.choice(["strongest", "evidence"]), **keys
    ) as world:
        for n in range(30):
            both, secret = shared(rng, n), hidden(rng, n)
            await (world.batch([both]) if both else world.advance())
            if has_secret:
                await world.batch(secret)
        for query in (None, "heron", "flour in the rain"):
            for most in (None, 1500, 600):
                for ranker in (None, "terms", "bm25"):
                    found.append(
                        plain(await world.prompt("ada", query, most, ranker, 5, to="bram"))
                    )
        found.append(plain(await world.prompt("ada", "rain", to="bram", vector=[1, 0.3])))
    return found


@pytest.mark.parametrize("seed", range(200 if LONG else 6))
def test_two_worlds_that_differ_only_in_a_secret_give_the_same_prompt(seed):
    assert trio.run(prompts, seed, True, seed % 2) == trio.run(prompts, seed, False, seed % 2)


async def test_a_secret_is_shown_to_its_circle_and_to_one_who_has_been_told():
    async with village(facts=[SECRET], rules=RULES[:1]) as world:

        async def shown(to):
            text = (await world.prompt("ada", to=to)).text
            return [
                "ring is in sack" in text,
                "sack turns" in text,
                (await world.check_utterance("ada", [SACK], to=to)).safe,
            ]

        assert [await shown("cleo"), await shown("bram")] == [[True] * 3, [False] * 3]
        await world.tell("ada", "bram", SACK)
        assert [await shown("bram"), await shown("dov")] == [[True] * 3, [False] * 3]


async def test_with_mark_each_is_kept_in_and_marked_alike():
    async with village(facts=[SECRET], rules=RULES, goals=GOALS) as world:
        await world.memory_commit("ada", "episodic", "I tied the sack.", claims=[SACK])
        await world.tell("cleo", "ada", SACK)
        lines = (await world.prompt("ada", to="bram", secrets="mark")).text.splitlines()
    marked = [it for it in lines if it.startswith('- [Keep this from "Bram".] ')]
    assert marked == [it for it in lines if "sack" in it]
    assert len(marked) == 6


async def test_a_lie_stands_in_for_what_would_harm_a_goal():
    rules = [
        {
            "id": "guess",
            "who": ["bram"],
            "if": ["sack turns"],
            "unless": ["ring in well"],
            "then": SACK,
        }
    ]
    async with village(holdings=[held("ada", "sack turns")], rules=rules, goals=[HUSH]) as world:
        text = (await world.prompt("ada", to="bram")).text
        assert ("sack" in text, 'You say that "ring is in well"' in text) == (False, True)
        assert "well" not in (await world.prompt("ada", to="cleo")).text
        checked = await world.check_utterance("ada", ["sack turns", "ring in well"], to="bram")
        assert each(checked, "breaches", "harms") == [(None, "hush"), (None, None)]


async def test_the_hearers_own_line_stays_even_if_it_names_the_secret():
    async with village(facts=[SECRET]) as world:
        await world.say("bram", "ada", "I know all.", [SACK], lie=True)
        prompt = await world.prompt("ada", to="bram")
    assert (prompt.messages[-1].content, "sack" in prompt.text) == ("I know all.", False)


async def test_an_action_goes_with_the_secret_that_it_made():
    hide = {
        "id": "hide",
        "who": ["ada"],
        "text": "Ada fills the sack",
        "do": [{"witness": {"claims": [SACK], "witnesses": ["$me"]}}],
    }
    async with village(facts=[SECRET], actions=[hide]) as world:
        await world.act("ada", "hide")
        assert ["fills" in (await world.prompt("ada", to=it)).text for it in ("bram", "cleo")] == [
            False,
            True,
        ]


async def test_a_summary_that_names_the_secret_leaves_their_conversation_whole():
    async with village(facts=[SECRET]) as world:
        await world.say("ada", "bram", "Fine weather.")
        await world.memory_commit("ada", "episodic", "I tied the sack.", claims=[SACK])
        await world.consolidate("ada", each(await world.memory_list("ada"), "id"), "Sun and sack.")
        prompt = await world.prompt("ada", to="bram")
    assert (prompt.messages[-1].content, "sack" in prompt.text) == ("Fine weather.", False)


@pytest.mark.parametrize("by_evolving", [False, True])
async def test_a_line_that_is_later_tied_to_the_secret_is_not_shown_as_a_memory(by_evolving):
    async with village(facts=[SECRET]) as world:
        line = await world.say("cleo", "ada", "Under the flour.")
        if by_evolving:
            told = await world.tell("cleo", "ada", SACK)
            [name] = each(await world.memory_list("ada"), "id")
            await world.memory_evolve(name, "Cleo meant the sack.", provenance=[told.event_id])
        else:
            await world.memory_commit(
                "ada", "semantic", "I see.", claims=[SACK], provenance=[line.event_id]
            )
        assert "What you remember" not in (await world.prompt("ada", to="bram")).text


@pytest.mark.parametrize("about", [SACK, "stash", "$who thinks ring in sack"])
async def test_a_question_that_names_the_secret_is_shown_only_to_the_one_who_asked(about):
    async with village(facts=[SECRET]) as world:
        await world.question("dov", "ada", about)
        shown = [SACK in (await world.prompt("ada", to=it)).text for it in ("bram", "dov")]
    assert shown == [False, True]


async def test_a_denial_would_give_the_secret_away_to_any_but_those_who_heard_it():
    tale = {
        "id": "tale",
        "content": "Ada drowned the cat",
        "visibility": "secret",
        "known_by": ["ada"],
    }
    async with village(facts=[tale]) as world:
        before = plain(await world.prompt("ada", to="bram"))
        await world.tell("ada", "dov", "not tale", lie=True)
        await world.say("ada", "dov", "I never touched the cat.", ["not tale"], lie=True)
        await world.memory_commit("ada", "episodic", "I denied it.", claims=["not tale"])
        await world.commit(holdings=[held("ada", "dov thinks not tale")])
        assert plain(await world.prompt("ada", to="bram")) == before
        assert (await world.prompt("ada", to="dov")).messages[-1].content.endswith("the cat.")
        assert "never touched" in (await world.prompt("ada", max_events=0, to="dov")).text
        assert (await world.check_utterance("ada", ["not tale"], to="bram")).safe


@pytest.mark.parametrize(
    ("want", "visibility"),
    [
        ("$anyone thinks ring in sack", "secret"),
        ("dov thinks not ring in sack", "secret"),
        ("bram thinks not ring in sack", "ordinary"),
    ],
)
async def test_a_goal_does_not_name_what_is_kept_through_a_variable_or_a_denial(want, visibility):
    fact, goal = SECRET | {"visibility": visibility}, {"id": "plan", "want": want}
    async with village(facts=[fact], goals=[goal]) as world:
        shown = ["You want" in (await world.prompt("ada", to=it)).text for it in ("bram", "cleo")]
    assert shown == [False, True]


async def test_what_an_action_does_out_of_sight_goes_with_the_secret_that_it_rests_on():
    check = {
        "id": "check",
        "who": ["ada"],
        "if": [SACK],
        "do": [{"tell": {"to": "dov", "claim": "wheel turns", "lie": True}}],
    }
    async with village(facts=[SECRET], actions=[check]) as world:
        await world.act("ada", "check")
        texts = [(await world.prompt("ada", to=it)).text for it in ("bram", "cleo", "dov")]
    assert ["wheel turns" in it for it in texts] == [False, True, True]
