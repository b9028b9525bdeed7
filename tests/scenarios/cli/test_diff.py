"""`evenfall diff`."""

import gzip
import json
import shutil

import pytest
import yaml
from saves import hooks
from tales import RUMOUR
from trials import SAFETY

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


def test_moves_and_lies_at_the_parting_are_put_in_words(saved, compared):
    script = [
        {"at": 3, "move": {"character": "bo", "to": "far"}},
        {"at": 3, "tell": TELL["tell"] | {"lie": True}},
        {"at": 3, "emit": {"type": "bell", "source_entity": "ada", "payload": {"peals": 3}}},
    ]
    stage = {"spaces": [*QUIET.get("spaces", ()), "far"]}
    honest = saved("a.db", script=[{"at": 3, **TELL}], **stage)
    text, _ = compared(honest, saved("b.db", script=script, **stage))
    assert "only in A ada tells bo: well dry only in B bo goes to far." in text
    assert "only in B ada lies to bo: well dry only in B “bell” from ada" in text
    assert "(peals: 3)" in text and "{" not in text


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


@pytest.mark.parametrize(
    ("change", "tick"),
    [
        ({"memory_forgetting": {"curve": "power", "every": 3}}, 3),
        ({"emotion_retention": 0.9}, 2),
        ({"forgetting": {"curve": "power", "every": 9}}, None),
        ({"forgetting": {"curve": "exponential", "half_life": 1e12}}, None),
    ],
    ids=["memories", "emotion", "a curve that never ran", "less than a billionth"],
)
def test_fading_is_a_parting_once_it_shows(saved, compared, change, tick):
    script = [
        {"at": 1, "memory_commit": {"character": "bo", "type": "world", "content": "Dust"}},
        {"at": 1, "feel": {"character": "bo", "v": 1}},
    ]
    text, found = compared(saved("a.db", script=script), saved("b.db", script=script, **change))
    assert (found["parted_at"], found["beliefs"]) == (tick, [])
    assert ("for bo." in text) == bool(tick)


def test_fading_that_is_saved_is_like_fading_that_is_worked_out(saved, tmp_path, compared):
    fading, idle = {"forgetting": {"curve": "power"}}, evenfall.Hooks()
    idle.forgetting_curve(lambda holding, now: None)
    evenfall.run(QUIET | fading, tmp_path / "b.db", hooks=idle).close()
    assert "never part" in compared(saved("a.db", **fading), tmp_path / "b.db")[0]


async def test_a_world_of_format_1_is_the_same_story_as_its_replay(tmp_path, compared):
    folder = SAFETY / "saved" / "format-1"
    kept = json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes()))
    async with evenfall.open_world(folder / "mill.yaml", tmp_path / "b.db", hooks=hooks()) as world:
        for name, params, _ in kept["writes"]:
            await getattr(world, name)(**params)
    text, found = compared(shutil.copy(folder / "whole.db", tmp_path), tmp_path / "b.db")
    assert "never part" in text and not found["same"], text
