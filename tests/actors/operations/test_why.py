from millbrook import SACK, TURNS, WELL, each, give, held, village


async def test_the_history_lists_each_change_with_its_tick():
    async with village(forgetting={"curve": "salience"}) as world:
        await give(world, "ada", SACK)
        await world.advance()
        await world.adjust("ada", SACK, accessibility="suppressed")
        await world.advance()
        await give(world, "ada", SACK, confidence=0.9)
        await give(world, "ada", WELL)
        why = await world.why("ada", SACK)
        assert why.verdict == "holds-other-value"
        assert each(why.history, "tick", "change", "confidence", "accessibility")[:-1] == [
            (0, "learned", 1, "available"),
            (1, "faded", 0.5, "available"),
            (1, "adjusted", 0.5, "suppressed"),
            (2, "faded", 0.25, "suppressed"),
            (2, "reinforced", 0.9, "available"),
        ]
        assert why.history[-1].change == "replaced"
        assert len((await world.why("ada", SACK, at=1)).history) == 3


async def test_the_chain_runs_from_the_holder_back_to_the_origin():
    async with village(timescale="night") as world:
        await world.witness([SACK], witnesses=["ada"])
        for speaker, hearer in (("ada", "bram"), ("bram", "cleo")):
            await world.advance()
            await world.tell(speaker, hearer, SACK)
        why = await world.why("cleo", SACK)
        assert each(why.chain, "holder", "how", "tick", "speaker", "lie", "mutated_from") == [
            ("cleo", "told", 2, "bram", False, None),
            ("bram", "told", 1, "ada", False, None),
            ("ada", "witnessed", 0, None, False, None),
        ]
        for words in ("night 2", "Bram told Cleo", "Ada Finch witnessed", "ring is in sack"):
            assert words in why.text


async def test_the_chain_of_a_lie_ends_with_the_one_who_was_lied_to(world):
    await world.tell("ada", "bram", SACK, lie=True)
    await world.tell("bram", "cleo", SACK)
    why = await world.why("cleo", SACK)
    assert each(why.chain, "holder", "speaker", "lie") == [
        ("cleo", "bram", False),
        ("bram", "ada", True),
    ]
    assert "lie" in why.text.split(".")[-2]


async def test_the_chain_is_what_the_speaker_held_when_it_spoke(world):
    await world.tell("dov", "ada", SACK, lie=True)
    await world.tell("ada", "bram", SACK)
    await world.forget("ada", SACK)
    await world.tell("bram", "ada", SACK)
    assert each((await world.why("ada", SACK)).chain, "holder", "speaker") == [
        *(("ada", "bram"), ("bram", "ada"), ("ada", "dov"))
    ]


async def test_an_echo_does_not_become_the_origin(world):
    await world.witness([SACK], witnesses=["ada"])
    await world.tell("ada", "bram", SACK)
    await world.tell("bram", "ada", SACK)
    assert each((await world.why("ada", SACK)).chain, "how") == ["witnessed"]


async def test_why_shows_where_gossip_misremembered():
    async with village(
        predicates={"in": {"cardinality": "one", "alternatives": ["sack", "well"]}},
        holdings=[held("ada", SACK)],
        behaviours=[{"gossip": {"chance": 1, "mutate": 1, "who": ["ada"]}}],
    ) as world:
        await world.advance()
        why = await world.why("bram", WELL)
        assert each(why.chain, "holder", "lie", "mutated_from") == [
            ("bram", False, SACK),
            ("ada", False, None),
        ]
        assert "misremembered" in why.text
        assert await world.holds("ada", SACK)


async def test_why_answers_for_a_claim_once_held(world):
    await give(world, "ada", SACK)
    await world.forget("ada", SACK, reason="a blow to the head")
    why = await world.why("ada", SACK)
    assert (why.verdict, each(why.chain, "how")) == ("unknown", ["authored"])
    assert "a blow to the head" in why.text


async def test_why_answers_for_a_claim_never_held(world):
    await world.advance()
    await give(world, "ada", TURNS)
    why = await world.why("bram", TURNS)
    assert (why.verdict, why.history, why.chain) == ("unknown", [], [])
    assert "Ada Finch" in why.text
    assert (await world.why("ada", TURNS, at=0)).verdict == "future"


async def test_why_says_what_a_dismissed_telling_lost_to(world):
    await give(world, "bram", WELL)
    await world.tell("ada", "bram", SACK, lie=True)
    text = (await world.why("bram", SACK)).text
    assert "Ada Finch told Bram" in text
    assert "ring is in well" in text


async def test_why_answers_for_a_public_fact(world):
    await world.commit(facts=[{"claim": SACK, "visibility": "public"}])
    why = await world.why("ada", SACK)
    assert why.verdict == "holds"
    assert "public" in why.text


async def test_a_long_fading_is_a_short_text():
    async with village(forgetting={"curve": "power"}, holdings=[held("ada", SACK)]) as world:
        await world.advance(60)
        why = await world.why("ada", SACK)
        assert len(why.history) == 61
        assert len(why.text) < 300


async def test_why_not_says_that_she_is_wrong_and_who_lied(world):
    await world.commit(facts=[WELL])
    await world.tell("ada", "bram", SACK, lie=True)
    await world.tell("bram", "cleo", SACK)
    why = await world.why("cleo", WELL)
    assert each(why.chain, "claim", "speaker", "lie") == [
        (SACK, "bram", False),
        (SACK, "ada", True),
    ]
    assert "What Ada Finch told Bram was a lie." in why.text
    assert why.text.endswith("In truth, “ring is in well”, so Cleo is wrong.")
    assert (await world.why("cleo", SACK)).text.endswith("so Cleo is wrong.")


async def test_why_names_the_lie_that_replaced_the_truth(world):
    await world.witness([WELL], witnesses=["bram"], confidence=0.2)
    await world.tell("ada", "bram", SACK, lie=True)
    why = await world.why("bram", WELL)
    assert each(why.chain, "claim", "how") == [(WELL, "witnessed")]
    assert "What Ada Finch told Bram was a lie." in why.text
    assert "agrees" not in why.text


async def test_canon_agrees_only_with_one_who_is_right(world):
    await world.witness([WELL], witnesses=["ada"])
    for claim in (WELL, SACK):
        assert (await world.why("ada", claim)).text.endswith("Canon agrees: “ring is in well”.")
    assert (await world.why("cleo", WELL)).text.endswith("In truth, “ring is in well”.")


async def test_a_dismissed_lie_is_marked(world):
    await give(world, "bram", WELL)
    await world.tell("ada", "bram", SACK, lie=True)
    why = await world.why("bram", SACK)
    assert each(why.chain, "speaker", "lie") == [("ada", True)]
    assert why.text.count("was a lie") == 1
    await give(world, "ada", TURNS)
    await world.tell("ada", "bram", TURNS, confidence=0)
    assert "lie" not in (await world.why("bram", TURNS)).text


async def test_prose_is_quoted_as_it_was_learned_or_heard(world):
    legend = {"id": "legend", "content": "The bell rings", "known_by": ["ada", "dov"]}
    await world.commit(facts=[legend])
    await world.tell("ada", "bram", "legend")
    await world.tell("ada", "cleo", "legend", confidence=0)
    await world.forget("dov", "legend")
    await world.commit(facts=[{"id": "legend", "content": "The bell was melted"}])
    for name in ("ada", "bram", "cleo", "dov"):
        *own, truth = (await world.why(name, "legend")).text.split(". ")
        assert "rings" in own[0] and "melted" not in str(own) and "melted" in truth


async def test_words_that_come_in_quotes_are_given_no_more():
    async with village() as world:
        await world.commit(facts=[{"id": "vow", "content": "“Never again.”", "known_by": ["ada"]}])
        assert " knows “Never again.”, at " in (await world.why("ada", "vow")).text
