"""Code learns what an error is about from its fields."""

import pickle

import pytest

import evenfall

STORY = {"characters": ["omar"]}
RETIRE = {"character": "omr"}


def fields(call, *arguments):
    with pytest.raises(evenfall.NotFoundError) as caught:
        call(*arguments)
    error = pickle.loads(pickle.dumps(caught.value))
    return error.missing, error.missing_kind, error.suggestion


@pytest.mark.parametrize("process", [False, True])
def test_a_missing_name_keeps_its_fields_through_a_batch_and_a_pickle(process):
    with evenfall.start(STORY, process=process) as world:
        batch = world.batch([{"op": "retire", "params": RETIRE}])
        assert fields(batch.result) == ("omr", "character", "omar")
        assert fields(world.character, "zed") == ("zed", "character", None)


def test_a_scenarios_error_keeps_them_once_it_has_a_place():
    story = STORY | {"script": [{"at": 1, "retire": RETIRE}]}
    assert fields(evenfall.load_scenario, story) == ("omr", "character", "omar")


async def test_a_number_too_long_to_write_out_is_an_ordinary_mistake(world):
    huge = 10**5000
    with pytest.raises(evenfall.InvalidError, match="a huge number"):
        await world.batch([{"op": "set_environment", "params": {"weather": huge}}])
    with pytest.raises(evenfall.InvalidError, match="a huge number"):
        await world.ensure(characters={huge: {}})
    with pytest.raises(evenfall.InvalidError, match="a huge number"):
        await world.fork(huge)
    with pytest.raises(evenfall.InvalidError, match="a huge number"):
        evenfall.load_scenario(STORY, settings={"forgetting.curve": huge})
