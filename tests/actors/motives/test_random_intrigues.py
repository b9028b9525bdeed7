import random

import pytest
from intrigues import PEOPLE, SIGNS, intrigue, some_claim
from millbrook import digest, each, plain
from support import LONG

import evenfall
from evenfall.actors.motives import talk
from evenfall.actors.reasoning.support import TINY

seeds = pytest.mark.parametrize("seed", range(200 if LONG else 7))
TICKS = 6


async def deeds(world, witness=None):
    """Ids are left out, since they count everyone's events."""
    fields = "tick", "type", "source_entity", "target_entity", "payload"
    return each(await world.events(witness), *fields)


@seeds
async def test_options_and_choices_do_not_depend_on_what_was_never_learned(seed):
    async def play(has_secrets):
        draws, seen = random.Random(seed), []
        async with evenfall.open_world(intrigue(seed)) as world:
            await world.ensure(characters=[{"id": "spy", "type": "user", "space": "island"}])
            for _ in range(TICKS):
                if has_secrets:
                    for subject in PEOPLE:
                        await world.witness([some_claim(draws, [subject])], witnesses=["spy"])
                seen += [plain(await world.options(it)) for it in PEOPLE]
                seen += [(await world.goals(it)).items for it in PEOPLE]
                await world.advance()
            return seen, [await deeds(world, it) for it in PEOPLE]

    assert await play(True) == await play(False)


@seeds
async def test_a_choice_does_not_depend_on_what_is_in_another_mind(seed):
    story, draws, found = intrigue(seed), random.Random(seed), []
    story["actions"] = [it for it in story["actions"] if not it["upon"]]  # They would tell her.
    for is_changed in (False, True):
        async with evenfall.open_world(story) as world:
            await world.advance(3)
            if is_changed:
                pairs = [(it, some_claim(draws, [who])) for it in PEOPLE[1:] for who in PEOPLE]
                await world.update("bob", traits={"honesty": 1})
                await world.commit(holdings=[{"holder": it, "claim": c} for it, c in pairs])
            menu = plain(await world.options("ann")), (await world.goals("ann")).items
            result = await world.question("bob", "ann", "cy")
            found.append((menu, each(result.answers, "claim", "lie"), result.evaded))
    assert found[0] == found[1]


@seeds
async def test_one_digest_straight_resumed_or_rewound(seed, db):
    story = intrigue(seed)
    async with evenfall.open_world(story) as world:
        straight, arcs = (await world.advance(TICKS)).digest, (await world.arcs()).items
    for ticks in (2, 1):
        async with evenfall.open_world(story, db) as world:
            await world.advance(ticks)
    async with evenfall.open_world(story, db) as world:
        assert (await world.advance(TICKS - 3)).digest == straight
        await world.tell("ann", PEOPLE[1:], "cy muddy", lie=True)
        await world.rewind(1)
        await world.options("ann")
        await world.advance(TICKS - 1)
        assert (await digest(world), (await world.arcs()).items) == (straight, arcs)


@seeds
async def test_characters_in_another_room_change_nobodys_luck(seed):
    async def play(strangers):
        story = intrigue(seed)
        story["characters"] = {it: {"space": "island"} for it in strangers} | story["characters"]
        story["holdings"] += [{"holder": it, "claim": f"{it} {SIGNS[0]}"} for it in strangers]
        story["actions"] = [it | {"who": PEOPLE} for it in story["actions"]]
        story["actions"] += [{"id": "pace", "who": strangers}] * bool(strangers)
        async with evenfall.open_world(story) as world:
            await world.advance(TICKS)
            return [await deeds(world, it) for it in PEOPLE]

    assert await play([]) == await play(["aaron", "zed"])


@seeds
async def test_every_tick_ends_and_an_action_happens_whole_or_not_at_all(seed):
    story = intrigue(seed)
    async with evenfall.open_world(story) as world:
        await world.advance(TICKS)
        frame = [it for it in await deeds(world) if it[1].startswith(("act-", "start", "end"))]
        for deed, start, end in zip(frame[::3], frame[1::3], frame[2::3], strict=True):
            assert (deed[1][:4], start[1:3], end[1:3]) == (
                "act-",
                ("start", deed[2]),
                ("end", deed[2]),
            )
        for name in PEOPLE:
            for option in (await world.options(name)).items:
                before = await digest(world), await world.snapshot()
                try:
                    await world.act(name, option.action, option.roles)
                except (evenfall.RefusedError, evenfall.InvalidError):
                    assert (await digest(world), await world.snapshot()) == before


@seeds
async def test_a_lie_looks_like_the_truth_in_every_read_of_its_hearer(seed):
    async def play(is_lie):
        story = intrigue(seed)
        story["characters"]["fox"] = {"type": "user", "space": "island"}
        story["triggers"] = []  # An arc sees everything.
        claim = some_claim(random.Random(seed), PEOPLE[1:])
        async with evenfall.open_world(story) as world:
            await world.advance(2)
            holding = {"holder": "fox", "claim": "fox late" if is_lie else claim, "salience": 0.5}
            await world.commit(holdings=[holding])
            await world.tell("fox", "ann", claim, lie=is_lie)
            seen = []
            for _ in range(2):
                reads = world.context, world.prompt, world.holdings, world.options, world.goals
                seen += [plain(await it("ann")) for it in (*reads, world.relationships)]
                seen += [(await world.events("ann")).items, plain(await world.holds("ann", claim))]
                await world.advance()
            return seen

    assert await play(True) == await play(False)


@seeds
async def test_talk_says_what_weighing_every_choice_for_every_hearer_would(seed, monkeypatch):
    def best_to_say(me, hearers, is_guarded):
        def drawn(it):
            return it.score * me.whim(f"talk {it.claim.text}") if it else 0

        held, best = talk._within_reach(me), talk.best_to_say(me, hearers, is_guarded)
        every = [
            talk._saying(me, hearer, claim, held.get(claim), is_guarded)
            for hearer in hearers
            for claim in (*held, *me.designs_on(hearer).suggested)
            if talk._is_news(me, hearer, claim)
        ]
        pairs.append((drawn(best), max((drawn(it) for it in every if it.score > TINY), default=0)))
        return best

    pairs = []
    monkeypatch.setattr("evenfall.actors.definition.behaviours.best_to_say", best_to_say)
    async with evenfall.open_world(intrigue(seed)) as world:
        await world.advance(2 * TICKS)
    found, best = zip(*pairs, strict=True)
    assert found == pytest.approx(best)
