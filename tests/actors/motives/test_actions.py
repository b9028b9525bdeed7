import pytest
from millbrook import digest, each, hooked
from tavern import done, holds, knows, said, scores, story, tavern

import evenfall

GREET = """
actions:
  - {id: greet, who: [you], if: [{with: $x}], target: $x, once: true, text: $me greets $x.,
     do: [{tell: {to: $x, claim: cy muddy}}]}
  - {id: nod, upon: {event: greet, by: $x, target: $me}, target: $x}
characters: {you: {type: user, name: Yves, space: inn}}
"""
CELL = "spaces: {inn: {}, yard: {}, cell: {capacity: 1}}\ncharacters: {di: {space: cell}}"


def action(**keys):
    keys = {key.rstrip("_"): it for key, it in keys.items()}
    return {"actions": [{"id": "go", "who": ["ann"], **keys}]}


async def types(world):
    return each(await world.events(), "type")


@pytest.mark.parametrize(
    ("clause", "found"),
    [
        ({"with": "$x"}, ["go bob"]),
        ({"with": "cy"}, []),
        ({"in": "$x"}, ["go inn"]),
        ({"in": "yard"}, []),
        ({"carries": "$x"}, ["go cup"]),
        ({"sees": "$x"}, ["go mill"]),
        ({"relationship": "$x", "type": "friend"}, ["go cy"]),
        ({"relationship": "$x", "field": "trust", "below": 0.3}, ["go di"]),
        ({"relationship": "bob"}, []),
        ({"mood": "v", "below": -0.1}, []),
        ({"mood": "v", "above": -0.1}, ["go"]),
        ({"phase": "dusk"}, ["go"]),
        ({"tick": {"max": 0}}, ["go"]),
        ({"tick": {"min": 1}}, []),
        ({"chance": 1}, ["go"]),
        ({"chance": 0}, []),
        ({"one_of": ["ann", "cy"], "as": "$x"}, ["go cy"]),
    ],
    ids=str,
)
async def test_a_clause_reads_what_is_in_front_of_the_character(clause, found):
    things = "things: {cup: {space: inn}, mill: {space: inn}, key: {space: inn}}"
    async with tavern(
        things, "characters: {ann: {type: persona}}", **action(if_=[clause])
    ) as world:
        await world.carry("ann", "cup")
        await world.examine("ann", "mill")
        await world.relate("ann", "cy", type="friend")
        await world.relate("ann", "di", trust=0.1)
        await world.set_phase("dusk")
        assert list(await scores(world)) == found
        assert each((await world.options("ann")).blocked, "action") == ["go"] * (not found)


async def test_each_reason_counts_once_times_its_factor():
    reasons = [
        {"if": ["$y muddy"], "weight": 2, "text": "$y is muddy"},
        {"trait": "pride", "weight": 4, "text": "pride"},
        {"relationship": "$x", "field": "trust", "weight": -10, "text": "trusts $x"},
        {"if": ["$x sly"], "weight": 100},
    ]
    async with tavern(**action(if_=[{"with": "$x"}], weight=5, reasons=reasons)) as world:
        await knows(world, "ann", "cy muddy", "di muddy")
        (option,) = (await world.options("ann")).items
        assert option.score == 1
        assert each(option.reasons, "text", "weight") == [
            ("Cyril is muddy", 2),
            ("pride", 2),
            ("trusts Bob", -8),
        ]


async def test_a_character_takes_its_one_best_option_if_that_is_above_nothing():
    async with tavern("""
        actions:
          - {id: low, who: [ann], once: true}
          - {id: high, who: [ann], weight: 2, once: true}
          - {id: never, weight: 0}
        """) as world:
        await world.advance(4)
        assert each(await world.events(), "type", "tick") == [("high", 1), ("low", 2)]


@pytest.mark.parametrize(
    ("keys", "taken"),
    [
        ({"cooldown": 3}, [(1, "cy"), (2, "di"), (4, "cy"), (5, "di")]),
        ({"cooldown": 3, "per": []}, [(1, "cy"), (4, "cy")]),
        ({"once": True}, [(1, "cy"), (2, "di")]),
        ({"once": True, "per": []}, [(1, "cy")]),
    ],
)
async def test_repeats_are_counted_for_each_value_in_per(keys, taken, db):
    go = action(if_=[{"one_of": ["cy", "di"], "as": "$x"}], target="$x", **keys)
    for ticks in (1, 4):
        async with tavern(db=db, **go) as world:
            await world.advance(ticks)
    async with tavern(db=db, **go) as world:
        assert each(await world.events(), "tick", "target_entity") == taken
        await world.rewind(0)
        assert list(await scores(world)) == ["go cy", "go di"]


@pytest.mark.parametrize("middle", [[], [{"tell": {"to": "bob", "claim": "cy muddy"}}]])
async def test_a_refused_action_leaves_nothing_and_the_next_best_is_tried(middle):
    writes = [
        {"witness": {"claims": ["cy muddy"], "witnesses": ["$me"]}},
        *middle,
        {"set_phase": {"phase": "dusk"}},
        {"move": {"to": "cell"}},
    ]
    idle = "actions: [{id: idle, who: [ann]}]"
    async with tavern(CELL, idle, **action(weight=2, once=True, do=writes)) as world:
        await world.advance()
        assert await types(world) == ["idle"]
        assert not (await world.facts()).items and not await holds(world, "ann", "cy muddy")
        assert (await world.status()).phase != "dusk"
        await world.move("di", "yard")
        await world.advance()
        assert await done(world, "go") == ["ann"]


async def test_a_write_sees_those_before_it_and_what_the_rules_made_of_them():
    writes = [
        {"witness": {"claims": ["cy muddy"], "witnesses": ["$me"]}},
        {"tell": {"to": "bob", "claim": "cy sly"}},
    ]
    rule = "rules: [{id: so, who: [ann], if: [$x muddy], then: $x sly, strength: 0.5}]"
    async with tavern(rule, **action(weight=9, do=writes)) as world:
        await world.advance()
        assert (await world.holds("bob", "cy sly")).confidence == pytest.approx(0.4)


async def test_what_it_requires_is_read_from_canon_and_a_failure_is_still_a_try():
    go = action(
        requires=["cup at inn"],
        cooldown=2,
        do=[{"emit": {"type": "found"}}],
        otherwise=[{"emit": {"type": "missed"}}],
    )
    async with tavern(**go) as world:
        await knows(world, "ann", "cup at inn")
        await world.advance()
        await world.commit(facts=[{"claim": "cup at inn"}])
        await world.advance(2)
        assert await types(world) == ["go", "missed", "go", "found"]
        assert await done(world, "found") == ["ann"]


@pytest.mark.parametrize(("private", "seen"), [(False, "ann bob cy"), (True, "ann cy")])
async def test_its_event_is_seen_as_an_emit_is_but_for_the_payload(private, seen):
    go = action(if_=["$x loves $y"], target="$x", private=private, text="$me winks at $x for $5")
    async with tavern("things: {opal: {}}", **go) as world:
        await knows(world, "ann", "cy loves opal")
        await world.advance()
        (event,) = (await world.events(type="go")).items
        assert event.payload == {"x": "cy", "y": "opal"}
        assert (event.content, event.seen_by) == ("Ann winks at Cyril for $5", seen.split())
        for view in (await world.context("cy"), await world.prompt("cy")):
            assert "winks" in repr(view) and "opal" not in repr(view)


async def test_those_who_stay_go_first_then_behaviours_then_those_who_move():
    async with tavern("""
        actions:
          - {id: leave, who: [ann], do: [{move: {to: cell}}]}
          - {id: wave, who: [bob], if: [{with: $x}]}
        holdings: [{holder: ann, claim: cy late}, {holder: cy, claim: cy muddy}]
        behaviours:
          - gossip: {chance: 1, who: [cy]}
          - talk: {chance: 1, who: [ann]}
          - routine: {who: [ann], stops: [yard]}
        """) as world:
        await world.advance()
        events = each(await world.events(), "type", "source_entity")
        assert set(events[:2]) == {("wave", "bob"), ("tell", "ann")}
        assert events[2:4] == [("tell", "cy"), ("leave", "ann")]
        assert len(events) <= 5 and (await world.character("ann")).space == "cell"


async def test_one_whose_way_is_barred_goes_where_its_behaviour_would_have_it():
    routine = "behaviours: [{routine: {who: [ann], stops: [yard]}}]"
    async with tavern(CELL, routine, **action(do=[{"move": {"to": "cell"}}])) as world:
        await world.advance()
        assert (await world.character("ann")).space == "yard"


async def test_all_choose_from_the_state_after_the_beats_and_their_reactions():
    async with tavern("""
        script: [{at: 1, emit: {type: bell, space: inn}}]
        actions:
          - {id: start, who: [ann], upon: {event: bell}, weight: 9,
             do: [{tell: {to: bob, claim: cy late}}]}
          - {id: pass, who: [bob], if: [cy late], once: true,
             do: [{tell: {to: di, claim: cy late}}]}
          - {id: sigh, who: [di], if: [cy late], once: true}
        """) as world:
        await world.advance(2)
        assert [await done(world, it, "tick") for it in ("start", "pass", "sigh")] == [
            [1],
            [1],
            [2],
        ]


async def test_of_two_who_reach_for_one_thing_the_drawn_order_gives_it_to_one():
    grab = """
        things: {cup: {space: inn, notice: 1}}
        actions: [{id: grab, if: [{sees: $it}], do: [{carry: {thing: $it}}]}]
        """
    winners = set()
    for seed in range(16):
        async with tavern(grab, seed=seed) as world:
            await world.advance(2)
            winners.add(tuple(await done(world, "grab")))
    assert winners == {("ann",), ("bob",)}


async def test_nobody_acts_on_one_who_has_just_left():
    async with tavern("""
        behaviours: [{routine: {who: [bob], stops: [yard]}}]
        actions: [{id: jail, who: [ann], if: [{with: $x}], do: [{move: {character: $x, to: cell}}]}]
        """) as world:
        await world.advance()
        assert await done(world, "jail") == []


@pytest.mark.parametrize(
    ("upon", "who"),
    [
        ({"learns": "$x muddy"}, ["cy"]),
        ({"learns": "$x late"}, ["cy"]),
        ({"heard": "$x muddy", "from": "ann"}, ["bob", "cy"]),
        ({"heard": "$x muddy", "from": "bob"}, []),
        ({"notices": "cup"}, ["bob"]),
        ({"event": "bell"}, ["ann", "bob"]),
        ({"event": "bell", "by": "$x"}, ["bob"]),
        ({"event": "bell", "target": "cy"}, []),
        ({"learns": "cup at $x"}, ["ann", "bob", "cy", "di"]),
    ],
    ids=str,
)
async def test_a_reaction_follows_a_write_at_once(upon, who):
    async with tavern(
        "rules: [{id: so, if: [$x muddy], then: $x late}]",
        "holdings: [{holder: bob, claim: not di muddy}]",
        actions=[{"id": "start", "upon": upon}],
    ) as world:
        await world.tell("ann", ["bob", "cy"], "di muddy", lie=True)
        await world.carry("bob", "cup")
        await world.emit("bell", source_entity="ann", space="inn")
        await world.commit(facts=[{"claim": "cup at inn", "visibility": "public"}])
        assert sorted(await done(world, "start")) == who


async def test_a_changed_mind_has_learned_and_a_reminded_one_has_not():
    async with tavern(**action(upon={"learns": "cup at $x"}, target="$x")) as world:
        for place in ("inn", "inn", "yard"):
            await world.witness([f"cup at {place}"], witnesses=["ann"])
        await world.commit(facts=[{"claim": "cup at yard", "visibility": "public"}])
        assert await done(world, "go", "target_entity") == ["inn", "yard"]


async def test_each_takes_its_best_reaction_to_each_thing_and_once_means_once():
    async with tavern("""
        actions:
          - {id: gasp, upon: {learns: $x muddy}, weight: 2, once: true, per: []}
          - {id: shrug, upon: {learns: $x muddy}}
          - {id: never, upon: {learns: $x late}, weight: 0}
        """) as world:
        await knows(world, "ann", "bob muddy", "cy muddy", "di muddy", "di late")
        assert await types(world) == ["gasp", "shrug", "shrug"]


async def test_a_whole_crowd_reacts_but_for_users_and_the_retired():
    async with tavern("""
        characters: {guest: {count: 150, space: inn}, you: {type: user, space: inn}}
        actions: [{id: cheer, who: [guest, you], upon: {event: toast}, private: true}]
        """) as world:
        await world.retire("guest-1")
        await world.emit("toast", space="inn")
        assert len(await done(world, "cheer")) == 149


async def test_a_slanging_match_stops_after_five_rounds_and_does_not_start_again():
    retort = "actions: [{id: jeer, upon: {event: jeer, by: $x, target: $me}, target: $x}]"
    async with tavern(retort) as world:
        await world.emit("jeer", source_entity="ann", target_entity="bob", space="inn")
        await world.advance(2)
        assert await done(world, "jeer") == ["ann", "bob"] * 3


async def test_a_room_that_reacts_to_its_own_reactions_does_not_multiply_without_bound():
    async with tavern("""
        characters: {guest: {count: 5, space: inn}}
        actions: [{id: cheer, upon: {event: cheer, by: $x}}]
        """) as world:
        await world.emit("cheer", source_entity="ann", space="inn")
        assert len(await done(world, "cheer")) == 1 + 6 + 36 + 216 + 2 * 7 * 100


@pytest.mark.parametrize("way", ["call", "script", "batch", "trigger", "phase", "turn"])
async def test_act_is_a_write_like_any_other(way):
    act = {"character": "you", "action": "greet", "roles": {"x": "Bob"}}
    keys = {
        "script": {"script": [{"at": 1, "act": act}]},
        "trigger": {
            "triggers": [
                {"id": "t", "condition": {"type": "tick", "min": 1}, "then": [{"act": act}]}
            ]
        },
        "phase": {"hooks": hooked(on_phase=lambda change, world: world.act(**act))},
        "turn": {
            "actions": [{"id": "hail", "who": ["cy"], "weight": -1}],
            "hooks": hooked(turn=lambda me: me.act("hail") if me.id == "cy" else None),
        },
    }
    async with tavern(GREET, **keys.get(way, {})) as world:
        if way == "call":
            await world.act(**act)
        elif way == "batch":
            await world.batch([{"op": "act", "params": act}])
        elif way == "phase":
            await world.set_phase("dusk")
        else:
            await world.advance()
        found = [it for it in await types(world) if it != "phase"]
        assert found == (["hail"] if way == "turn" else ["greet", "tell", "nod"])


async def test_act_with_an_attempt_id_happens_once_even_after_reopening(db):
    results = []
    for _ in range(2):
        async with tavern(GREET, db=db) as world:
            results.append(await world.act("you", "greet", {"x": "bob"}, attempt_id="a"))
            assert await types(world) == ["greet", "tell", "nod"]
    assert results[0] == results[1] and results[0].text == "Yves greets Bob."


@pytest.mark.parametrize(
    ("request_", "error", "text"),
    [
        (("you", "greet", {"x": "cy"}), evenfall.RefusedError, "with: cy"),
        (("you", "greet", {"x": "bob"}), evenfall.RefusedError, "once"),
        (("you", "greet", {"x": "you"}), evenfall.RefusedError, "differ"),
        (("you", "greet", {"y": "ann"}), evenfall.InvalidError, "no role 'y'"),
        (("you", "gret"), evenfall.NotFoundError, "greet"),
        (("ann", "greet"), evenfall.RefusedError, "`who`"),
        (("ann", "nod"), evenfall.RefusedError, "reaction"),
    ],
)
async def test_act_is_refused_with_what_stops_it(request_, error, text):
    async with tavern(GREET) as world:
        await world.act("you", "greet", {"x": "bob"})
        before = await digest(world)
        with pytest.raises(error, match=text):
            await world.act(*request_)
        assert await digest(world) == before


async def test_a_role_may_be_a_whole_claim():
    go = action(if_=["$c"], weight=0, do=[{"tell": {"to": "bob", "claim": "not $c"}}])
    async with tavern(**go) as world:
        await knows(world, "ann", "not cy muddy", "cy late")
        for option in (await world.options("ann")).items:
            await world.act("ann", option.action, option.roles)
        assert await said(world) == ["ann > bob: not cy late", "ann > bob: cy muddy"]


async def test_a_batch_that_fails_takes_back_its_act():
    act = {"op": "act", "params": {"character": "you", "action": "greet", "roles": {"x": "bob"}}}
    async with tavern(GREET) as world:
        with pytest.raises(evenfall.RefusedError):
            await world.batch([act, act], atomic=True)
        assert await types(world) == []
        result = await world.batch([act, act], atomic=False)
        assert each(result, "ok") == [True, False]


async def test_a_believe_hook_judges_an_actions_telling_and_its_failure_undoes_the_action():
    def believe(me, telling):
        return {"ann": 0.3}[me.id]

    async with tavern(GREET, hooks=hooked(believe=believe)) as world:
        with pytest.raises(evenfall.HookFailedError):
            await world.act("you", "greet", {"x": "bob"})
        assert await types(world) == []
        await world.act("you", "greet", {"x": "ann"})
        assert (await world.holds("ann", "cy muddy")).confidence == 0.3


@pytest.mark.parametrize(("place", "weather"), [("yard", "fog"), ("cell", None)])
async def test_on_phase_follows_an_actions_phase_and_falls_with_the_action(place, weather):
    hooks = hooked(on_phase=lambda change, world: world.set_environment(weather="fog"))
    go = action(do=[{"set_phase": {"phase": "dusk"}}, {"move": {"to": place}}])
    async with tavern(CELL, hooks=hooks, **go) as world:
        await world.advance()
        assert ((await world.context("ann")).environment.weather == "fog") == bool(weather)


async def test_why_action_keeps_the_reasons_and_premises_as_they_stood(db):
    go = action(if_=["$x guilty"], once=True, reasons=[{"weight": 2, "text": "duty"}])
    rule = "rules: [{id: boots, if: [$x muddy], then: $x guilty}]"
    async with tavern(rule, db=db, **go) as world:
        await world.tell("bob", "ann", "cy muddy", lie=True)
        await world.advance()
        await world.witness(["not cy muddy"], witnesses=["ann"])
    async with tavern(db=db) as world:  # The rule and the action have been edited away.
        why = await world.why_action(*await done(world, "go", "id"))
        assert each(why.reasons, "text", "weight") == [("duty", 2)]
        assert each(why.premises[0].chain[0].premises, "claim") == ["cy muddy"]
        assert "lie" in why.text
        assert await scores(world) == {}


async def test_an_edit_brings_new_actions_and_goals_and_keeps_what_was_spent(db):
    async with tavern(db=db, **action(once=True)) as world:
        await world.advance()
    more = "actions: [{id: hope, hopes: [cup at inn]}]\ngoals: [{id: tidy, want: cup at inn}]"
    async with tavern(more, db=db, **action(once=True, weight=3)) as world:
        assert await scores(world) == {"hope": 6}
        await world.rewind(0)
        assert await scores(world) == {"hope": 6, "go": 3}


async def test_a_newcomer_has_the_actions_and_one_who_retires_takes_none():
    async with tavern("actions: [{id: hum}]") as world:
        await world.advance()
        await world.ensure(characters=[{"id": "eve"}])
        await world.retire("ann")
        await world.advance()
        assert sorted((await done(world, "hum"))[4:]) == ["bob", "cy", "di", "eve"]


async def test_options_that_multiply_past_the_limit_are_refused_by_the_actions_name():
    pairs = action(id="pair", if_=[{"with": "$x"}, {"with": "$y"}])
    async with tavern("characters: {guest: {count: 101, space: inn}}", **pairs) as world:
        for call in (lambda: world.options("ann"), world.advance):
            with pytest.raises(evenfall.TooLargeError, match=r"'pair'.*10,000 options"):
                await call()
        assert (await world.act("ann", "pair", {"x": "bob", "y": "guest-1"})).succeeded


async def test_an_actions_text_counts_toward_the_size_of_a_batch_each_time():
    ops = [{"op": "act", "params": {"character": "ann", "action": "go"}}]
    async with tavern(**action(text="x" * 2**22)) as world:
        with pytest.raises(evenfall.TooLargeError, match="limit of"):
            await world.batch(ops * 33)
        assert await types(world) == []


def test_an_empty_name_in_an_effect_is_a_mistake_of_the_scenario():
    with pytest.raises(evenfall.NotFoundError, match="no space"):
        evenfall.load_scenario(story(**action(do=[{"move": {"to": ""}}])))
