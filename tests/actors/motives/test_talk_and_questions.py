import pytest
from millbrook import each, hooked
from tavern import answers, done, holds, knows, said, tavern

import evenfall

TALK = "behaviours: [{talk: {chance: 1, who: [ann]}}]"
LIAR = "characters: {ann: {traits: {honesty: 0.1}}}"
SECRET = "facts: [{claim: cy muddy, visibility: secret, known_by: [ann]}]"
SHIELD = """
rules: [{id: boots, if: [$x muddy], unless: [$x at mill], then: $x guilty, strength: 0.7}]
goals: [{id: shield, who: [ann], avoid: $who thinks cy guilty, weight: 9}]
"""
ERRS = """
predicates: {at: {alternatives: [inn, yard]}}
holdings: [{holder: ann, claim: cup at inn}]
"""


async def talk(*texts, ticks=4, **keys):
    async with tavern(*texts, **keys) as world:
        await world.advance(ticks)
        return await said(world)


async def test_talk_says_the_best_thing_first_and_each_thing_once():
    assert await talk(
        TALK,
        """
        holdings:
          - {holder: ann, claim: cy muddy, salience: 0.9, confidence: 0.3}
          - {holder: ann, claim: cy late, salience: 0.5}
          - {holder: ann, claim: cy sly, salience: 0}
        """,
    ) == ["ann > bob: cy late", "ann > bob: cy muddy"]


async def test_talk_leaves_out_what_the_hearer_said_or_is_taken_to_think_or_knows_firsthand():
    async with tavern(TALK) as world:
        await knows(world, "ann", "cup stolen-by bob", "cy late")
        await knows(world, "ann", "bob thinks cy late", salience=0)
        await world.tell("bob", "ann", "cy muddy", lie=True)
        await world.advance(3)
        assert await said(world) == ["bob > ann: cy muddy"]


async def test_a_lie_that_is_suggested_for_one_hearer_is_not_told_to_another():
    assert await talk(
        TALK,
        LIAR,
        """
        characters: {di: {space: inn}}
        goals:
          - {id: closed, who: [ann], want: bob thinks cy muddy, weight: 5}
          - {id: open, who: [ann], want: di thinks $anyone muddy, weight: 9}
        """,
    ) == ["ann > bob: cy muddy"]


async def test_one_whose_mind_has_changed_says_so():
    async with tavern(TALK) as world:
        for claim in ("cup at inn", "cup at yard", "cup at inn"):
            await knows(world, "ann", claim)
            await world.advance(2)
        assert [it.split()[-1] for it in await said(world)] == ["inn", "yard", "inn"]


async def test_what_is_withheld_is_not_said():
    async with tavern(TALK) as world:
        await knows(world, "ann", "cy muddy")
        await world.forget("ann", "cy muddy")
        await world.advance(2)
        assert (await said(world), await answers(world, "cy")) == ([], [])


@pytest.mark.parametrize(
    ("honesty", "want", "told"),
    [(0.4, "cy sly", ["ann > bob: cy sly"]), (0.5, "cy sly", []), (0, "$other sly", [])],
)
async def test_a_lie_is_told_if_a_goal_suggests_it_and_outweighs_it(honesty, want, told):
    cast = {"ann": {"traits": {"honesty": honesty}}}
    goals = [{"id": "smear", "want": f"bob thinks {want}"}]
    assert await talk(TALK, characters=cast, goals=goals) == told


async def test_a_schemer_picks_the_hearer_who_matters():
    goal = "goals: [{id: smear, want: di thinks cy sly}]"
    far = "behaviours: [{talk: {chance: 1, who: [ann], reach: world}}]"
    assert await talk(far, LIAR, goal) == ["ann > di: cy sly"]
    assert await talk(TALK, LIAR, goal) == []


async def test_in_a_crowd_only_eight_hearers_are_in_mind_at_once():
    crowd = "characters: {guest: {count: 39, space: inn}}"
    goal = "goals: [{id: smear, want: bob thinks cy sly}]"
    found = [await talk(TALK, LIAR, crowd, goal, ticks=1, seed=seed) for seed in range(60)]
    assert 4 <= sum(map(len, found)) <= 22  # Of 60, at 8 in 40.


async def test_whim_lets_a_near_second_win_but_never_a_far_one():
    held = """
        holdings:
          - {holder: ann, claim: cy muddy, salience: 0.9}
          - {holder: ann, claim: cy late, salience: 0.85}
          - {holder: ann, claim: cy sly, salience: 0.55}
        """
    firsts = {(await talk(TALK, held, ticks=1, whim=0.2, seed=it))[0] for it in range(20)}
    assert firsts == {"ann > bob: cy muddy", "ann > bob: cy late"}


async def test_a_lie_on_the_edge_is_told_by_whim():
    goal = "goals: [{id: smear, want: bob thinks cy sly}]"
    assert {len(await talk(TALK, goal, ticks=1, whim=0.2, seed=it)) for it in range(12)} == {0, 1}


async def test_a_secret_stays_in_its_circle_unless_it_slips_or_serves_a_goal():
    told = ["ann > bob: cy muddy"]
    assert await talk(TALK, SECRET) == []
    assert await talk("behaviours: [{talk: {chance: 1, slip: 1, who: [ann]}}]", SECRET) == told
    assert await talk(TALK, SECRET, "goals: [{id: out, want: bob thinks cy muddy}]") == told


@pytest.mark.parametrize("behaviour", ["gossip", "talk"])
async def test_small_talk_never_gives_a_friend_away(behaviour):
    held = "holdings: [{holder: ann, claim: cy muddy}, {holder: ann, claim: di late}]"
    told = await talk(SHIELD, held, ticks=12, behaviours=[{behaviour: {"chance": 1}}])
    assert {it.partition(": ")[2] for it in told} == {"di late"}


@pytest.mark.parametrize("behaviour", ["gossip", "talk"])
async def test_a_slip_of_memory_never_harms_a_goal(behaviour):
    errs = [{behaviour: {"chance": 1, "mutate": 1, "who": ["ann"]}}]
    goal = "goals: [{id: hide, avoid: bob thinks cup at yard}]"
    assert await talk(ERRS, ticks=1, behaviours=errs) == ["ann > bob: cup at yard"]
    assert await talk(ERRS, goal, ticks=1, behaviours=errs) == ["ann > bob: cup at inn"]


async def test_one_who_misremembers_does_not_say_the_same_for_ever():
    errs = [{"talk": {"chance": 1, "mutate": 1, "who": ["ann"]}}]
    told = await talk(ERRS, ticks=6, behaviours=errs)
    assert told.count("ann > bob: cup at yard") == 1


async def test_two_who_want_opposite_things_thought_do_not_quarrel_for_ever():
    told = await talk(
        """
        characters: {ann: {traits: {honesty: 0}}, bob: {traits: {honesty: 0}}}
        goals:
          - {id: for, who: [ann], want: bob thinks cy sly}
          - {id: against, who: [bob], avoid: ann thinks cy sly}
        behaviours: [{talk: {chance: 1}}]
        """,
        ticks=12,
    )
    assert told == ["ann > bob: cy sly", "bob > ann: not cy sly"]


async def test_nobody_says_in_talk_what_its_action_has_just_said():
    warn = """
        holdings: [{holder: ann, claim: cy muddy}]
        actions: [{id: warn, who: [ann], once: true, do: [{tell: {to: bob, claim: cy muddy}}]}]
        """
    assert await talk(TALK, warn) == ["ann > bob: cy muddy"]


async def test_a_value_where_an_id_belongs_suggests_no_lie():
    price = """
        predicates: {costs: {object: value}}
        holdings: [{holder: ann, claim: cup costs a lot, salience: 0}]
        goals: [{id: odd, if: [cup costs $x], want: bob thinks $x muddy}]
        """
    assert await talk(TALK, LIAR, price) == []


async def test_a_question_is_about_an_id_or_a_pattern():
    async with tavern() as world:
        await knows(world, "ann", "cy muddy", "di loves cy", "not di muddy", "cup at inn")
        assert set(await answers(world, "Cyril")) == {"cy muddy", "di loves cy"}
        assert set(await answers(world, "$x muddy")) == {"cy muddy", "not di muddy"}
        assert await answers(world, "cup at yard") == ["cup at inn"]
        assert await answers(world, "cup at $where") == ["cup at inn"]
        assert await answers(world, "mill") == []


async def test_what_the_asker_has_not_been_told_comes_first():
    async with tavern() as world:
        for salience, claim in enumerate(["cy doomed", "cy sly", "cy late", "cy muddy"], 1):
            await knows(world, "ann", claim, salience=salience / 10)
        assert await answers(world, "cy") == ["cy muddy", "cy late", "cy sly"]
        assert await answers(world, "cy", limit=2) == ["cy doomed", "cy muddy"]


async def test_a_liar_keeps_to_her_story_and_it_is_believed_as_the_truth_is():
    async with tavern(SHIELD, LIAR) as world:
        await knows(world, "ann", "cy muddy")
        for _ in range(2):
            result = await world.question("bob", "ann", "cy")
            assert result.evaded
            assert each(result.answers, "claim", "lie", "believed", "confidence") == [
                ("cy at mill", True, True, 0.8)
            ]


async def test_a_denial_is_given_only_to_a_question_that_puts_the_claim():
    async with tavern("goals: [{id: hush, avoid: $who thinks cy guilty}]", LIAR) as world:
        await knows(world, "ann", "cy guilty")
        assert await answers(world, "cy") == []
        assert await answers(world, "$x guilty") == ["not cy guilty!"]


async def test_an_innocent_with_a_name_to_keep_denies_it_and_tells_no_lie():
    goal = "goals: [{id: name, avoid: $who thinks cup stolen-by $me}]"
    async with tavern(goal, "characters: {ann: {traits: {honesty: 1}}}") as world:
        assert await answers(world, "cup stolen-by ann") == ["not cup stolen-by ann"]


async def test_no_two_answers_conflict():
    async with tavern("goals: [{id: a, want: bob thinks cup at $x, if: [$x late]}]", LIAR) as world:
        await knows(world, "ann", "inn late", "yard late")
        assert len(await answers(world, "cup")) <= 1


async def test_a_secret_is_evaded_and_ignorance_is_not():
    async with tavern(SECRET) as world:
        results = [await world.question("bob", "ann", it) for it in ("cy", "di")]
        assert each(results, "answers", "evaded") == [([], True), ([], False)]


async def test_a_question_is_heard_by_the_two_alone_and_not_put_to_oneself():
    async with tavern("characters: {cy: {space: inn}}") as world:
        await world.question("bob", "ann", "di")
        assert await done(world, "question", "seen_by") == [["ann", "bob"]]
        with pytest.raises(evenfall.InvalidError, match="other than the asker"):
            await world.question("ann", "ann", "di")


async def test_the_believe_hook_judges_each_answer_and_a_retry_asks_nothing_more():
    hooks = hooked(believe=lambda me, telling: 0.25 if "muddy" in telling.claim else 0)
    async with tavern(hooks=hooks) as world:
        await knows(world, "ann", "cy muddy", "cy late")
        first = await world.question("bob", "ann", "cy", attempt_id="q")
        assert sorted(each(first.answers, "claim", "confidence")) == [
            ("cy late", 0),
            ("cy muddy", 0.25),
        ]
        assert await world.question("bob", "ann", "cy", attempt_id="q") == first
        assert len(await said(world)) == 2
        assert not await holds(world, "bob", "cy late")
