"""What a game's own save file can keep, and what it is told of the rest."""

import copy
import inspect
import pickle
import pickletools
import subprocess
import sys
import typing

import pytest

import evenfall

STORY = {"characters": ["ann", "bo"], "vocabulary": "open", "ticks": 1}
FIRST_USE = f"""
import pickle, sys, evenfall

assert "trio" not in sys.modules
story = {STORY} | dict(
    facts=[dict(claim="key in well", known_by=["ann"])],
    expect=[dict(holds=dict(holder="bo", claim="key in well"))],
)
with evenfall.start(story, process=sys.argv[1] == "process") as world:
    kept = [world.tell("ann", "bo", "key in well").result(), world.retire("cy").exception()]
    kept += [world.poll(), world.context("bo"), world.holdings("bo"), world.snapshot()]
if sys.argv[1] == "batch":
    kept = [evenfall.run_batch(story, seeds=2, jobs=2)]
sys.stdout.buffer.write(pickle.dumps(kept, protocol=2))
"""


def python(*arguments, given=b""):
    done = subprocess.run([sys.executable, "-c", *arguments], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_every_public_class_belongs_to_evenfall_and_its_types_still_resolve():
    classes = list(filter(inspect.isclass, (getattr(evenfall, it) for it in evenfall.__all__)))
    assert {it.__module__ for it in classes} == {"evenfall"}
    for it in classes:
        assert pickle.loads(pickle.dumps(it)) is it
        assert typing.get_type_hints(it).keys() >= inspect.get_annotations(it).keys()


@pytest.mark.parametrize("way", ["thread", "process", "batch"])
def test_a_result_whose_class_nobody_asked_for_is_pickled_by_its_public_name(way):
    saved = python(FIRST_USE, way)
    named = {name for op, name, _ in pickletools.genops(saved) if op.name == "GLOBAL"}
    assert {it.split()[0] for it in named if it.startswith("evenfall")} == {"evenfall"}, named
    loading = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)[0]).__name__)"
    first = b"BatchResults" if way == "batch" else b"TellResult"
    assert python(loading, given=saved).strip() == first


def refuse_to_be_saved(*parts):
    for part in parts:
        for save in (pickle.dumps, copy.deepcopy):
            with pytest.raises(TypeError, match="Save a bookmark instead"):
                save({"gold": 12, "story": part})
        assert type(copy.copy(part)) is type(part)


@pytest.mark.parametrize("process", [False, True])
def test_a_background_world_and_its_futures_say_to_save_a_bookmark(process):
    with evenfall.start(STORY, process=process) as world:
        night = world.advance()
        refuse_to_be_saved(world, night)
        assert pickle.loads(pickle.dumps(night.result())) == night.result()
    refuse_to_be_saved(world, night)


async def test_a_world_under_trio_and_its_subscription_say_to_save_a_bookmark():
    async with evenfall.open_world(STORY) as world:
        with world.subscribe() as notices:
            refuse_to_be_saved(world, notices)


def test_a_finished_run_and_a_saved_world_say_to_save_a_bookmark(db):
    with evenfall.run(STORY, db) as result, evenfall.read_world(db) as saved:
        refuse_to_be_saved(result, saved)
