"""A writer's mistakes: each is named once, with its line and its repair."""

import sys

import pytest
import yaml
from trials import MILL

import evenfall
from evenfall.scenarios.loading.settings import read_pairs

STORY = MILL.read_text(encoding="utf-8")
LINE = "I hid the key before dawn."
RUMOR = '"The river rose, once."'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    with open(name, "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write(text)
    return name


def refusal(scenario, **options):
    with pytest.raises(evenfall.EvenfallError) as caught:
        evenfall.load_scenario(scenario, **options)
    return caught.value


def faults_after(*edits):
    """The lines of the error, once each (old, new) has been made."""
    text = STORY
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return str(refusal(save("mill.yaml", text))).splitlines()


def place_of(words):
    line = STORY[: STORY.index(words)].count("\n") + 1
    return f"mill.yaml:{line}: "


MISTAKES = [
    ("ticks: 8", "tiks: 8", "Did you mean 'ticks'?"),
    ("things:", "thing:", "Did you mean 'things'?"),
    ("things:", "props:", "not a known key"),
    ("facts:", "fact:", "Did you mean 'facts'?"),
    ("vocabulary: strict", "vocabulary: strct", "Did you mean 'strict'?"),
    ("trust: 0.9", "trust: 9", "trust is 9, and must be between 0 and 1."),
    ("trust: 0.9", "trust: 0,9", "Write decimals with a point"),
    ("default_trust: 0.8", "default_trust: 0,8", "Write decimals with a point"),
    ("start: 2031-05-01T06:00:00Z", "start: May Day", "a time such as"),
    ("half_life: 6", "half_life: 0", "more than 0"),
    ("to: bram", "to: brm", "there is no character 'brm'. Did you mean 'bram'?"),
    ("    tell:", "    tel:", "Did you mean 'tell'?"),
    ("at: 2", "at: -2", "0 or more"),
    ("to: yard", "to: nowhere", "there is no space 'nowhere'"),
    ("space: yard, count", "space: loft, count", "its capacity is 1"),
    ("holder: bram, claim: hiding", "holder: nobody, claim: hiding", "no character 'nobody'"),
    ("{type: holds, holder: bram, claim: hiding}", "{type: hook, name: x}", "@hooks.condition"),
    ("type: holds,", "type: hold,", "Did you mean 'holds'?"),
    ("{phase: search}", "{phas: search}", "Did you mean 'phase'?"),
    ("- gossip:", "- gosip:", "Did you mean 'gossip'?"),
    ("known_by: [zoé]", "known_by: zoé", "[brackets]"),
    # A faulty declaration is one fault, however often its name is used.
    ("id: hiding", "idd: hiding", "Did you mean 'id'?"),
    ("key in loft", "key in lft", "Did you mean 'loft'?"),
    ("known_by: [zoé]", "known_by: [zoe]", "Did you mean 'zoé'?"),
    ("count: 2", "cuont: 2", "Did you mean 'count'?"),
    ("count: 2", "count: two", "a whole number"),
    ("type: group", "type: grop", "Did you mean 'group'?"),
    ("object: none", "object: non", "Did you mean 'none'?"),
    ("[mill, yard]}", "[mill, yrd]}", "Did you mean 'yard'?"),
    ("[key, sack, wheel]", "key, sack, wheel", "a list"),
    ("wheel]", "wheel, bram]", "declared twice"),
    ("wheel]", "wheel, not]", "cannot be an id"),
    ("wheel]", "wheel, mill race]", "Try 'mill-race'."),
    # Dialogue that YAML trips on.
    (LINE, "Mara: hi", "in quotes"),
    (LINE, "She said:", "in quotes"),
    (LINE, "*sigh*", "in quotes"),
    (LINE, "*sigh", "in quotes"),
    (LINE, "!!! Run", "in quotes"),
    (LINE, "@dawn", "in quotes"),
    (LINE, '"Run," she said', "in quotes"),
    (LINE, "[whispering] Run", "in quotes"),
    (LINE, "[sighs]", "in quotes"),
    (LINE, "{player}", "in quotes"),
    (LINE, "- Well?", "in quotes"),
    (LINE, "> Run", "in quotes"),
    (LINE, "'Tis gone", "double quotes"),
    (LINE, '"C:\\mill"', "single quotes"),
    (LINE, "Try door #2 first", "in quotes"),
    (LINE, "ding\x07", "U+0007"),
    (RUMOR, "The river rose, once.", "in quotes"),
    (RUMOR, "It had, above all, salience", "in quotes"),
    (RUMOR, "Mara: hi", "needs quotes"),
    ("job: miller", "job: miller, mostly", "'mostly' is cut off"),
    ("job: miller", "job:miller", "a space after the colon"),
    ("      type: episodic", "\ttype: episodic", "tab"),
    ("      type: episodic", "     type: episodic", "indentation"),
    ("type: episodic", "type:episodic", "a space after it"),
    ("type: episodic", "type:\xa0episodic", "no-break"),
    ("name: The Old Mill", "name:\xa0The Old Mill", "no-break"),
    ("    name: Bram", "\xa0\xa0\xa0\xa0name: Bram", "no-break"),
    ("type: episodic", "type：episodic", "wide"),
    ("# A story", "```yaml\n# A story", "Markdown"),
]


@pytest.mark.parametrize(("old", "new", "repair"), MISTAKES)
def test_one_mistake_is_named_on_its_line_and_nowhere_else(old, new, repair):
    faults = faults_after((old, new))
    assert all(fault.startswith(place_of(old)) and repair in fault for fault in faults), faults


def test_mistakes_of_every_kind_come_at_once_in_the_order_of_the_file():
    edits = [
        ("ticks: 8", "tiks: 8"),
        ("timescale: day", "name: Twice"),
        ("to: yard", "to: yrd"),
        ("job: miller", "job: miller, mostly"),
        ("type: user", "type: usr"),
        ("label: is in", "lable: is in"),
        ("trust: 0.9", "trust: 9"),
        ("to: bram", "to: brm"),
    ]
    places = [place_of(old) for old, _ in sorted(edits, key=lambda edit: STORY.index(edit[0]))]
    assert [fault.partition(" ")[0] + " " for fault in faults_after(*edits)] == places


def test_a_beat_is_named_by_its_tick():
    (fault,) = faults_after(("to: bram", "to: brm"))
    assert fault.startswith(f"{place_of('to: bram')}script, tick 2, tell")


def test_a_key_given_twice_names_both_lines():
    (fault,) = faults_after(("seeds: 2", "seed: 2"))
    assert fault == "mill.yaml:6: 'seed' is given twice: here and on line 5."


def test_an_unclosed_bracket_says_where_it_opens():
    (fault,) = faults_after(("{name: The Yard}", "{name: The Yard"))
    assert f"opens on line {place_of('The Yard').split(':')[1]}." in fault


def test_a_fact_that_stands_for_itself_is_still_a_fault():
    story = {"characters": ["ann"], "facts": [{"id": "loop", "claim": "loop"}]}
    assert "no fact 'loop'" in str(refusal(story))


def test_faults_in_a_mapping_keep_their_indices():
    script = [{"at": 1}, {"at": 1, "retire": {"character": "anne"}}]
    first, second = str(refusal({"characters": ["ann"], "script": script})).splitlines()
    assert first.startswith("script[0]")
    assert second.startswith("script[1]")


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", "- ann\n", "Once upon a time"])
def test_a_file_that_is_no_scenario_says_what_one_needs(text):
    assert "characters" in str(refusal(save("tale.yaml", text)))


def test_a_second_document_is_not_passed_over():
    assert "tale.yaml:2:" in str(refusal(save("tale.yaml", "characters: [a]\n---\nticks: 2\n")))


def test_a_wrong_path_suggests_the_right_one():
    save("harvest.json", "{}")
    assert "Did you mean 'harvest.json'?" in str(refusal("harvst.json"))
    assert "Did you mean 'hollow-pines'?" in str(refusal("hollow_pines"))
    assert "is a folder" in str(refusal("."))


@pytest.mark.parametrize("path", ["", "a\0b/c", "x" * 5000, "x" * 5000 + "/y", "\ud800/x"], ids=len)
def test_a_path_that_cannot_be_one_is_not_found(path):
    assert refusal(path).kind == "not_found"
    assert refusal({"characters": ["ann"], "hooks": f"{path}.py"}).kind in ("not_found", "invalid")


def test_a_saved_world_is_not_taken_for_a_scenario():
    evenfall.run({"characters": ["ann"]}, "world.db", ticks=0).close()
    assert "--db" in str(refusal("world.db"))


class TestSettings:
    def test_a_setting_is_the_same_as_an_edit(self):
        edits = {
            "forgetting.half_life": ("half_life: 6", 2),
            "behaviours.gossip.chance": ("chance: 0.9", 0.1),
            "characters.hand.count": ("count: 2", 3),
            "facts.hiding.salience": ("salience: 0.9", 0.2),
            "holdings.0.confidence": ("confidence: 0.6", 0.5),
            "DefaultTrust": ("default_trust: 0.8", 0.3),
        }
        text = STORY
        for old, value in edits.values():
            text = text.replace(old, f"{old.split()[0]} {value}")
        settings = {key: value for key, (_, value) in edits.items()}
        with (
            evenfall.run(MILL, settings=settings) as one,
            evenfall.run(save("m.yaml", text)) as two,
        ):
            assert one.status().digest == two.status().digest

    def test_a_setting_reaches_into_a_shorthand(self):
        story = {"characters": {"ann": "Ann"}, "spaces": ["hut"], "behaviours": ["gossip"]}
        settings = {"characters.ann.space": "hut", "spaces.hut.capacity": 1}
        loaded = evenfall.load_scenario(story, settings=settings | {"behaviours.Gossip.slip": 1})
        assert (loaded.characters["ann"].name, loaded.characters["ann"].space) == ("Ann", "hut")
        assert (loaded.spaces["hut"].capacity, loaded.behaviours[0].slip) == (1, 1)

    def test_a_setting_changes_neither_an_alias_nor_the_callers_data(self):
        story = yaml.safe_load("characters: {ann: &same {profile: {age: 1}}, bo: *same}")
        loaded = evenfall.load_scenario(story, settings={"characters.ann.profile.age": 2})
        assert [it.profile["age"] for it in loaded.characters.values()] == [2, 1]
        assert story["characters"]["ann"]["profile"]["age"] == 1

    def test_values_from_the_command_line_are_read_as_in_a_file(self):
        pairs = ['a=""', "b=0451", "c=4", "d='4'", "e=[x, 2]", "f=Mara: hi, #1", "g=a=b"]
        settings = read_pairs([f"params.{pair}" for pair in pairs])
        loaded = evenfall.load_scenario({"characters": ["ann"]}, settings=settings)
        assert list(loaded.params.values()) == ["", "0451", 4, "4", ["x", 2], "Mara: hi, #1", "a=b"]

    def test_a_loaded_scenario_takes_settings_too(self):
        loaded = evenfall.load_scenario(MILL, settings={"ticks": 3})
        again = evenfall.load_scenario(loaded, settings={"seed": 9})
        assert (again.ticks, again.seed, loaded.seed) == (3, 9, 3)

    @pytest.mark.parametrize(
        ("key", "value", "repair"),
        [
            ("forgetting.half_lif", 2, "Did you mean 'half_life'?"),
            ("forgeting.half_life", 2, "Did you mean 'forgetting'?"),
            ("characters.brm.space", "yard", "Did you mean 'bram'?"),
            ("characters.bram.space", "yrd", "Did you mean 'yard'?"),
            ("behaviours.gosip.chance", 1, "Did you mean 'gossip'?"),
            ("script.9.at", 1, "there is no '9'"),
            ("ticks.most", 1, "a single value"),
            ("default_trust", 2, "between 0 and 1"),
        ],
    )
    def test_a_faulty_setting_is_blamed_and_the_file_is_not(self, key, value, repair):
        (fault,) = str(refusal(MILL, settings={key: value})).splitlines()
        assert fault.startswith(f"setting {key}: ")
        assert repair in fault

    @pytest.mark.parametrize("settings", [["ticks=2"], {1: 2}, "ticks=2"])
    def test_settings_are_a_mapping_by_path(self, settings):
        assert "dotted path" in str(refusal(MILL, settings=settings))


class TestHooksFiles:
    TALE = "characters: [ann]\nticks: 1\nhooks: rules.py\n"
    RULES = """import evenfall
from words import WORD
from lore import names
hooks = evenfall.Hooks()
@hooks.turn
def speak(me):
    me.capture("dialogue", f"{WORD} {names.NAME}")
"""

    @pytest.mark.parametrize(
        ("code", "kind", "words"),
        [
            ("def act(:\n", "hook_failed", 'rules.py", line 1'),
            ("\n1 / 0\n", "hook_failed", 'rules.py", line 2'),
            ("import absent_module\n", "hook_failed", "absent_module"),
            ("raise SystemExit\n", "hook_failed", "SystemExit"),
            ("hook = 1\n", "invalid", "hooks = evenfall.Hooks()"),
        ],
    )
    def test_one_that_fails_names_both_files(self, code, kind, words):
        save("rules.py", code)
        error = refusal(save("tale.yaml", self.TALE))
        assert (error.kind, str(error)[:13]) == (kind, "tale.yaml:3: ")
        assert words in str(error)

    def test_a_missing_one_is_one_fault_though_triggers_need_it(self):
        save("rule.py", "")
        trigger = "triggers: [{id: t, condition: {type: hook, name: ready}}]"
        (fault,) = str(refusal(save("tale.yaml", self.TALE + trigger))).splitlines()
        assert "Did you mean 'rule.py'?" in fault

    def test_two_stories_each_import_their_own_neighbours(self, tmp_path):
        path = sys.path[:]
        for word in ("east", "west"):
            (tmp_path / word / "lore").mkdir(parents=True)
            save(f"{word}/words.py", f"WORD = {word!r}")
            save(f"{word}/lore/names.py", f"NAME = {word.upper()!r}")
            save(f"{word}/rules.py", "\ufeff" + self.RULES)
            with evenfall.run(save(f"{word}/tale.yaml", self.TALE)) as result:
                assert result.events().items[0].content == f"{word} {word.upper()}"
        assert sys.path == path
        assert not {"words", "lore", "lore.names"} & sys.modules.keys()

    def test_hooks_given_in_python_stand_in_for_the_file(self):
        tale = save("tale.yaml", self.TALE)
        assert evenfall.load_scenario(tale, hooks=evenfall.Hooks()).ticks == 1


@pytest.mark.parametrize(
    "story",
    [
        {"characters": ["ann"], "vocabulry": "open", "facts": ["key in well"]},
        {"characters": {"ann": {}, "crew": {"tpye": "group", "members": ["ann"]}}},
    ],
)
def test_a_misspelt_key_is_not_blamed_for_what_its_default_forbids(story):
    (fault,) = str(refusal(story)).splitlines()
    assert "is not a known key" in fault


WHEN = "expect: [{when: %s, status: {}, is: {tick: 1}}]"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("params: {a: &größe 1, b: *größe}", "'&größe' may have only A to Z"),
        ("params:\n  é: &ü\n    b: 1", "'&ü' may have only A to Z"),
        ("name: *v1.2", "'*v1.2' may have only A to Z"),
        ("name: *übel*", "Put the whole text in quotes."),
        ("name: !!binary aGk=", "no use for. Remove it."),
        ("params: !include more.yaml", "no use for. Remove it."),
        (WHEN % "'1'", "Leave out the quotes."),
        (WHEN % "soon", "a number or one of end,"),
        ("start: '1735689600000'", "Leave out the quotes."),
        ("ticks: 0x10", "plain decimal digits"),
        ("seconds_per_tick: 1:30", "plain decimal digits"),
        ("...\nticks: 3", "Remove any `...`"),
        ("%YAML 1.3\n---", "starts with %"),
    ],
)
def test_yaml_that_a_scenario_cannot_have_gets_advice_that_fits(text, advice):
    assert advice in str(refusal(save("tale.yaml", f"characters: [ann]\n{text}\n")))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("rules: [{id: r, when: [$x ill], then: $x ill}]", "Did you mean 'if'?"),
        ("rules: [{id: r, if: [$x ill], then: [$x ill]}]", "Give one value, with no brackets."),
        ("actions: [{id: a, then: [{emit: {type: cough}}]}]", "Did you mean 'do'?"),
        ("triggers: [{id: t, condition: {type: tick, min: 1}, do: []}]", "Did you mean 'then'?"),
        ("expect: [{holds: {holder: ann, claim: ann ill, when: 1}}]", "beside its read"),
        ("expect: [{at: 1, holds: {holder: ann, claim: ann ill}}]", "write `when`."),
    ],
)
def test_what_belongs_in_another_part_of_the_file_gets_the_repair_for_this_one(text, advice):
    story = f"characters: [ann]\npredicates: {{ill: {{object: none}}}}\n{text}\n"
    (fault,) = str(refusal(save("tale.yaml", story))).splitlines()
    assert advice in fault


@pytest.mark.parametrize(
    ("text", "name"), [("Door # 2", "Door"), ("Door #two", "Door"), ("'Door #2'", "Door #2")]
)
def test_a_hash_after_a_space_starts_a_comment_outside_quotes(text, name):
    assert evenfall.load_scenario(save("t.yaml", f"characters: [a]\nname: {text}")).name == name
