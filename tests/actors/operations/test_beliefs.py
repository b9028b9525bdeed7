import pytest
from millbrook import (
    CHEST,
    SACK,
    TURNS,
    WELL,
    claims,
    digest,
    each,
    fields,
    give,
    held,
    holding,
    plain,
    village,
)

from evenfall import ConflictError, InvalidError, NotFoundError, TooLargeError


async def test_a_holding_has_these_defaults(world):
    await world.advance(2)
    await give(world, "ada", SACK, id="ring")
    assert plain(await holding(world, "ada", SACK)) == {
        "id": "ring",
        "record_id": "ring-0",
        "holder": "ada",
        "claim": SACK,
        "subject": "ring",
        "predicate": "in",
        "object": "sack",
        "polarity": True,
        "attitude": "believes",
        "confidence": 1,
        "salience": 0.5,
        "accessibility": "available",
        "pinned": False,
        "acquired": {"how": "authored", "event": None, "speaker": None},
        "learned_at": 2,
        "text": None,
    }


async def test_a_participant_has_witnessed_what_a_scene_gives_it(world):
    scene = {"id": "supper", "title": "Supper", "participants": ["ada"], "space": "mill"}
    done = await world.commit(scene, holdings=[held("ada", SACK), held("bram", SACK)])
    assert done.event_id == "supper"
    assert plain((await holding(world, "ada", SACK)).acquired)["event"] == "supper"
    assert (await holding(world, "ada", SACK)).acquired.how == "witnessed"
    assert (await holding(world, "bram", SACK)).acquired.how == "authored"
    assert each(await world.events("ada"), "id", "type") == [("supper", "scene")]
    assert (await world.events("bram")).items == []


async def test_a_commit_without_a_scene_logs_none(world):
    assert (await world.commit(facts=[SACK])).event_id is None
    assert (await world.events()).items == []


async def test_two_scenes_cannot_share_an_id(world):
    await world.commit({"id": "supper"})
    with pytest.raises(ConflictError):
        await world.commit({"id": "supper"})


async def test_nobody_holds_a_thing_by_presence_membership_or_truth():
    guild = {"guild": {"type": "group", "members": ["ada", "bram"]}}
    async with village(characters=guild) as world:
        await world.commit({"participants": ["ada"], "space": "mill"}, facts=[SACK])
        await give(world, "guild", TURNS)
        await give(world, "bram", "ada likes cleo")
        await give(world, "cleo", "ada likes cleo")
        assert (await world.who_holds(SACK)).count == 0
        assert (await world.who_holds(TURNS)).holders == ["guild"]
        assert (await world.who_holds("ada likes cleo", member_of="guild")).holders == ["bram"]


async def test_an_id_lasts_through_every_change_and_revisions_count_up(world):
    await give(world, "ada", SACK, id="r")
    await world.advance()
    assert (await world.adjust("ada", SACK, confidence=0.3)).record_id == "r-1"
    await give(world, "ada", SACK, id="other")
    assert (await world.holds("ada", SACK)).record_id == "r-2"
    assert (await world.holds("ada", SACK, at=0)).record_id == "r-0"


async def test_an_id_is_unique_within_its_holder_only(world):
    await give(world, "ada", SACK, id="r")
    await give(world, "bram", TURNS, id="r")
    with pytest.raises(ConflictError):
        await give(world, "ada", TURNS, id="r")


async def test_a_record_id_is_never_used_twice(world):
    seen = []
    for details in ({"id": "r"}, {"id": "r"}, {}, {}):
        await give(world, "ada", SACK, **details)
        seen.append((await world.holds("ada", SACK)).record_id)
        await world.forget("ada", SACK)
    assert len(set(seen)) == 4


async def test_giving_a_claim_again_reinforces_it_with_this_writes_values(world):
    await give(world, "ada", SACK, salience=0.9, accessibility="suppressed", pinned=True)
    await world.advance()
    await give(world, "ada", SACK, confidence=0.2, attitude="suspects", acquired={"how": "told"})
    it = await holding(world, "ada", SACK)
    assert fields(it, "confidence", "attitude", "accessibility") == (0.2, "suspects", "available")
    assert (it.acquired.how, it.salience, it.pinned, it.learned_at) == ("told", 0.9, True, 0)
    assert each((await world.why("ada", SACK)).history, "change") == ["learned", "reinforced"]


async def test_the_authors_writes_end_even_a_pinned_or_withheld_rival(world):
    await give(world, "ada", SACK, pinned=True, accessibility="inaccessible")
    await world.witness([WELL], witnesses=["ada"], confidence=0.1)
    assert await claims(world, "ada", include_withheld=True) == [WELL]


async def test_conflicting_claims_for_one_holder_in_one_write_are_invalid(world):
    await world.commit(holdings=[held("ada", SACK), held("bram", WELL)])
    with pytest.raises(InvalidError, match="conflict"):
        await world.commit(holdings=[held("cleo", SACK), held("cleo", WELL)])
    with pytest.raises(InvalidError, match="conflict"):
        await world.commit(
            facts=[{"claim": SACK, "known_by": ["dov"]}], holdings=[held("dov", WELL)]
        )
    with pytest.raises(InvalidError, match="conflict"):
        await world.witness([SACK, WELL], space="mill", canon=False)


async def test_those_in_a_space_witness_and_it_becomes_canon(world):
    await world.move("dov", "mill")
    seen = await world.witness([SACK], space="mill")
    assert seen.witnesses == (await world.who_holds(SACK)).holders == ["ada", "bram", "dov"]
    it = await holding(world, "dov", SACK)
    assert fields(it, "attitude", "confidence", "salience") == ("knows", 1, 0.5)
    assert fields(it.acquired, "how", "event") == ("witnessed", seen.event_id)
    assert each(await world.facts(), "claim") == [SACK]


async def test_what_is_witnessed_need_not_be_true(world):
    seen = await world.witness([SACK], witnesses=["Cleo", "ada", "cleo"], canon=False)
    assert seen.witnesses == ["ada", "cleo"]
    assert (await world.facts()).items == []


async def test_what_happens_in_an_empty_room_is_still_true(world):
    assert (await world.witness([SACK], space="loft", depth=3)).witnesses == []
    assert each(await world.facts(), "claim") == [SACK]


@pytest.mark.parametrize("who", [{}, {"space": "mill", "witnesses": ["ada"]}])
async def test_witness_takes_exactly_one_of_space_and_witnesses(world, who):
    with pytest.raises(InvalidError):
        await world.witness([SACK], **who)


async def test_depth_gives_thoughts_about_the_others_and_neighbours_differ(world):
    await world.witness([TURNS], witnesses=["ada", "bram", "cleo"], depth=3)
    chains = ["", "bram", "cleo", "bram ada", "bram cleo", "cleo ada", "cleo bram"]
    wanted = ["".join(f"{name} thinks " for name in chain.split()) + TURNS for chain in chains]
    assert sorted(await claims(world, "ada")) == sorted(wanted)
    assert each(await world.facts(), "claim") == [TURNS]


async def test_one_who_left_keeps_a_false_belief_and_the_other_knows_it(world):
    await world.witness([SACK], space="mill", depth=3)
    await world.move("bram", "lane")
    await world.witness([WELL], space="mill", depth=3)
    assert await world.holds("bram", SACK)
    assert await world.holds("ada", WELL)
    assert await world.holds("ada", f"bram thinks {SACK}")
    assert await world.holds("ada", f"bram thinks ada thinks {SACK}")


async def test_a_crowd_at_great_depth_is_too_large(world):
    await world.ensure(characters={"guest": {"count": 60, "space": "mill"}})
    with pytest.raises(TooLargeError, match="depth"):
        await world.witness([SACK], space="mill", depth=6)


@pytest.mark.parametrize(
    ("given", "accessibility", "holds_as", "verdict"),
    [
        (SACK, "available", "same", "holds"),
        (SACK, "suppressed", "withheld", "withheld"),
        (SACK, "inaccessible", "withheld", "withheld"),
        (f"not {SACK}", "available", "opposite", "holds-opposite"),
        (WELL, "available", "other-value", "holds-other-value"),
        (f"not {SACK}", "suppressed", "none", "unknown"),
        (WELL, "suppressed", "none", "unknown"),
        (TURNS, "available", "none", "unknown"),
    ],
)
async def test_holds_and_verdicts_say_how_a_holder_stands(
    world, given, accessibility, holds_as, verdict
):
    await give(world, "ada", given, id="r", confidence=0.7, accessibility=accessibility)
    answer = await world.holds("ada", SACK)
    assert answer.holds_as == holds_as
    assert bool(answer) is answer.holds is (holds_as == "same")
    decider = ("believes", 0.7, "not" not in given, "r-0") if holds_as != "none" else (None,) * 4
    assert fields(answer, "attitude", "confidence", "polarity", "record_id") == decider
    checked = await world.check_utterance("ada", [SACK])
    assert each(checked, "verdict", "confidence") == [(verdict, decider[1])]
    assert checked.consistent is answer.holds


async def test_an_utterance_is_checked_against_canon_too(world):
    await world.commit(facts=[SACK, {"claim": TURNS, "visibility": "rumor"}])
    checked = await world.check_utterance("ada", [SACK, f"not {WELL}", WELL, f"not {SACK}", TURNS])
    assert each(checked, "canon") == ["agrees", "agrees", "contradicts", "contradicts", "no-canon"]


async def test_in_the_past_what_is_learned_later_is_future(world):
    await give(world, "bram", WELL)
    await world.advance()
    await world.witness([SACK], space="mill")
    await world.forget("ada", SACK)
    checked = await world.check_utterance("ada", [SACK, f"not {WELL}", TURNS], at=0)
    assert each(checked, "verdict") == ["future", "future", "unknown"]
    assert each(await world.check_utterance("ada", [SACK]), "verdict") == ["unknown"]
    assert each(await world.check_utterance("bram", [SACK], at=0), "verdict") == [
        "holds-other-value"
    ]


async def test_an_abandoned_future_is_not_the_future(world):
    await world.advance(2)
    await give(world, "ada", SACK)
    await world.rewind(1)
    assert each(await world.check_utterance("ada", [SACK], at=0), "verdict") == ["unknown"]


async def test_holdings_are_oldest_first_and_filtered(world):
    for claim in ("sack in loft", TURNS, SACK, "chest code 1", TURNS):
        await give(world, "ada", claim)
    await give(world, "ada", "ada likes sack", accessibility="suppressed")
    assert await claims(world, "ada") == ["sack in loft", TURNS, SACK, "chest code 1"]
    assert await claims(world, "ada", about="sack") == ["sack in loft", SACK]
    assert await claims(world, "ada", about="sack", include_withheld=True) == [
        *("sack in loft", SACK, "ada likes sack")
    ]
    assert await claims(world, "ada", predicate="turns") == [TURNS]
    assert (await world.holdings("ada")).withheld_count == 1


async def test_believes_lists_positive_claims_within_reach(world):
    await give(world, "ada", "ada likes bram", confidence=0.4)
    await give(world, "ada", "not ada likes cleo")
    await give(world, "ada", "ada likes dov", accessibility="suppressed")
    found = await world.believes("ada", "ada", "likes")
    assert each(found, "object", "confidence") == [("bram", 0.4)]


async def test_who_holds_counts_the_implied_and_not_the_withheld_or_retired(world):
    await world.witness([SACK], witnesses=["dov", "cleo", "bram", "ada"])
    await world.adjust("bram", SACK, accessibility="suppressed")
    await world.retire("cleo")
    assert plain(await world.who_holds(f"not {WELL}")) == {"holders": ["ada", "dov"], "count": 2}


async def test_a_wrong_belief_is_listed_and_never_corrected(world):
    await world.witness([SACK, TURNS], space="mill")
    await world.adjust("bram", SACK, accessibility="suppressed")
    await world.commit(facts=[WELL])
    await world.advance(3)
    assert each(await world.contradictions("ada"), "claim", "canon_claim") == [(SACK, WELL)]
    assert (await world.contradictions("bram")).items == []


async def test_compare_sorts_two_minds_into_four_lists(world):
    for claim in (TURNS, SACK, "dov likes ada", "ada likes dov", "chest code 1"):
        await give(world, "ada", claim)
    for claim in (TURNS, WELL, f"not {CHEST}"):
        await give(world, "bram", claim)
    await give(world, "bram", "chest code 2", accessibility="suppressed")
    assert plain(await world.compare("ada", "bram")) == {
        "shared": [TURNS],
        "only_a": ["ada likes dov", "chest code 1", "dov likes ada"],
        "only_b": [f"not {CHEST}"],
        "conflicting": [{"a": SACK, "b": WELL}],
    }


async def test_adjust_changes_only_what_it_is_given(world):
    await give(world, "ada", SACK, confidence=0.8, salience=0.3, pinned=True)
    it = await world.adjust("ada", SACK, confidence=0, pinned=False)
    assert fields(it, "confidence", "salience", "pinned") == (0, 0.3, False)
    assert it == await holding(world, "ada", SACK)


async def test_an_adjustment_that_changes_nothing_leaves_no_trace(world):
    await give(world, "ada", SACK, id="r")
    before = await digest(world)
    assert (await world.adjust("ada", SACK, confidence=1)).record_id == "r-0"
    assert await digest(world) == before


@pytest.mark.parametrize("claim", [f"not {WELL}", WELL, TURNS])
async def test_adjust_and_forget_need_that_very_claim(world, claim):
    await world.commit(facts=[{"claim": TURNS, "visibility": "public"}])
    await give(world, "ada", SACK)
    with pytest.raises(NotFoundError):
        await world.adjust("ada", claim, confidence=0.5)
    with pytest.raises(NotFoundError):
        await world.forget("ada", claim)


@pytest.mark.parametrize("status", ["forgotten", "retracted", "revoked", "abandoned"])
async def test_forget_ends_even_a_withheld_holding_with_a_status(world, status):
    await give(world, "ada", SACK, accessibility="suppressed", pinned=True)
    await world.forget("ada", SACK, status=status)
    assert await claims(world, "ada", include_withheld=True) == []
    assert (await world.why("ada", SACK)).history[-1].change == status


async def test_member_of_takes_a_group(world):
    with pytest.raises(InvalidError, match="group"):
        await world.who_holds(SACK, member_of="ada")
