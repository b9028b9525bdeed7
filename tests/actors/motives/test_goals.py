import pytest
from millbrook import each
from tavern import knows, scores, tavern

SAY = """
actions:
  - {id: say, who: [ann], weight: 0, if: [$c], do: [{tell: {to: bob, claim: $c}}]}
"""
CHAIN = """
rules:
  - {id: a, if: [$x muddy], then: $x late, strength: 0.5}
  - {id: b, if: [$x late], then: $x sly, strength: 0.5}
  - {id: c, if: [{holds: $x sly, above: 0.01}], then: $x guilty, strength: 0.5}
  - {id: d, if: [$x guilty], unless: [$x at mill], then: $x doomed, strength: 0.5}
"""


def goal(**keys):
    return {"goals": [{"id": "aim", "who": ["ann"], "weight": 8, **keys}]}


async def worth(world, *claims):
    """What it is worth to Ann's goals that she tell Bob each."""
    found = []
    for claim in claims:
        await knows(world, "ann", claim)
        found.append((await scores(world))[f"say {claim}"])
    return found


async def test_goals_lists_those_whose_if_is_true_once_for_each_way():
    async with tavern("""
        goals:
          - {id: shield, if: [$me loves $x], unless: [$x sly], avoid: $who thinks $x guilty,
             text: Keep $x safe}
          - {id: rest, text: Sleep}
        """) as world:
        await knows(world, "ann", "ann loves bob", "ann loves cy", "ann loves di", "di sly")
        assert each(await world.goals("ann"), "id", "want", "avoid", "weight", "text", "met") == [
            ("shield", None, "$who thinks bob guilty", 5, "Keep Bob safe", True),
            ("shield", None, "$who thinks cy guilty", 5, "Keep Cyril safe", True),
            ("rest", None, None, 5, "Sleep", None),
        ]
        assert "Keep Cyril safe" in (await world.prompt("ann")).text
        assert "Keep" not in (await world.prompt("bob")).text


async def test_a_goal_is_met_as_the_character_takes_things_to_be():
    async with tavern(**goal(want="bob thinks cy muddy")) as world:
        await knows(world, "bob", "cy muddy")
        assert each(await world.goals("ann"), "met") == [False]
        await world.tell("bob", "ann", "cy muddy")
        assert each(await world.goals("ann"), "met") == [True]
        await world.tell("ann", "bob", "not cy muddy", lie=True)
        assert each(await world.goals("ann"), "met") == [False]


@pytest.mark.parametrize(
    ("who", "having"),
    [(None, ["ann", "guest-2"]), (["club"], ["ann", "you"]), (["guest"], ["guest-2"])],
)
async def test_who_takes_characters_groups_and_counts(who, having):
    cast = "characters: {guest: {count: 2}, you: {type: user}}"
    club = "characters: {club: {type: group, members: [ann, you]}}"
    async with tavern(cast, club, **goal(text="Rest", who=who)) as world:
        assert [it for it in ("ann", "guest-2", "you") if (await world.goals(it)).items] == having


async def test_a_want_passes_down_three_rules_times_their_strength():
    async with tavern(SAY, CHAIN, **goal(want="bob thinks cy doomed")) as world:
        claims = [f"cy {it}" for it in ("doomed", "guilty", "sly", "late", "muddy", "at mill")]
        assert await worth(world, *claims, "di guilty") == [8, 4, 2, 1, 0, -4, 0]


async def test_an_avoid_passes_down_the_other_way_round():
    async with tavern(SAY, CHAIN, **goal(avoid="$who thinks cy doomed")) as world:
        assert await worth(world, "cy doomed", "cy guilty", "cy sly") == [-8, -4, -2]


async def test_a_goal_passes_down_the_hearers_rules_and_not_the_speakers():
    rules = """
        rules:
          - {id: his, who: [bob], if: [$x muddy], then: $x guilty}
          - {id: hers, who: [ann], if: [$x late], then: $x guilty}
        """
    async with tavern(SAY, rules, **goal(want="bob thinks cy guilty")) as world:
        assert await worth(world, "cy muddy", "cy late") == [8, 0]


async def test_me_in_a_rule_is_the_hearer():
    rule = "rules: [{id: fond, if: [$x loves $me], then: $x sly}]"
    async with tavern(SAY, rule, **goal(want="bob thinks cy sly")) as world:
        assert await worth(world, "cy loves bob", "cy loves ann") == [8, 0]


async def test_rules_in_a_circle_pass_down_no_further():
    rules = """
        rules:
          - {id: a, if: [$x muddy], then: $x late, strength: 0.5}
          - {id: b, if: [$x late], then: $x muddy, strength: 0.5}
        """
    async with tavern(SAY, rules, **goal(want="bob thinks cy late")) as world:
        assert await worth(world, "cy late", "cy muddy") == [8, 4]


async def test_an_indirect_goal_is_served_only_by_what_it_passes_down():
    async with tavern(SAY, CHAIN, **goal(want="bob thinks cy doomed", indirect=True)) as world:
        assert await worth(world, "cy doomed", "cy guilty", "not cy doomed") == [0, 4, -8]


async def test_an_indirect_goal_is_not_said_outright_by_way_of_a_circle():
    rules = """
        rules:
          - {id: a, if: [$x muddy], then: $x late, strength: 0.5}
          - {id: b, if: [$x late], then: $x muddy, strength: 0.5}
        """
    async with tavern(SAY, rules, **goal(want="bob thinks cy late", indirect=True)) as world:
        assert await worth(world, "cy late", "cy muddy") == [0, 4]


async def test_a_free_variable_is_anyone_whom_the_others_are_not():
    keys = goal(want="bob thinks $other guilty", **{"if": ["$me loves $x"]})
    async with tavern(SAY, CHAIN, **keys) as world:
        await knows(world, "ann", "ann loves cy")
        claims = ["di guilty", "cy guilty", "ann guilty", "di sly", "cy sly", "ann sly"]
        assert await worth(world, *claims) == [8, 0, 0, 4, 0, 0]


async def test_a_rival_value_harms_a_want():
    async with tavern(SAY, **goal(want="bob thinks cup at inn")) as world:
        assert await worth(world, "cup at yard", "not cup at yard") == [-8, 0]


async def test_what_is_already_so_serves_nothing_but_still_harms():
    harm = "goals: [{id: hush, avoid: bob thinks cy late, weight: 3}]"
    async with tavern(SAY, harm, **goal(want="bob thinks cy muddy")) as world:
        await knows(world, "ann", "bob thinks cy muddy", "bob thinks cy late")
        assert await worth(world, "cy muddy", "cy late") == [0, -3]


async def test_nobody_denies_what_nobody_has_said():
    async with tavern(SAY, **goal(avoid="bob thinks cy guilty")) as world:
        await knows(world, "bob", "cy guilty")
        assert await worth(world, "not cy guilty") == [0]
        await world.tell("bob", "ann", "cy guilty")
        assert await worth(world, "not cy guilty") == [8]


async def test_nobody_volunteers_an_alibi():
    async with tavern(SAY, CHAIN, **goal(avoid="bob thinks cy doomed")) as world:
        assert await worth(world, "cy at mill") == [0]
        await knows(world, "ann", "bob thinks cy sly")
        assert await worth(world, "cy at mill") == [4]


async def test_suspicion_of_one_friend_calls_for_no_alibi_for_another():
    shield = "goals: [{id: shield, if: [$me loves $x], avoid: bob thinks $x doomed}]"
    async with tavern(SAY, CHAIN, shield) as world:
        await knows(world, "ann", "ann loves cy", "ann loves di", "bob thinks cy guilty")
        assert await worth(world, "cy at mill", "di at mill") == [2.5, 0]


async def test_a_goal_follows_a_change_of_heart_and_a_rewind():
    shield = "goals: [{id: shield, if: [cup at $x], avoid: bob thinks $x sly}]"
    async with tavern(SAY, shield) as world:
        await knows(world, "ann", "cup at inn")
        assert await worth(world, "inn sly", "yard sly") == [-5, 0]
        await world.advance()
        await knows(world, "ann", "cup at yard")
        assert await worth(world, "inn sly", "yard sly") == [0, -5]
        await world.rewind(0)
        await knows(world, "ann", "cup at inn")
        assert await worth(world, "inn sly", "yard sly") == [-5, 0]


async def test_a_goal_counts_once_at_its_largest_and_harm_comes_before_service():
    actions = """
        actions:
          - {id: twice, weight: 0, hopes: [bob thinks cy sly, bob thinks cy guilty]}
          - {id: mixed, weight: 0, hopes: [bob thinks cy doomed, bob thinks not cy late]}
        """
    async with tavern(actions, CHAIN, **goal(want="bob thinks cy doomed")) as world:
        assert await scores(world) == {"twice": 4, "mixed": -1}


async def test_a_plain_goal_is_served_by_hopes_commits_and_sightings():
    actions = """
        actions:
          - {id: hope, hopes: [cup at inn]}
          - {id: put, do: [{commit: {facts: [{claim: cup at inn}]}}]}
          - {id: lose, do: [{witness: {claims: [cup at yard], witnesses: [cy]}}]}
        """
    async with tavern(actions, **goal(want="cup at inn")) as world:
        assert await scores(world) == {"hope": 9, "put": 9, "lose": -7}
        await knows(world, "ann", "cup at inn")
        assert await scores(world) == {"hope": 1, "put": 1, "lose": -7}


async def test_a_deed_in_company_is_weighed_by_who_would_see_it():
    steal = """
        actions:
          - {id: steal, if: [{in: $here}], do: [{witness: {claims: [$me sly], space: $here}}]}
        """
    async with tavern(steal, **goal(avoid="$who thinks $me sly")) as world:
        assert await scores(world) == {"steal inn": -7}
        await world.move("bob", "yard")
        assert await scores(world) == {"steal inn": 1}


async def test_a_lie_costs_ten_times_honesty_which_update_can_change():
    fib = "actions: [{id: fib, weight: 0, do: [{tell: {to: bob, claim: cy muddy}}]}]"
    async with tavern(fib) as world:
        assert await scores(world) == {"fib": -5}
        await world.update("ann", traits={"honesty": 0.1})
        assert await scores(world) == {"fib": -1}
        await knows(world, "ann", "cy muddy")
        assert await scores(world) == {"fib": 0}


async def test_the_innocent_deny_without_lying_but_not_the_guilty_who_have_forgotten():
    deny = "actions: [{id: deny, weight: 0, do: [{tell: {to: di, claim: not cup stolen-by $me}}]}]"
    async with tavern(deny) as world:
        await knows(world, "bob", "cup stolen-by bob")
        assert [await scores(world, it) for it in ("ann", "bob")] == [{"deny": 0}, {"deny": -5}]
        await world.forget("bob", "cup stolen-by bob")
        assert await scores(world, "bob") == {"deny": -5}
