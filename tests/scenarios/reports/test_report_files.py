"""`evenfall report`: what it writes, and what it leaves alone."""

import json
import os
import re
import shlex

import pytest
from report_stories import KEY_IN_JAR, LAMP_LIT, inn, town
from support import LONG, blocks, cli, doc

import evenfall
from evenfall.runtime.saved_world import moment_of
from evenfall.scenarios.cli.report import report
from evenfall.scenarios.reports import world_page
from evenfall.scenarios.shared.safe_write import replacing
from evenfall.scenarios.shared.timeline import Cell, sampled_ticks, strands


@pytest.fixture
def db(tmp_path):
    evenfall.run(inn(), tmp_path / "inn.db").close()
    return tmp_path / "inn.db"


def story_in(page):
    return json.loads(re.search(r'id="story">(.*?)</script>', page.read_text("utf-8"))[1])


def test_a_strand_shows_a_belief_buried_recovered_and_forgotten(db):
    with evenfall.read_world(db) as world:
        lamp = strands(moment_of(world), "ben", range(7))[0]
        sampled = strands(moment_of(world), "ben", [0, 8])
        assert lamp.cells[2].confidence == world.holds("ben", LAMP_LIT, at=2).confidence
    assert [cell and cell.state for cell in lamp.cells] == [
        "available", "suppressed", "suppressed", "available", "available", "forgotten", None
    ]  # fmt: skip
    assert (sampled[1].claim.text, sampled[1].cells) == (KEY_IN_JAR, [None, Cell(None, "replaced")])


@pytest.mark.parametrize(("last", "most"), [(0, 5), (4, 5), (5, 5), (1000, 7), (9, 2)])
def test_sampled_ticks_keep_both_ends(last, most):
    ticks = sampled_ticks(last, most)
    assert (ticks[0], ticks[-1], ticks) == (0, last, sorted(set(ticks)))
    assert len(ticks) == last + 1 if last < most else len(ticks) <= most


def test_a_small_world_is_drawn_whole_and_the_same_every_time(db, tmp_path):
    with evenfall.read_world(db) as world:
        assert evenfall.write_report(world, tmp_path / "a.html") == []
    assert cli("report", db, "--out", tmp_path / "b.html").returncode == 0
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_who_takes_ids_and_names_and_the_page_says_whom_it_left_out(shell, db, tmp_path):
    done = shell(
        "report", db, "--out", tmp_path / "a.html", "--who", "Cy,ada", "cy", "--who", "dee"
    )
    assert [person["id"] for person in story_in(tmp_path / "a.html")["cast"]] == [
        "cy",
        "ada",
        "dee",
    ]
    assert "3 of the 4 characters" in done.err


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"who": ["benn"]}, "Did you mean"),
        ({"until": 9}, "has not come"),
        ({"since": 5, "until": 4}, "past the last tick"),
        ({"since": -1}, "since"),
    ],
)
def test_a_bad_choice_is_explained_and_the_old_page_stays(db, tmp_path, options, complaint):
    (page := tmp_path / "a.html").write_text("old")
    with pytest.raises(evenfall.EvenfallError, match=complaint):
        report(db, out=page, **options)
    assert page.read_text() == "old"


@pytest.mark.parametrize("name", ["inn.db", "inn.db-wal", "linked.html", "other.db", "inn.yaml"])
def test_a_mistaken_out_destroys_nothing(db, tmp_path, name):
    evenfall.run(inn(ticks=0), tmp_path / "other.db").close()
    os.link(db, tmp_path / "linked.html")
    (tmp_path / "inn.yaml").write_text("characters: [ada]")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(evenfall.ConflictError, match="Choose another name"):
        report(db, out=tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("name", "complaint"), [(".", "is a folder"), ("no/a.html", "no folder")])
def test_an_impossible_out_is_explained(db, tmp_path, name, complaint):
    with pytest.raises(evenfall.EvenfallError, match=complaint):
        report(db, out=tmp_path / name)


@pytest.mark.parametrize("who", [5, ["ada", 5]])
def test_who_must_be_names(db, tmp_path, who):
    with pytest.raises(evenfall.InvalidError, match="who takes"):
        report(db, out=tmp_path / "a.html", who=who)


def test_a_write_that_fails_leaves_the_old_file_and_no_litter(tmp_path):
    (page := tmp_path / "a.html").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(page) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.html", "old")]


def test_a_report_leaves_the_folder_of_the_world_untouched(db, tmp_path_factory):
    page = tmp_path_factory.mktemp("pages") / "a.html"
    before = db.read_bytes(), db.parent.stat().st_mtime_ns
    db.parent.chmod(0o555)
    try:
        report(db, out=page)
    finally:
        db.parent.chmod(0o755)
    assert (db.read_bytes(), db.parent.stat().st_mtime_ns) == before
    assert story_in(page)["ticks"][-1] == 8


async def test_a_live_world_is_drawn_as_it_stands_and_not_as_it_was_before_a_rewind(tmp_path):
    db, page = tmp_path / "live.db", tmp_path / "a.html"
    async with evenfall.open_world(inn(), db=db) as world:
        await world.advance(5)
        await world.rewind(2)
        await world.advance()
        with pytest.raises(evenfall.ConflictError):
            report(db, out=db)
        report(db, out=page)
        await world.advance()
    assert story_in(page)["ticks"] == [0, 1, 2, 3]
    assert "key in box" not in page.read_text("utf-8")
    with evenfall.read_world(db) as saved:
        assert saved.status().tick == 4


def test_a_long_story_is_sampled_but_stops_where_a_phase_begins(tmp_path):
    script = [{"at": 333, "set_phase": {"phase": "late"}}]
    with evenfall.run(town(people=3, ticks=400, pinned=True) | {"script": script}) as world:
        left_out = evenfall.write_report(world, tmp_path / "all.html")
        evenfall.write_report(world, tmp_path / "part.html", since=330, until=340)
    ticks = story_in(tmp_path / "all.html")["ticks"]
    assert {0, 333, 400} <= set(ticks)
    assert f"{len(ticks)} of the 401 ticks" in left_out[0]
    assert story_in(tmp_path / "part.html")["ticks"] == list(range(330, 341))


def test_what_was_left_out_is_said_without_the_storys_control_characters(shell):
    evenfall.run({"characters": ["ada"], "ticks": 302, "timescale": "\x1b[2Jday"}, "a.db").close()
    shown = shell("report", "a.db", "--out", "a.html")
    assert "To see every \\x1b[2Jday" in shown.err and "\x1b" not in shown.out + shown.err


def test_a_crowd_fits_and_is_counted_whole(tmp_path):
    people, things = (1000, 100) if LONG else (150, 20)
    scenario = town(people, things, ticks=4)
    scenario["characters"]["mayor"] = {}
    for fact in scenario["facts"][2:]:
        fact["known_by"] = [f"folk-{number + 1}" for number in range(people)]
    with evenfall.run(scenario) as world:
        left_out = evenfall.write_report(world, tmp_path / "a.html")
        story = story_in(tmp_path / "a.html")
        for row, (claim, _) in zip(story["rows"], story["claims"], strict=False):
            assert row["holders"][-1][1] == world.who_holds(claim).count
    assert "mayor" in [person["id"] for person in story["cast"]]
    assert f"40 of the {people + 1:,} characters" in left_out[0]
    assert (tmp_path / "a.html").stat().st_size < 10_000_000


def test_a_page_that_comes_out_too_large_is_cut_down_and_says_so(tmp_path, monkeypatch):
    with evenfall.run(town(people=30, things=30)) as world:
        assert evenfall.write_report(world, tmp_path / "a.html") == []
        most = (tmp_path / "a.html").stat().st_size - 20_000
        monkeypatch.setattr(world_page, "MOST_BYTES", most)
        assert "of the 30 characters" in evenfall.write_report(world, tmp_path / "a.html")[0]
    assert (tmp_path / "a.html").stat().st_size <= most


def test_every_kind_of_condition_is_put_in_words(tmp_path):
    conditions = {
        "“tell” has happened 2 times": {
            "type": "event_count", "event_type": "tell", "threshold": 2
        },
        "night 2 has come": {"type": "time_elapsed", "seconds": 86401},
        "Ben’s trust toward Ada is below 0.3": {
            "type": "relationship", "entity_a": "ben", "entity_b": "ada",
            "field": "trust", "below": 0.3
        },
        "Cy’s valence is below -0.5": {
            "type": "persona_emotion", "entity": "cy", "dimension": "V", "below": -0.5
        },
        "the hook “always” says so and (Dee is in the bar or it is not so that the phase is “x”)": {
            "type": "all",
            "conditions": [
                {"type": "hook", "name": "always"},
                {
                    "type": "any",
                    "conditions": [
                        {"type": "in_space", "entity": "dee", "space": "bar"},
                        {"type": "not", "condition": {"type": "phase", "phase": "x"}},
                    ],
                },
            ],
        },
    }  # fmt: skip
    hooks = evenfall.Hooks()
    hooks.condition("always")(lambda world: True)
    triggers = [{"id": f"t{at}", "condition": it} for at, it in enumerate(conditions.values())]
    triggers.append(
        {"id": "x", "condition": {"type": "time_elapsed", "seconds": 1e9}, "target_phase": "x"}
    )
    with evenfall.run(inn(triggers=triggers), hooks=hooks) as world:
        evenfall.write_report(world, tmp_path / "a.html")
    marks = story_in(tmp_path / "a.html")["milestones"][1:]
    assert {mark["reason"] for mark in marks} == set(conditions)


def test_the_examples_in_the_manual_run(shell, tmp_path):
    manual = doc("reports.md")
    commands = re.findall(r"^evenfall (.*?)(?:\s+#.*)?$", manual, re.MULTILINE)
    assert {command.split()[0] for command in commands} == {"run", "report", "test", "export"}
    for command in commands:
        few = ["--seeds", "2", "--jobs", "1"] if command.startswith("test") else []
        done = shell(*shlex.split(command), *few)
        # Two seeds are too few for a rate, so a batch may fail, but may not err.
        assert done.status in ((0, 1) if few else (0,)), done.err
    (example,) = blocks(manual, "python")
    exec(example, {})
    for name in re.findall(r"[\w-]+\.(?:html|csv|jsonl)\b", "\n".join([*commands, example])):
        assert (tmp_path / name).stat().st_size
