import pytest

import evenfall
from evenfall import EvenfallError


def story(**expectation):
    return {
        "characters": {"sol": {"name": "Sol Reyes", "space": "yard"}, "una": {"space": "yard"}},
        "spaces": {"yard": {"name": "The Yard"}},
        "predicates": {"limps": {"object": "none"}, "seen-in": {}},
        "facts": [{"id": "gait", "claim": "una limps", "known_by": ["sol"]}],
        "ticks": 1,
        "expect": [expectation],
    }


@pytest.mark.parametrize(
    "expectation",
    [
        {"who_holds": {"claim": "gait"}, "is": {"holders": {"contains": "Sol Reyes"}}},
        {"character": {"character": "sol"}, "is": {"space": "The Yard"}},
        {"holdings": {"holder": "sol"}, "is": {"items": [{"claim": "gait"}]}},
        {"holdings": {"holder": "sol"}, "is": {"items": [{"claim": {"contains": "limp"}}]}},
        {"compare": {"a": "sol", "b": "una"}, "is": {"only_a": ["una  limps"]}},
    ],
)
def test_what_a_result_is_may_be_written_as_a_parameter_may(expectation):
    with evenfall.run(story(**expectation)) as result:
        assert result.passed
    with evenfall.run(story(when="never", **expectation)) as result:
        assert not result.passed


@pytest.mark.parametrize(
    ("expectation", "repair"),
    [
        ({"character": {"character": "sol"}, "is": {"space": "yrd"}}, "'yard'"),
        ({"who_holds": {"claim": "gait"}, "is": {"holders": ["uma"]}}, "'una'"),
        ({"holdings": {"holder": "sol"}, "is": {"items": [{"claim": "una limp"}]}}, "'limps'"),
        ({"holds": {"holder": "sol", "claim": "una seen in yard"}}, "'seen-in'"),
    ],
)
def test_a_misspelling_cannot_make_a_never_pass(expectation, repair):
    with pytest.raises(EvenfallError, match=f"Did you mean {repair}"):
        evenfall.load_scenario(story(when="never", **expectation))


def test_a_list_can_be_looped_over_and_is_falsy_when_empty():
    with evenfall.run(story(holds={"holder": "sol", "claim": "gait"})) as result:
        assert [it.claim for it in result.holdings("sol")] == ["una limps"]
        assert len(result.facts()) == 1
        assert result.who_holds("gait")
        assert not result.who_holds("sol limps")
        assert not result.recall("sol")
        assert not result.hydrate("sol")
