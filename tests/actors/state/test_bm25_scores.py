"""However much of its index has been built, `bm25` scores as the textbook does."""

import math
import random
import re

import pytest
from hypothesis import given, strategies as st
from trials import seeds

import evenfall
from evenfall.actors.search import postings
from evenfall.actors.search.search_terms import query_terms, terms_of
from evenfall.actors.search.stems import stem

ODD = """mill mills Miller's milling millrace die dying dies dye lie lying sky skies ski e eye
    possibly possibility the of 'tis o'clock dogs' 0451 café “Rain” rain—fell 磨坊 火 …"""
WORDS = [*ODD.split(), "\n", "\0", "a''b", "x_y", *(f"w{n}" for n in range(40))]
KILN = {
    "characters": ["ada"],
    "things": ["kiln"],
    "predicates": {"glows": {"object": "none"}},
    "holdings": [{"holder": "ada", "claim": "kiln glows"}],
}


def textbook(texts, query):
    terms = {name: terms_of(text) for name, text in texts.items()}
    scores = {}
    for term in query_terms(query):
        having = [name for name in terms if term in terms[name]]
        rarity = math.log(1 + (len(terms) - len(having) + 0.5) / (len(having) + 0.5))
        for name in having:
            mean, count = sum(map(len, terms.values())) / len(terms), terms[name].count(term)
            weight = count * 2.2 / (count + 1.2 * (0.4 + 0.6 * len(terms[name]) / mean))
            scores[name] = scores.get(name, 0) + rarity * weight
    return scores


@pytest.mark.parametrize("seed", seeds(12, 300))
async def test_scores_are_right_through_edits_the_gate_and_the_past(seed, monkeypatch):
    draws, texts, past = random.Random(seed), {}, []
    monkeypatch.setattr(postings, "_SLICE_BYTES", draws.choice([1, 60, 400, 10**6]))

    def words(most):
        return "? " + " ".join(draws.choices(WORDS, k=draws.randint(0, most)))

    async def commit(name):
        texts[name] = words(8)
        await world.memory_commit("ada", "episodic", texts[name], id=name)

    async with evenfall.open_world(KILN) as world:
        for n in range(30):
            await commit(f"first-{n}")
        await world.memory_commit("ada", "episodic", words(30), claims=["kiln glows"])
        await world.adjust("ada", "kiln glows", accessibility="suppressed")
        for tick in range(25):
            name = draws.choice(list(texts))
            match draws.randrange(4):
                case 0:
                    await commit(f"later-{tick}")
                case 1:
                    texts[name] = words(8)
                    await world.memory_evolve(name, content=texts[name])
                case 2:
                    del texts[name]
                    await world.memory_forget(name)
            past.append(dict(texts))
            await world.advance()
            at = draws.choice([None, None, draws.randint(0, tick)])
            query = words(draws.choice([3] * 15 + [200]))
            found = await world.recall("ada", query, ranker="bm25", limit=100, at=at)
            wanted = textbook(texts if at is None else past[at], query)
            assert {it.id: it.score for it in found} == pytest.approx(wanted, abs=1e-7)


@given(st.text("aB1s' _-\n\0’“—…", max_size=20))
def test_a_word_is_letters_and_digits_and_an_apostrophe_parts_two(text):
    plain = re.sub("(?<=[a-z0-9])'s(?![a-z0-9])", "", text.lower().replace("’", "'"))
    words = re.findall("[a-z0-9]+", plain)
    assert terms_of(text) == list(map(stem, words))
    assert terms_of(f"{text} é") == [*terms_of(text), "e"]
