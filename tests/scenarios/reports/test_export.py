"""`evenfall export`."""

import csv
import json
from operator import itemgetter

import pytest
from report_stories import KEY_IN_BOX, KEY_IN_JAR, LAMP_LIT, inn
from support import cli, doc

import evenfall
from evenfall.scenarios.cli.export import export
from evenfall.scenarios.reports.tables import TABLES

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", "  =1+1", "\t=1", "＝1+1"]
PROSE = ['She said, "no";\r\nthen left.', "Żółć 鍵 🗝", "a\u2028b"]
ESCAPE = "\x1b[31mred"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    scenario = inn(memory_forgetting={"curve": "exponential", "half_life": 8})
    memory = {"character": "ada", "type": "episodic", "tags": ["inn"]}
    scenario["script"] += [
        {"at": 0, "memory_commit": memory | {"id": f"m{at}", "content": text}}
        for at, text in enumerate([*FORMULAS, *PROSE, ESCAPE])
    ]
    scenario["script"].append({"at": 3, "memory_forget": {"memory": "m0", "reason": "shame"}})
    path = tmp_path_factory.mktemp("export") / "inn.db"
    evenfall.run(scenario, path).close()
    return path


@pytest.fixture
def rows(db, tmp_path):
    def read(table, **options):
        export(db, table, out=tmp_path / "table.jsonl", **options)
        return list(map(json.loads, (tmp_path / "table.jsonl").read_text("utf-8").splitlines()))

    return read


def test_holdings_are_what_the_world_says_on_each_tick(db, rows):
    found = [row for row in rows("holdings") if row["confidence"] is not None]
    with evenfall.read_world(db) as world:
        compared = itemgetter("holder", "tick", "claim", "state", "confidence", "canon")
        assert list(map(compared, found)) == [
            (
                who, tick, it.claim, it.accessibility, it.confidence,
                world.check_utterance(who, [it.claim], at=tick).items[0].canon,
            )
            for who in ("ada", "ben", "cy", "dee")
            for tick in range(9)
            for it in world.holdings(who, include_withheld=True, at=tick).items
        ]  # fmt: skip
    assert {row["canon"] for row in found if row["claim"] == KEY_IN_BOX} == {
        "contradicts",
        "agrees",
    }


def test_a_holding_that_ends_has_a_last_row_that_says_how(rows):
    ended = [row for row in rows("holdings", who=["Ben"]) if row["confidence"] is None]
    assert [(row["tick"], row["claim"], row["state"]) for row in ended] == [
        (5, LAMP_LIT, "forgotten"),
        (5, KEY_IN_JAR, "replaced"),
    ]


def test_since_and_until_bound_every_table(rows):
    assert {row["tick"] for row in rows("holdings", since=6, until=7)} == {6, 7}
    assert {row["tick"] for row in rows("events", since=4, until=5)} == {4, 5}
    assert {row["tick"] for row in rows("relationships", since=3, until=4)} == {3, 4}
    assert not any(row["forgotten"] for row in rows("memories", until=2))
    assert rows("memories", since=1) == []


def test_events_are_those_that_the_chosen_characters_saw(db, rows):
    with evenfall.read_world(db) as world:
        seen = [event.id for event in world.events(character="dee").items]
        assert len(rows("events")) == len(world.events().items) > len(seen) > 0
    assert [row["id"] for row in rows("events", who=["dee"])] == seen


def test_memories_are_as_they_stand_with_the_forgotten_ones(rows):
    first, second, *_ = found = rows("memories")
    assert (first["forgotten"], first["forget_reason"]) == (True, "shame")
    assert second["salience"] == pytest.approx(0.25)
    assert [row["content"] for row in found] == [*FORMULAS, *PROSE, ESCAPE]


def test_a_relationship_has_a_row_for_each_tick_on_which_it_changed(rows):
    found = [row for row in rows("relationships", who=["ben"]) if row["entity_id"] == "ada"]
    assert [(row["tick"], row["trust"], row["interaction_count"]) for row in found] == [
        (0, 0.9, 0),
        (1, 0.9, 1),
        (4, 0.2, 1),
    ]


def test_a_spreadsheet_gets_text_and_never_a_formula(db, tmp_path):
    export(db, out=tmp_path / "tables")
    path = tmp_path / "tables" / "memories.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        found = list(csv.DictReader(file))
    guarded = [f"'{text}" for text in FORMULAS]
    assert [row["content"] for row in found] == [*guarded, *PROSE, "\\x1b[31mred"]
    assert json.loads(found[0]["tags"]) == ["inn"]
    assert {path.stem for path in path.parent.iterdir()} == set(TABLES)


def test_without_out_a_table_goes_to_standard_output_in_utf_8(db):
    done = cli("export", db, "memories", "--who", "ada", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith('"tick","id"')
    assert PROSE[1] in done.stdout


def test_an_export_never_overwrites_the_world(db):
    before = db.read_bytes()
    with pytest.raises(evenfall.ConflictError):
        export(db, "events", out=db)
    for out in (None, db, db.with_name("all.csv")):
        with pytest.raises(evenfall.InvalidError, match="name one table"):
            export(db, out=out)
    assert db.read_bytes() == before


def test_the_manual_names_every_column_of_holdings():
    manual = doc("reports.md")
    assert [
        name for name in [*TABLES, *TABLES["holdings"].columns] if f"`{name}`" not in manual
    ] == []
