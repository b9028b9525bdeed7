"""A scenario in several files, and a cast in a spreadsheet."""

from pathlib import Path

import pytest

import evenfall
from evenfall.scenarios.loading.discover import scenarios_in

PLOT = "things: [key]\npredicates: {has: {}}\nfacts:\n  - {claim: ada has key, known_by: [ada]}\n"
CLEAN = "id,name,honesty\nada,Ada Finch,0.3\nbram,Bram,\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(main, files):
        for name, text in {"story.yaml": main, **files}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return evenfall.load_scenario("story.yaml")

    return load


def digest(scenario):
    with evenfall.run(scenario, ticks=0) as result:
        return result.status().digest


def test_joined_files_are_the_same_story_as_one(load):
    files = {
        "parts/plot.yaml": f"include: [more.yaml]\n{PLOT}",
        "parts/more.yaml": "characters: {bram: Bram}\nfacts: [bram has key]\nticks: 3",
        "empty.yaml": "",
    }
    joined = load(
        "include: [parts\\plot.yaml, parts/more.yaml, empty.yaml]\ncharacters: [ada]\nticks: 3",
        files,
    )
    whole = load(f"characters: {{ada: , bram: Bram}}\n{PLOT}  - bram has key", {})
    assert digest(joined) == digest(whole)


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ("things: [key]\nfacts: [ada hsa key]", "^plot.yaml:2: .*hsa"),
        ("things:\n  key:\n    nmae: Key", "^plot.yaml:3: .*Did you mean 'name'"),
        ("\nticks: [", "^plot.yaml:[23]"),
        ("\nticks: 4", "^plot.yaml:2: 'ticks' is given twice: here and at story.yaml:3"),
        ("characters:\n  ada: {}", "^plot.yaml:2: .*ada.* twice"),
        (
            "\ninclude: [story.yaml]",
            "^plot.yaml:2: .*cycle: story.yaml includes plot.yaml includes story.yaml",
        ),
        ("include:\n  - gone.yaml", "^plot.yaml:2: cannot read gone.yaml"),
        ("include: [[a]]", "^plot.yaml:1: include takes a list of files"),
    ],
)
@pytest.mark.parametrize("cast", ["[ada]", "{ada: Ada}"])
def test_an_error_names_the_included_file_and_its_line(load, cast, plot, message):
    with pytest.raises(evenfall.EvenfallError, match=message):
        load(f"include: [plot.yaml]\ncharacters: {cast}\nticks: 3", {"plot.yaml": plot})


def test_an_included_files_hooks_are_beside_it(load):
    code = "import evenfall\nhooks = evenfall.Hooks()\nhooks.turn(lambda me: me.emit('wave'))"
    story = load(
        "include: parts/a.yaml\ncharacters: [ada]",
        {"parts/a.yaml": "hooks: a.py", "parts/a.py": code},
    )
    with evenfall.run(story, ticks=2) as result:
        assert len(result.events(type="wave")) == 2


def test_a_part_is_not_taken_for_a_scenario_in_its_folder(load):
    load("include: [cast.yaml, plot.yaml]", {"cast.yaml": "characters: [ada]", "plot.yaml": PLOT})
    assert scenarios_in(Path(), pytest.fail) == [Path("story.yaml")]


@pytest.mark.parametrize(
    "sheet",
    [
        b"\xef\xbb\xbfID;Name;HONESTY\r\n;;\r\nada;Ada Finch;0,3\r\n\r\nbram; Bram ;\r\n",
        "sep=;\nid;name;Traits.Honesty;\nada;Ada Finch;30%;\nbram;Bram\n",
        "\n\nId\tName\tHonesty\nada\tAda Finch\t.3\n\tBram\t\n".encode("utf-16"),
        'name, id, honesty\r"Ada Finch", ada, "0,3"\rBram,bram,\r',
    ],
    ids=["excel", "said", "tabs", "quotes"],
)
def test_a_sheet_as_people_save_one_is_the_same_as_a_clean_one(load, sheet):
    whole = load("characters: {ada: {name: Ada Finch, traits: {honesty: 0.3}}, bram: Bram}", {})
    for text in (CLEAN, sheet):
        assert digest(load("characters: cast.csv", {"cast.csv": text})) == digest(whole)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (f"{CLEAN}cleo,Cleo,high", "^cast.csv:4: the trait 'honesty' is a number"),
        ("id,age\nada,42", "^cast.csv:2: .*`profile.age`"),
        (f"{CLEAN}\nada,Other,", "^cast.csv:5: 'ada' is declared twice: here and at cast.csv:2"),
        (f"{CLEAN}cleo,Cleo,0,3", "^cast.csv:4: '3' is in a column that has no heading"),
        ("ada,bram", "^cast.csv:1: the first row must name the columns"),
        ("id,space\nada,moon", "^cast.csv:2: .*no space 'moon'"),
        ('id,name\nada,"Ada', "^cast.csv:2: .*stray quote"),
        ("id\nzoé".encode("cp1252"), "^cast.csv:2: .*UTF-8"),
    ],
)
def test_a_fault_in_a_sheet_names_its_row(load, sheet, message):
    with pytest.raises(evenfall.EvenfallError, match=message):
        load("characters: cast.csv", {"cast.csv": sheet})
