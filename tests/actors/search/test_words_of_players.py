"""Words are found as players write them."""

import pytest

import evenfall
from evenfall.actors.search.stems import cached_if_short


async def found(language, texts, query, db=None):
    async with evenfall.open_world({"characters": ["ada"], "language": language}, db) as world:
        for text in texts:
            await world.memory_commit("ada", "episodic", text)
        return [it.content for it in await world.recall("ada", query, ranker="bm25")]


ALIKE = {
    "english": """épée:l'épée epee:L’épée Brien:O'Brien Hob:Hob'll Ankara:Ankara'da KAPI:kapı
        istanbul:İSTANBUL Lucja:Łucja Soren:Søren STRASSE:Straße coeur:cœur Марина:Марине
        Ивана:Ивану Иван:Иваном ЁЖИК:ежика замок:за́мок старый:старого ΔΡΟΜΟΣ:δρόμου
        שלום:שָׁלוֹם חרב:החרב החרב:ובחרב ים:הים סוס:סוסים كتاب:كِتَاب كتاب:والكتاب
        الكتاب:بالكتاب احمد:أحمد 칼을:칼이 칼은:칼에서도 칼:칼을 लड़का:लड़कों""",
    "french": "cheval:chevaux volé:volées epee:l'épées voler:volait Марина:Марине",
    "es": "caballo:caballos cancion:canciones robó:robaron",
    "german": "Haus:Häuser Pferd:Pferden",
    "italian": "spada:spade oste:dell'oste",
    "turkish": "KAPI:kapı kapı:kapıları KAPILAR:kapıda",
    "finnish": "kylä:kylässä",
}


@pytest.mark.parametrize(
    ("language", "pair"), [(name, it) for name, pairs in ALIKE.items() for it in pairs.split()]
)
async def test_two_spellings_of_a_word_find_each_other(language, pair):
    for query, text in (pair.split(":"), pair.split(":")[::-1]):
        assert await found(language, [f"1 {text}, 2", "3 4"], query) == [f"1 {text}, 2"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("won", "I won't"),
        ("l'épée", "l'arbre"),
        ("Hob's", "Ada's"),
        ("מלך", "הלך"),
        ("칼을", "물을"),
    ],
)
async def test_what_is_joined_on_is_no_match_by_itself(query, text):
    assert await found("english", [text], query) == []


async def test_the_language_is_saved_and_follows_an_edit(tmp_path):
    db = tmp_path / "inn.db"
    assert await found("english", ["les chevaux"], "cheval", db) == []
    assert await found("french", [], "cheval", db) == ["les chevaux"]
    with evenfall.SavedWorld(db) as saved:
        assert len(saved.recall("ada", "cheval", ranker="bm25")) == 1


async def test_a_misspelt_language_is_named():
    with pytest.raises(evenfall.InvalidError, match="Did you mean 'french'"):
        await found("frensh", [], "")


def test_a_long_word_takes_no_room_in_a_cache():
    asked = []
    rule = cached_if_short(lambda word: asked.append(word) or word)
    for word in ["mare", "x" * 1000] * 2:
        rule(word)
    assert list(map(len, asked)) == [4, 1000, 1000]
