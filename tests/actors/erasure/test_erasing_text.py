import sqlite3
from contextlib import closing

import msgspec
import pytest
from millbrook import SACK, claims, each, fields, give, held, hooked, mark, op, village
from traces import traces
from trials import state_of

import evenfall
from evenfall.actors.erasure import fields as uses
from evenfall.actors.values.record import Record, StoredId, StoredPredicate

LINE, HOME = "I live at 12 Quince Row", "ada code 12 Quince Row"
WORDS = "Quince Row"
ADA = {"character": "ada"}
TRIGGER = {
    "id": "home",
    "condition": {"type": "holds", "holder": "ada", "claim": HOME},
    "target_phase": WORDS,
    "then": [{"capture": {**ADA, "type": "dialogue", "content": LINE}}],
}
EVERYWHERE = [
    ("ensure", {"triggers": [TRIGGER]}),
    ("ensure", {"predicates": {"at": {"object": "value", "label": WORDS,
                                      "alternatives": [WORDS]}}}),
    ("ensure", {"things": {"note": {"name": f"Map of {WORDS}", "says": [HOME]}}}),
    ("ensure", {"connections": [{"from": "mill", "to": "lane", "accessibility": WORDS}]}),
    ("update", {**ADA, "name": f"Ada of {WORDS}", "profile": {WORDS: [LINE]}, "access": [WORDS]}),
    ("set_environment", {"weather": WORDS, "location": WORDS.upper(), "ambiance": WORDS.lower()}),
    ("commit", {"event": {"id": "e", "title": LINE, "provenance": {"a": LINE}}}),
    ("commit", {"facts": [{"content": LINE, "known_by": ["bram"]}, {"claim": HOME}]}),
    ("commit", {"holdings": [held("ada", HOME, text=LINE),
                             held("ada", f"bram thinks not {HOME}")]}),
    ("tell", {"speaker": "ada", "to": "bram", "claim": HOME}),
    ("say", {"speaker": "bram", "to": "cleo", "text": LINE, "claims": [HOME]}),
    ("question", {"asker": "dov", "of": "cleo", "about": HOME}),
    ("capture", {**ADA, "type": "dialogue", "content": "QUINCE\nROW", "source": WORDS,
                 "world": WORDS, "metadata": {"typed": LINE}}),
    ("memory_commit", {**ADA, "type": "world", "content": LINE, "id": "m", "tags": [WORDS],
                       "claims": [HOME]}),
    ("memory_forget", {"memory": "m", "reason": LINE}),
    ("emit", {"type": WORDS, "payload": {"a": {"b": [LINE]}}}),
    ("relate", {**ADA, "toward": "bram", "type": WORDS}),
    ("forget", {"holder": "bram", "claim": HOME, "reason": LINE}),
    ("batch", {"atomic": False, "ops": [op("tell", speaker="dov", to="ada", claim=f"{HOME} 2")]}),
    ("save", {"name": f"Near {WORDS}"}),
    ("advance", {}),
    ("rewind", {"to": 1}),
]  # fmt: skip


async def write_all(world):
    return [
        await getattr(world, name)(**params, attempt_id=f"try {number}")
        for number, (name, params) in enumerate(EVERYWHERE)
    ]


async def test_no_byte_read_rewind_or_retry_has_the_words_wherever_they_were_written(db):
    async with village(db) as world:
        first = await mark(world)
        await write_all(world)
        before = await world.status()
        assert traces(db, WORDS)
        result = await world.erase(text="qUINCE rOW")
        assert (result.count > 10, result.pieces, result.ids) == (True, [], [])
        assert traces(db, "quince") == []
        assert fields(await world.status(), "bookmark", "digest") == (
            before.bookmark,
            before.digest,
        )
        assert "quince" not in str(await write_all(world)).lower()
        for target in (first, before.bookmark):
            await world.rewind(target)
            assert "quince" not in str(await state_of(world)).lower()
        await world.advance(2)
        last = await state_of(world)
    assert traces(db, "quince") == []
    async with village(db) as world:
        assert await state_of(world) == last


@pytest.mark.parametrize("asked", [{"text": WORDS}, {"character": "bram"}])
async def test_a_stored_result_that_has_outlived_its_event_loses_the_words_too(db, asked):
    async with village(db) as world:
        await world.capture("bram", "dialogue", LINE, metadata={"a": LINE}, attempt_id="line")
        await world.update("bram", profile={"home": LINE}, attempt_id="home")
        await world.update("bram", profile={})
        await world.batch([op("capture", character="bram", type="dialogue", content="Hm")] * 300)
        await world.advance(3)
        await world.compact()
        assert LINE not in each(await world.events(), "content") and traces(db, WORDS)
        await world.erase(**asked)
        assert traces(db, WORDS) == []


async def test_a_dry_run_gives_the_pieces_and_changes_nothing(db):
    async with village(db) as world:
        await write_all(world)
        before = await state_of(world)
        tried = await world.erase(text=WORDS, dry_run=True, attempt_id="try")
        assert {LINE, "12 Quince Row", "QUINCE\nROW"} <= set(tried.pieces)
        assert await state_of(world) == before
        assert (await world.erase(text=WORDS)).count == tried.count == len(tried.pieces)
        assert traces(db, "quince") == []


async def test_it_follows_the_words_into_memories_and_summaries_and_their_vectors(db):
    async with village(db) as world:
        line = await world.capture("ada", "dialogue", LINE)
        await world.memory_commit("ada", "episodic", "His house", id="made", vector=[1, 0])
        await world.memory_evolve("made", provenance=[line.id])
        await world.memory_commit("ada", "episodic", LINE, id="copy", vector=[0, 1])
        await world.consolidate("ada", ["copy"], "Where he sleeps", vector=[1, 1])
        rain = await world.capture("bram", "world", "Rain", world=WORDS)
        await world.memory_commit("bram", "world", "A wet day", provenance=[rain.id], vector=[1, 2])
        await world.erase(text=WORDS)
        assert each(await world.memory_list("ada"), "content") == ["[erased]"] * 2
        assert each(await world.memory_list("bram"), "content") == ["A wet day"]
        assert not (await world.recall("ada", "house", ranker="bm25")).items
    assert traces(db, "quince", "his house", "sleeps") == []
    with closing(sqlite3.connect(db)) as file:
        assert file.execute("SELECT count(*) FROM vectors").fetchone() == (1,)


async def test_values_stay_apart_and_keep_their_stories(world):
    await give(world, "ada", "ring code Quince 1")
    await world.tell("ada", "bram", "ring code Quince 1")
    await give(world, "cleo", "ring code Quince 2")
    await world.erase(text="quince")
    await give(world, "dov", "ring code Pear")
    await world.erase(text="pear")
    found = [(await claims(world, it))[0] for it in ("ada", "bram", "cleo", "dov")]
    assert found == [f"ring code [erased {it}]" for it in (1, 1, 2, 3)]
    assert each((await world.why("bram", found[0])).chain, "how") == ["told", "authored"]
    assert (await world.holds("cleo", found[0])).holds is False


async def test_a_long_canon_and_many_lost_claims_lose_the_words_too(db):
    many = [f"ring sign Quince {it}" for it in range(300)]
    keys = {"predicates": {"sign": {"object": "value"}}}
    async with village(db, **keys) as world:
        await world.commit(facts=[{"claim": it, "known_by": ["ada"]} for it in many])
        await world.batch([op("forget", holder="ada", claim=it) for it in many])
        for tick in range(12):
            await world.witness([f"sack sign {tick} {it}" for it in range(150)], witnesses=["ada"])
        await world.erase(text="quince")
        assert traces(db, "quince") == []
        await world.retract("ring sign [erased 7]")
        assert len(await world.facts(about="ring")) == 299
    with closing(sqlite3.connect(db)) as file:
        query = "SELECT count(DISTINCT actor) FROM shelves WHERE name LIKE '%[erased%'"
        assert file.execute(query).fetchone() == (2,)


@pytest.mark.parametrize("is_compacted", [False, True])
async def test_words_typed_into_me_state_a_few_at_a_time_go_on_every_branch(db, is_compacted):
    seen = []

    def turn(me):
        if me.id == "ada":
            seen.append(dict(me.state))
            typed = ["I live at 12 Qui", "nce Row", " still"][me.tick % 3 - 1]
            me.state["diary"] = me.state.get("diary", "." * 70) + typed
            me.state["days"] = [*me.state.get("days", []), me.tick]

    async with village(db, hooked(turn=turn)) as world:
        await world.advance(3)
        abandoned = await mark(world)
        await world.rewind(1)
        await world.advance()
        if is_compacted:
            await world.compact(keep=[abandoned], ticks=1)
        await world.erase(text=WORDS)
        assert traces(db, "nce Row") == []
        await world.rewind(abandoned)
        await world.advance()
    assert seen[-1] == {"diary": "[erased]", "days": [1, 2, 3]}


async def test_ids_stay_and_are_listed(world):
    await world.ensure(characters={"quince-1": {"name": "Mr Quince"}})
    await world.memory_commit("ada", "world", "Jam", id="quince-jam", attempt_id="a quince")
    await give(world, "ada", "ada likes quince-1")
    result = await world.erase(text="Quince")
    assert fields(result, "count", "ids") == (1, ["a quince", "quince-1", "quince-jam"])
    assert (await world.character("quince-1")).name == "[erased]"
    assert await claims(world, "ada") == ["ada likes quince-1"]


@pytest.mark.parametrize(
    ("written", "asked"),
    [("STRASSE 9", "straße"), ("Zoe\u0301 9", "ZOÉ"), ('a "b"\\c 9', '"B"\\'), ("東京都 9", "京")],
)
async def test_case_accents_and_escapes_hide_nothing(world, written, asked):
    await world.capture("ada", "dialogue", written, metadata={"typed": written})
    await give(world, "ada", f"ring code {written}")
    await world.erase(text=asked)
    assert each(await world.events(), "content", "metadata") == [
        ("[erased]", {"typed": "[erased]"})
    ]
    assert await claims(world, "ada") == ["ring code [erased 1]"]


async def test_words_written_afterwards_are_new_and_restore_nothing(world):
    await world.capture("ada", "dialogue", LINE)
    await world.erase(text=WORDS, attempt_id="request 7")
    await world.capture("ada", "dialogue", LINE)
    assert (await world.erase(text=WORDS, attempt_id="request 7")).count == 1
    assert each(await world.events(), "content") == ["[erased]", LINE]


async def test_an_earlier_fork_keeps_the_words_and_a_later_one_lacks_them(world, tmp_path):
    await world.capture("ada", "dialogue", LINE)
    await world.fork(tmp_path / "early.db")
    await world.erase(text=WORDS)
    await world.fork(tmp_path / "late.db")
    assert [traces(tmp_path / it, WORDS) for it in ("early.db", "late.db")] == [[WORDS], []]


@pytest.mark.parametrize(
    ("params", "kind", "words"),
    [
        ({}, "invalid", "give character, events or text"),
        ({"events": []}, "invalid", "give character, events or text"),
        ({"text": ""}, "invalid", "text"),
        ({"text": " \n"}, "invalid", "text"),
        ({"text": "ring", "character": "adda"}, "not_found", "Did you mean 'ada'"),
        ({"text": "ring", "events": ["event.1", "event.9"]}, "not_found", "no event 'event.9'"),
    ],
)
async def test_bad_input_is_named_and_erases_nothing(world, params, kind, words):
    await world.capture("ada", "dialogue", "The ring")
    before = await state_of(world)
    with pytest.raises(evenfall.EvenfallError, match=words) as raised:
        await world.erase(**params)
    assert (raised.value.kind, await state_of(world)) == (kind, before)
    await give(world, "ada", SACK)


async def test_it_is_no_part_of_a_batch(world):
    with pytest.raises(evenfall.InvalidError, match="erase"):
        await world.batch([op("erase", text="ring")])


IDS = """
action appraisal buried by cause causes deed event goal id idempotency_key into kind language
line movers name new new_id old operation origin per predicate provenance roles rule saliences
session space spent subject taking_values target term thinkers to trigger variables who
"""


def test_every_field_of_text_in_a_record_is_known_to_be_words_or_an_id():
    """A new field of users' words that is left out of `fields.py` would outlive an erasure."""

    def below(kind):
        return [it for each in kind.__subclasses__() for it in (each, *below(each))]

    kinds = [it for it in below(Record) if it.__module__.startswith("evenfall.")]
    found = {(kind, name): use for kind in kinds for name, use in uses.uses_in(kind)}
    assert set(uses._BY_FIELD) <= {f"{kind.__name__}.{name}" for kind, name in found}
    unmarked = {
        field.name
        for kind in kinds
        for field in msgspec.structs.fields(kind)
        if found.get((kind, field.name)) == "id"
        and str in (parts := uses._parts(field.type))
        and not (StoredId in parts or StoredPredicate in parts)
    }
    assert unmarked <= set(IDS.split())
