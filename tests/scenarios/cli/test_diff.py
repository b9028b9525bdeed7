"""`evenfall diff`."""

import pytest
import yaml
from tales import RUMOUR

import evenfall

QUIET = yaml.safe_load(RUMOUR) | {"behaviours": [], "ticks": 5}
TELL = {"tell": {"speaker": "ada", "to": "bo", "claim": "drought"}}


@pytest.fixture
def saved(tmp_path):
    def save(name, **changes):
        evenfall.run(QUIET | changes, tmp_path / name).close()
        return tmp_path / name

    return save


@pytest.fixture
def compared(shell):
    """What is shown, with its spacing evened out, and the JSON."""
    return lambda a, b: (shell("diff", a, b).prose, shell("diff", a, b, "--json").json)


def test_it_names_the_parting_and_what_came_of_it(saved, compared):
    text, found = compared(saved("a.db"), saved("b.db", script=[{"at": 3, **TELL}]))
    assert "part at tick 3" in text and "only in B ada tells bo: well dry" in text
    assert "bo well dry no believes 0.5" in text and "alarm never tick 3" in text
    assert (found["same"], found["parted_at"]) == (False, 3)
    held = {"attitude": "believes", "confidence": 0.5, "accessibility": "available"}
    assert found["beliefs"] == [{"holder": "bo", "claim": "well dry", "a": None, "b": held}]
    assert found["triggers"] == [{"name": "alarm", "a": None, "b": [3]}]
    assert found["phases"] == [{"name": "thirst", "a": None, "b": [3]}]


def test_the_same_thing_at_another_tick_is_a_parting(saved, compared):
    a, b = (saved(f"{tick}.db", script=[{"at": tick, **TELL}]) for tick in (4, 2))
    _, found = compared(a, b)
    assert (found["parted_at"], found["beliefs"]) == (2, [])
    assert found["triggers"] == [{"name": "alarm", "a": [4], "b": [2]}]


def test_worlds_can_part_with_no_event(saved, compared):
    fading = {"curve": "exponential", "half_life": 2, "every": 2}
    text, found = compared(saved("a.db"), saved("b.db", forgetting=fading))
    assert found["parted_at"] == 2 and "ada well dry knows 1 knows 0.5" in text


def test_a_seed_that_changes_nothing_is_no_parting(saved, compared):
    a = saved("a.db")
    text, found = compared(a, saved("b.db", seed=1))
    assert "never part" in text and (found["same"], found["parted_at"]) == (False, None)
    assert compared(a, a)[1]["same"]


def test_a_shorter_run_has_not_parted(saved, compared):
    text, found = compared(saved("a.db", ticks=2), saved("b.db"))
    assert "same up to tick 2, and only B goes on" in text and found["parted_at"] is None


def test_another_cast_parts_at_the_start(saved, compared):
    _, found = compared(saved("a.db"), saved("b.db", characters=["ada", "bo", "cy"]))
    assert found["parted_at"] == 0
    assert found["places"][0] == {"name": "ada", "a": "yard", "b": None}


async def test_what_was_rewound_does_not_count(tmp_path, compared):
    for name in ("a.db", "b.db"):
        async with evenfall.open_world(QUIET, tmp_path / name) as world:
            await world.advance(2)
            if name == "b.db":
                await world.tell("ada", "bo", "drought")
                await world.rewind(1)
                await world.advance()
    assert compared(tmp_path / "a.db", tmp_path / "b.db")[1]["parted_at"] is None
