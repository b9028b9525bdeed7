"""`evenfall test`."""

import shlex
import shutil
from xml.etree import ElementTree

import pytest
from support import cli
from tales import HOOKED, RUMOUR, by_seed, write

import evenfall
from evenfall.scenarios.batch.replay import replay_command
from evenfall.scenarios.batch.sweeps import as_data, as_typed, read_sweeps
from evenfall.scenarios.loading.discover import scenarios_in
from evenfall.scenarios.loading.joining import LIBRARY, bundled_names
from evenfall.scenarios.loading.settings import read_pairs


def test_every_bundled_story_passes():
    done = cli("test", *bundled_names())
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_broken_manor_leads_to_its_cause(shell, tmp_path):
    """The key of the glasshouse goes to the cook, so the maid never remembers what she saw."""
    shutil.copy(LIBRARY / "manor.py", tmp_path)
    text = (LIBRARY / "manor.yaml").read_text(encoding="utf-8")
    write(tmp_path, "broken.yaml", text.replace("tilly, access: [", "budge, access: ["))
    done = shell("test", "broken.yaml", "--seeds", 6)
    said = done.prose
    assert done.status == 1
    assert "FAIL The glasshouse usually gives it back to her broken.yaml:" in said
    assert "among-the-foxgloves never fired" in said
    assert "began with them means: foxglove cut-by pell (pell and tilly)" in said
    assert "evenfall run broken.yaml --seed " in said


def test_json_has_an_entry_for_each_setting(shell, tmp_path):
    story, key = write(tmp_path, "rumour.yaml", RUMOUR), "behaviours.gossip.chance"
    done = shell("test", story, "--seeds", 2, "--seed", 5, "--sweep", f"{key}=0,1", "--json")

    def entry(chance):
        runs = [evenfall.run(story, seed=seed, settings={key: chance}) for seed in (5, 6)]
        failing, unsplit = [] if chance else [5, 6], {"excluded": 0, "contrasts": []}
        return {
            "name": "Rumour",
            "settings": {key: chance},
            "runs": 2,
            "digests": [run.status().digest for run in runs],
            "errors": [],
            "failed_turns": None,
            "unfired": [],
            "expectations": [
                {"name": "Ada knows", "passed": True, "rate": 1, "failing_seeds": []} | unsplit,
                {
                    "name": "Bo hears",
                    "passed": not failing,
                    "rate": chance,
                    "failing_seeds": failing,
                }
                | unsplit,
            ],
        }

    assert done.json == {"passed": False, "scenarios": [entry(0), entry(1)]}
    assert done.status == 1


def test_the_command_in_a_failure_replays_it(shell, tmp_path):
    write(tmp_path, "my tales/Bo's.yaml", RUMOUR)
    options = (
        "--set",
        'name=The "$5" well',
        "--sweep",
        "behaviours=[{gossip: {chance: 0, slip: 0}}]",
    )
    done = shell("test", "my tales", "--seeds", 1, "--seed=-3", *options)
    (line,) = (line for line in done.out.splitlines() if "replay:" in line)
    again = shell(*shlex.split(line)[2:], "--json")
    status = again.json["status"]
    assert (again.status, status["seed"], status["name"]) == (1, -3, 'The "$5" well')
    assert "Bo's.yaml:17" in done.out and "why:" in done.out


@pytest.mark.parametrize(
    "value",
    [4, -0.5, 1e-7, True, None, "fog", "4", "true", "null", "", "a, b", "it's $HOME `x` \"y\"",
     "雨", "a\\b\\", "two\nlines", "[x]", [1, "1", None, "a b"], {"a b": {"c": []}, "1": 0.5}],
)  # fmt: skip
def test_any_setting_survives_being_typed(value, posix_quotes):
    word = shlex.split(replay_command("story.yaml", 1, {"params.x": value}))[-1]
    read = read_pairs([word])["params.x"]
    assert as_data(read) == value
    assert as_data(read_pairs([f"x={as_typed(read)}"])["x"]) == value


def test_a_sweep_splits_only_at_its_own_commas():
    (values,) = read_sweeps(["x=1, it's,[a, b],'c, d',{e: \"],\"},Bo's"]).values()
    assert as_data(values) == [1, "it's", ["a", "b"], "c, d", {"e": "],"}, "Bo's"]


@pytest.mark.parametrize("sweeps", [["x"], ["x="], ["=1"], ["x=1,,2"], ["x=1", "x=2"], ["x=[1,2"]])
def test_a_bad_sweep_is_refused(sweeps):
    with pytest.raises(evenfall.InvalidError):
        read_sweeps(sweeps)


def test_a_folder_gives_its_scenarios_even_if_broken_and_nothing_else(tmp_path):
    scenarios = {
        "a.yaml": RUMOUR,
        "b.json": '{"characters": ["ada"]}',
        "c.yml": "characters: [ada\n",
        "d.yaml": "charcters: [ada]\nexpect: []",
        "deep/e.story.yaml": "",
    }
    others = {
        "mkdocs.yml": "x: !!python/name:y",
        "names.yaml": "- ada",
        "package.json": "{}",
        ".hidden/f.yaml": RUMOUR,
        "env/pyvenv.cfg": "",
        "env/lib/g.yaml": RUMOUR,
    }
    for name, text in (scenarios | others).items():
        write(tmp_path, name, text)
    passed_over = []
    assert scenarios_in(tmp_path, passed_over.append) == [tmp_path / name for name in scenarios]
    assert [path.name for path in passed_over] == ["mkdocs.yml", "names.yaml"]
    with pytest.raises(evenfall.NotFoundError, match="no scenario"):
        scenarios_in(tmp_path / "env", print)


def test_errors_hide_no_other_result_in_the_terminal_junit_or_report(tmp_path):
    write(tmp_path, "a.yaml", "characters: [ada]\nticks: many\n")
    by_seed(tmp_path, _1="raise ValueError('<\\x1b[2J>')")
    write(tmp_path, "rumour.yaml", RUMOUR.replace("0.25", "0"))
    files = "--junit", "out.xml", "--report", "out.html"
    done = cli("test", ".", "rumour.yaml", "--seeds", 2, *files, cwd=tmp_path)
    assert done.returncode == 2 and "a.yaml:2" in done.stderr and "\x1b" not in done.stdout
    assert "2 expectations passed, 1 failed, 1 run erred and 1 scenario did not load" in done.stdout
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    totals = [[it.get(key) for key in ("name", "tests", "failures", "errors")] for it in root]
    assert totals == [["a.yaml", *"101"], ["Hooked", *"201"], ["Rumour", *"210"]]
    assert "evenfall run rumour.yaml --seed 0" in root.find(".//failure").text
    faults = [(it.tag, it.get("type")) for it in root.iterfind(".//testcase/*")]
    assert faults == [("error", "load"), ("error", "run"), ("failure", "expectation")]
    for group in (root, *root[1:]):
        shares = sum(float(it.get("time")) for it in group.iter("testcase"))
        assert 0 < shares == pytest.approx(float(group.get("time")), abs=0.01)
    assert "Bo hears" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_results_never_replace_a_scenario(shell, tmp_path):
    story = write(tmp_path, "story.yaml", HOOKED)
    done = shell("test", "--junit", story, "cafe")
    assert (done.status, done.out, story.read_text()) == (2, "", HOOKED)
