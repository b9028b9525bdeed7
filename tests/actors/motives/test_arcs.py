import itertools
import random

import pytest
from millbrook import each
from support import LONG
from tavern import done, knows, tavern

import evenfall

FEUD = [
    {"event": "insult", "by": "$a", "target": "$b"},
    {"event": "slap", "by": "$b", "target": "$a"},
]
WATCH = "triggers: [{id: end, condition: {type: arc, id: it}, target_phase: over}]"


def arc(*steps, **keys):
    return {"arcs": [{"id": "it", "steps": list(steps), **keys}]}


async def cast(world):
    """The roles of each time that it happened, in the order of their names."""
    return [" ".join(it.roles.values()) for it in (await world.arcs("it")).items]


async def happen(world, kind, by, target):
    await world.emit(kind, source_entity=by, target_entity=target)


@pytest.mark.parametrize("weighing", ["strongest", "evidence"])
@pytest.mark.parametrize(
    ("step", "found"),
    [
        ({"tell": "$x muddy", "to": "$y"}, ["di bob", "di cy"]),
        ({"tell": "di muddy", "to": "$y", "believed": False}, ["bob"]),
        ({"tell": "di muddy", "to": "$y", "believed": True, "by": "ann"}, ["cy"]),
        ({"tell": "$c", "lie": True}, ["di muddy"]),
        ({"tell": "$c", "lie": False}, ["not di muddy"]),
        ({"learns": "$c", "by": "cy"}, ["di muddy", "not di muddy"]),
        ({"learns": "$c", "by": "cy", "canon": False}, ["di muddy"]),
        ({"learns": "not di muddy", "by": "$x", "canon": True}, ["bob", "cy"]),
        ({"loses": "di muddy", "by": "$x"}, ["cy"]),
        ({"event": "bell", "by": "$x", "in": "$y"}, ["ann inn"]),
        ({"event": "bell", "target": "$x"}, []),
        ({"event": "bell", "in": "yard"}, []),
        ({"phase": "dusk"}, [""]),
    ],
    ids=str,
)
async def test_each_kind_of_step_is_found_live_and_in_a_saved_world(step, found, weighing, db):
    async with tavern(db=db, weighing=weighing, **arc(step)) as world:
        await world.witness(["not di muddy"], witnesses=["bob"])
        await world.tell("ann", ["bob", "cy"], "di muddy", lie=True)
        await world.tell("bob", "di", "not di muddy")
        await world.retire("di")
        await world.witness(["not di muddy"], witnesses=["cy"])
        await world.emit("bell", source_entity="ann", space="inn")
        await world.set_phase("dusk")
        live = await world.arcs("it")
        assert [it for it in await cast(world) if it != "di"] == found
    with evenfall.read_world(db) as saved:
        assert saved.arcs("it").items == live.items


async def test_what_fades_away_is_lost():
    fading = {"curve": "exponential", "half_life": 1, "forget_below": 0.1}
    async with tavern(WATCH, forgetting=fading, **arc({"loses": "$c", "by": "ann"})) as world:
        await knows(world, "ann", "cy muddy")
        await world.advance(20)
        assert await cast(world) == ["cy muddy"]
        assert await done(world, "phase", "tick") == each(await world.arcs("it"), "last_tick")


async def test_an_arc_is_given_once_for_each_cast_at_its_earliest_ending():
    async with tavern(**arc(*FEUD, text="$b slapped $a")) as world:
        await happen(world, "slap", "bob", "ann")
        for _ in range(2):
            await world.advance()
            await happen(world, "insult", "ann", "bob")
            await world.advance()
            await happen(world, "slap", "bob", "ann")
        assert each(await world.arcs("it"), "arc", "first_tick", "last_tick", "text") == [
            ("it", 1, 2, "Bob slapped Ann")
        ]


@pytest.mark.parametrize("seed", range(300 if LONG else 25))
async def test_arcs_are_those_that_trying_every_choice_of_events_finds(seed):
    draws, people = random.Random(seed), ["ann", "bob", "cy"]

    def step(terms):
        by, target = draws.sample(terms, 2)
        return {"event": draws.choice("pq"), "by": by, "target": target}

    steps = [step(["$a", "$b", "ann"]) for _ in range(draws.randint(1, 3))]
    unless = [step(["$a", "$b", "$c"]) for _ in range(draws.randint(0, 1))]
    within, events = draws.choice([None, 0, 2, 4]), []

    def fit(pairs):
        roles = {}
        for shape, (_, kind, *values) in pairs:
            terms = zip((shape["by"], shape["target"]), values, strict=True)
            if kind != shape["event"] or any(
                it != (roles.setdefault(term, it) if "$" in term else term) for term, it in terms
            ):
                return None
        return roles if len(set(roles.values())) == len(roles) else None

    async with tavern(WATCH, **arc(*steps, unless=unless, within=within)) as world:
        for tick in range(8):
            for _ in range(3):
                events.append((tick, draws.choice("pq"), *draws.sample(people, 2)))
                await happen(world, *events[-1][1:])
            await world.advance()
        endings = {}
        for places in sorted(itertools.combinations(range(24), len(steps)), key=max):
            pairs = [(shape, events[at]) for shape, at in zip(steps, places, strict=True)]
            first, last = pairs[0][1][0], pairs[-1][1][0]
            between = itertools.product(unless, events[places[0] + 1 : places[-1]])
            if (
                (roles := fit(pairs)) is not None
                and (within is None or last - first <= within)
                and all(fit([*pairs, it]) is None for it in between)
            ):
                endings.setdefault(" ".join(it for _, it in sorted(roles.items())), last)
        ticks = each(await world.arcs("it"), "last_tick")
        assert dict(zip(await cast(world), ticks, strict=True)) == endings
        assert ((await world.status()).phase == "over") == bool(endings)


CAUSES = """
rules: [{id: boots, who: [cy], if: [$x muddy], then: $x guilty}]
actions:
  - {id: accuse, who: [cy], if: [$x guilty], once: true, do: [{tell: {to: $x, claim: $x guilty}}]}
  - {id: brand, who: [cy], upon: {event: accuse}, do: [{commit: {holdings: [{claim: di sly}]}}]}
  - {id: weep, upon: {heard: $me guilty}}
"""


@pytest.mark.parametrize("weighing", ["strongest", "evidence"])
@pytest.mark.parametrize(
    "effect",
    [
        {"tell": "di muddy", "by": "bob"},
        {"learns": "di guilty", "by": "cy"},
        {"loses": "not di muddy", "by": "cy"},
        {"event": "accuse"},
        {"event": "brand"},
        {"learns": "di sly"},
        {"tell": "di guilty"},
        {"event": "weep"},
    ],
    ids=str,
)
async def test_because_runs_through_tellings_premises_and_actions(effect, weighing):
    lie = {"tell": "di muddy", "by": "$liar", "lie": True}
    async with tavern(CAUSES, weighing=weighing, **arc(lie, effect | {"because": 1})) as world:
        await knows(world, "cy", "not di muddy", confidence=0.1)
        await world.tell("di", "ann", "di muddy", lie=True)  # It leads to nothing.
        await world.tell("ann", "bob", "di muddy", lie=True)
        await world.tell("bob", "cy", "di muddy")
        await world.advance()
        assert await cast(world) == ["ann"]


async def test_an_answer_is_because_of_the_action_that_asked():
    ask = "actions: [{id: ask, who: [bob], once: true, do: [{question: {of: ann, about: cy}}]}]"
    async with tavern(ask, **arc({"event": "ask"}, {"learns": "$c", "because": 1})) as world:
        await knows(world, "ann", "cy muddy")
        await world.advance()
        await knows(world, "bob", "cy late")
        assert await cast(world) == ["cy muddy"]


async def test_an_arc_that_a_rewind_undid_never_happened(db):
    async with tavern(WATCH, db=db, **arc(*FEUD)) as world:
        await world.advance()
        await happen(world, "insult", "ann", "bob")
        await world.advance(2)
        await world.rewind(0)
        await happen(world, "slap", "bob", "ann")
        await world.advance()
        assert (await cast(world), await done(world, "phase")) == ([], [])
        await happen(world, "insult", "cy", "di")
    async with tavern(WATCH, db=db, **arc(*FEUD)) as world:
        await happen(world, "slap", "di", "cy")
        assert (await cast(world), (await world.status()).phase) == (["cy di"], "over")


async def test_an_arc_added_by_an_edit_sees_the_history_before_it(db):
    async with tavern(db=db) as world:
        await happen(world, "insult", "ann", "bob")
        await happen(world, "slap", "bob", "ann")
    async with tavern(WATCH, db=db, **arc(*FEUD)) as world:
        await world.advance()
        assert (await cast(world), (await world.status()).phase) == (["ann bob"], "over")


async def test_a_beats_if_sees_an_arc_that_ended_earlier_in_the_same_tick():
    beats = """
        script:
          - {at: 1, emit: {type: insult, source_entity: ann, target_entity: bob}}
          - {at: 1, if: {type: arc, id: it}, emit: {type: early}}
          - {at: 1, emit: {type: slap, source_entity: bob, target_entity: ann}}
          - {at: 1, if: {type: arc, id: it}, emit: {type: gasp}}
        """
    async with tavern(beats, **arc(*FEUD)) as world:
        await world.advance()
        assert each(await world.events(), "type") == ["insult", "slap", "gasp"]
