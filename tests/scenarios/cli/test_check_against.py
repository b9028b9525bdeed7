import json
import shutil
from pathlib import Path

import pytest
from millbrook import SACK, TURNS, WELL, held, story
from trials import SAFETY

import evenfall

OLD = {
    "facts": [{"id": "stash", "claim": SACK, "known_by": ["ada"]}],
    "relationships": [{"character": "ada", "toward": "bram", "trust": 0.9}],
    "characters": {"eve": {}},
}


@pytest.fixture
def against(shell):
    with evenfall.start(story(**OLD), "old.db") as world:
        world.update("ada", name="Mrs Wren")
        world.forget("ada", SACK)
        world.relate("ada", "bram", trust=0.1)
        world.ensure(things=["smith"])
        world.set_phase("dusk").result(120)
    before = Path("old.db").read_bytes()

    def check(*options, **keys):
        Path("story.yaml").write_text(json.dumps(story(**OLD | keys), indent=1))
        return shell("check", "story.yaml", "--against", "old.db", *options)

    yield check
    assert Path("old.db").read_bytes() == before


def listed(shown, key):
    lines = shown.json["scenarios"][0]["against"][key]
    return [it.split(": ", 1)[1] if it.startswith("story.yaml:") else it for it in lines]


def test_what_play_changed_is_no_edit(against):
    shown = against()
    assert (shown.status, "It changes nothing in old.db." in shown.prose) == (0, True)


def test_it_lists_what_is_added_reconciled_and_ignored(against):
    shown = against(
        "--json",
        seed=9,
        characters={"smith": {}, "fay": {}, "bram": {"name": "Abram"}},
        connections=[{"from": "mill", "to": "lane"}],
        predicates={"fears": {}},
        facts=[{"id": "stash", "claim": WELL}, TURNS, {"id": "dread", "claim": "ada fears well"}],
        holdings=[held("bram", WELL), held("fay", WELL)],
        relationships=[{"character": "ada", "toward": "bram", "trust": 0.7}],
    )
    assert shown.status == 0
    assert listed(shown, "added") == [
        "the character fay",
        "the connection from mill to lane",
        "the predicate fears",
        "the fact dread",
    ]
    assert "'smith-2'" in listed(shown, "reconciled")[0]
    assert listed(shown, "ignored") == [
        "seed: the save has its own.",
        "the new name of bram.",
        "the removal of eve: the save keeps it.",
        "the new claim of the fact stash.",
        "the new fact 'wheel turns'. Give it an id to add it.",
        "that bram holds 'ring in well'.",
        "the new relationship of ada toward bram.",
    ]


def test_it_names_every_conflict_with_its_line_and_fails(against):
    shown = against(characters={"dov": {"type": "user"}}, predicates={"likes": {"object": "value"}})
    assert (shown.status, shown.prose.count("story.yaml:")) == (2, 2)
    assert "dov is of type secondary in the save" in shown.prose
    assert "likes has object: entity" in shown.prose


def test_it_tries_each_patch(against):
    tells = {"tell": {"speaker": "ada", "to": "bram", "claim": SACK}}
    patches = [
        {"id": "tells", "then": [tells]},
        {"id": "rings", "then": [{"emit": {"type": "bell"}}]},
    ]
    refused, played = listed(against("--json", patches=patches), "patches")
    assert refused.startswith("tells would be skipped, since `tell` fails: ada does not hold")
    assert played == "rings would be played."


def test_a_save_of_release_1_fits_its_own_scenario(shell):
    shutil.copytree(SAFETY / "saved" / "format-1", "old")
    shown = shell("check", "old/mill.yaml", "--against", "old/whole.db", "--json")
    assert not any(shown.json["scenarios"][0]["against"].values())


def test_a_compacted_save_takes_a_patch_that_was_tried_on_it(against, shell):
    shutil.copy("old.db", "small.db")
    assert shell("compact", "small.db").status == 0
    against(patches=[{"id": "rings", "then": [{"emit": {"type": "bell"}}]}])
    shown = shell("check", "story.yaml", "--against", "small.db", "--json")
    assert listed(shown, "patches") == ["rings would be played."]
    with evenfall.run("story.yaml", "small.db") as result:
        assert len(result.events(type="bell")) == 1


def test_a_missing_save_is_named(against, shell):
    against()
    shown = shell("check", "story.yaml", "--against", "none.db")
    assert (shown.status, "there is no file none.db" in shown.err) == (2, True)
