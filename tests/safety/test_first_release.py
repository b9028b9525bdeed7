"""The same scenario and seed tell the story that release 1.0 told. It installs that release."""

import json
import os
import subprocess

import pytest
import release
import stories_as_data as stories
import trio
from support import LONG

SEEDS = int(os.environ.get("EVENFALL_SEEDS", 10))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A folder with each story as 1.0 saved it and read it."""
    folder = tmp_path_factory.mktemp("first")
    subprocess.run([release.python(), "-I", stories.__file__, folder, str(SEEDS)], check=True)
    return folder


def differences(old, new, path=()):
    """A result may have gained fields, and a number may be out by a billionth."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, it in old.items():
            yield from differences(it, new.get(key, "missing"), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, (*path, index))
    elif old != new and not (type(old) is type(new) is float and abs(old - new) <= 1e-9):
        yield path, old, new


if LONG:

    @pytest.mark.parametrize("seed", range(SEEDS))
    @pytest.mark.parametrize("story", [*stories.BUNDLED, "throng"])
    def test_a_story_is_played_read_and_continued_as_it_was(first, shell, story, seed):
        old, new = first / f"{story}-{seed}.db", "new.db"
        told = json.loads(old.with_suffix(".json").read_text(encoding="utf-8"))

        def agrees(db):
            assert list(differences(told, stories.read_back(db)))[:3] == []
            found = shell("diff", db, new, "--json").json
            assert (found["parted_at"], found["beliefs"]) == (None, [])

        stories.play(story, seed, new)
        agrees(new)
        agrees(old)
        trio.run(stories.replay, story, seed, old)
        agrees(old)
