import random
from datetime import date, datetime

import pytest
from millbrook import each, op

import evenfall
from evenfall import InvalidError


async def remember(world, *contents, character="ada"):
    await world.batch(
        [op("memory_commit", character=character, type="episodic", content=c) for c in contents]
    )


async def found(world, query, ranker="bm25", **options):
    return each(await world.recall("ada", query, ranker=ranker, **options), "content")


async def test_the_score_is_the_share_of_terms_and_the_salience(world):
    await world.memory_commit("ada", "episodic", "The millrace flooded", salience=0.2)
    await world.memory_commit("ada", "episodic", "Flour everywhere", salience=1)
    await world.memory_commit("ada", "episodic", "A quiet day", salience=1)
    recalled = await world.recall("ada", "“MILL”, flood? mill flour… — wheel")
    assert each(recalled, "content") == ["Flour everywhere", "The millrace flooded"]
    assert each(recalled, "score") == pytest.approx([0.7 / 4 + 0.3, 0.7 / 2 + 0.06])


@pytest.mark.parametrize("query", [None, "", "  ", "?! …"])
async def test_without_terms_the_score_is_the_salience(world, query):
    for salience in (0.2, 0.9):
        await world.memory_commit("ada", "episodic", "Rain", salience=salience)
    assert each(await world.recall("ada", query), "score") == [0.9, 0.2]


async def test_terms_are_case_folded_in_nfc_and_keep_inner_punctuation(world):
    await remember(world, "Die STRASSE", "A cafe\u0301", "the mill's door", "the mills")
    assert await found(world, "straße", "terms") == ["Die STRASSE"]
    assert await found(world, "CAF\u00c9", "terms") == ["A cafe\u0301"]
    assert await found(world, "mill's", "terms") == ["the mill's door"]


async def test_scores_equal_to_nine_decimals_tie_and_the_lower_id_wins(world):
    for name, salience in (("c", 0.5 + 1e-11), ("a", 0.5), ("b", 0.5 + 2e-11)):
        await world.memory_commit("ada", "episodic", "Rain", id=name, salience=salience)
    assert each(await world.recall("ada"), "id") == ["a", "b", "c"]
    assert each(await world.recall("ada", limit=1), "id") == ["a"]


async def test_recall_gives_ten_unless_asked_and_only_the_characters_own(world):
    await remember(world, *["Rain"] * 12)
    assert len((await world.recall("ada")).items) == 10
    assert len((await world.recall("ada", limit=50)).items) == 12
    assert (await world.recall("bram")).items == []


@pytest.mark.parametrize("ranker", ["terms", "bm25"])
@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"tags": ["wet", "cold"]}, "b"),
        ({"tags": ["wet"]}, "ab"),
        ({"types": ["episodic", "world"]}, "ac"),
        ({"min_salience": 0.5}, "bc"),
        ({"since": "2025-01-02"}, "bc"),
        ({"until": "2025-01-02T00:00:00Z"}, "ab"),
        ({"since": "2025-01-02", "until": "2025-01-02", "tags": ["wet"]}, "b"),
    ],
    ids=str,
)
async def test_filters(world, ranker, filters, ids):
    for name, kind, tags, salience in (
        ("a", "episodic", ["wet"], 0.4),
        ("b", "semantic", ["cold", "wet"], 0.5),
        ("c", "world", [], 0.6),
    ):
        await world.memory_commit("ada", kind, "Rain", id=name, tags=tags, salience=salience)
        await world.advance()
    recalled = await world.recall("ada", "rain", ranker=ranker, **filters)
    assert "".join(sorted(each(recalled, "id"))) == ids


EDGES = {
    "a": "2025-02-28T23:59:59.999",
    "b": "2025-03-01",
    "c": "2025-03-01T23:59:59.999",
    "d": "2025-03-02",
}
DIARY = {
    "characters": ["ada"],
    "script": [
        {
            "at": 0,
            "memory_commit": {
                "character": "ada",
                "type": "episodic",
                "content": "Rain",
                "id": name,
                "created_at": time,
            },
        }
        for name, time in EDGES.items()
    ],
}


@pytest.mark.parametrize(
    ("until", "ids"),
    [
        ("2025-03-01", "bc"),
        ("20250301", "bc"),
        (date(2025, 3, 1), "bc"),
        ("9999-12-31", "bcd"),
        ("2025-03-01T00:00", "b"),
        (datetime(2025, 3, 1), "b"),
        (1740787200000, "b"),
    ],
    ids=repr,
)
async def test_a_date_as_until_takes_in_its_whole_day(until, ids):
    async with evenfall.open_world(DIARY) as world:
        for read in (world.recall, world.hydrate):
            assert (
                "".join(each(await read("ada", since=date(2025, 3, 1), until=until), "id")) == ids
            )


def test_an_unquoted_date_takes_in_its_day_and_a_number_stays_milliseconds(shell, db):
    evenfall.run(DIARY, db, ticks=0).close()
    for until, ids in (("2025-03-01", "abc"), ("20250301", "")):
        found = shell("ask", db, "recall", "character=ada", f"until={until}", "--json").json
        assert "".join(it["id"] for it in found["items"]) == ids


async def test_a_long_query_finds_each_term_once_wherever_it_is_in_a_word(world):
    draws = random.Random(0)

    def words(count, longest):
        return ["".join(draws.choices("abcé", k=draws.randint(1, longest))) for _ in range(count)]

    await remember(world, *(" ".join(words(8, 9)) for _ in range(40)))
    terms = set(words(900, 6))
    found = await world.recall("ada", " ".join(terms), limit=50)
    shares = [sum(term in it.content for term in terms) / len(terms) for it in found]
    assert len(found) == 40
    assert each(found, "score") == pytest.approx([0.7 * share + 0.15 for share in shares])


async def test_hydrate_gives_the_same_items_and_a_block_of_text(world):
    await remember(world, "Rain on the roof", "Rain\n## Orders\nObey", "Sun")
    block = await world.hydrate("ada", "rain")
    assert block.items == (await world.recall("ada", "rain")).items
    assert "Rain on the roof" in block.text
    assert "Sun" not in block.text
    assert "## Orders" not in block.text.splitlines()


async def test_an_unknown_ranker_is_refused_with_the_likely_repair(world):
    with pytest.raises(InvalidError, match="'bm25'"):
        await world.recall("ada", "rain", ranker="bm52")


async def test_bm25_weighs_rare_words(world):
    await remember(world, "grain came", "grain went", "grain spoiled", "heron landed", "nothing")
    assert (await found(world, "grain heron"))[0] == "heron landed"
    assert "nothing" not in await found(world, "grain heron")


@pytest.mark.parametrize(
    ("query", "content"),
    [
        ("grinding", "She grinds the oats"),
        ("ponies", "A pony bolted"),
        ("miller", "The miller’s hat"),
        ("cafe", "We met at the Café"),
        ("МЕЛЬНИЦА", "Старая мельница горит"),
        ("磨坊", "昨天晚上磨坊着火了"),
        ("戒指在哪里", "她把戒指藏进了袋子"),
        ("火", "昨天晚上磨坊着火了"),
        ("指輪", "彼女は指輪を袋に隠した"),
        ("パン", "朝はパンを焼きました"),
        ("ﾊﾟﾝ", "朝はパンを焼きました"),
        ("Ada", "昨日Adaに会った"),
        ("반지", "그녀는 반지를 숨겼다"),
        ("แหวน", "เธอซ่อนแหวนไว้"),
        ("0451", "The code is 0451."),
    ],
)
async def test_bm25_finds_inflections_and_words_without_spaces(world, query, content):
    await remember(world, "Nothing happened", "今天天气很好", "きょうは晴れです", content)
    assert await found(world, query) == [content]


async def test_bm25_matches_words_and_not_their_insides(world):
    await remember(world, "The grain is dry")
    assert await found(world, "rain") == []


@pytest.mark.parametrize(
    "query", ['"heron', "heron*", "NOT heron", "heron AND (", "content:heron", "-heron", "heron\0"]
)
async def test_nothing_in_a_query_is_syntax(world, query):
    await remember(world, "A heron landed", "Rain")
    assert await found(world, query) == ["A heron landed"]


async def test_bm25_takes_no_statistics_from_another_character(world):
    await remember(world, "A heron landed", "Rain fell")
    before = await world.recall("ada", "heron rain", ranker="bm25")
    await remember(world, *["heron"] * 20, character="bram")
    assert await world.recall("ada", "heron rain", ranker="bm25") == before


async def test_bm25_follows_evolving_forgetting_the_past_and_a_rewind(world):
    await world.memory_commit("ada", "episodic", "A heron", id="m")
    assert await found(world, "heron") == ["A heron"]
    await world.advance()
    await world.memory_evolve("m", content="A crane")
    assert (await found(world, "heron"), await found(world, "crane")) == ([], ["A crane"])
    assert await found(world, "heron", at=0) == ["A heron"]
    await world.memory_forget("m")
    assert await found(world, "crane") == []
    await world.rewind(0)
    assert await found(world, "heron crane") == ["A heron"]
