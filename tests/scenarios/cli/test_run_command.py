"""`evenfall run`."""

import io
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from desk import story
from rich.cells import cell_len
from support import EVENFALL, cli, program

import evenfall
from evenfall.scenarios.cli import run as command

MILL = """
timescale: night
ticks: 3
characters: {una: {name: Una, space: loft}, vic: {name: Vic, space: loft}}
spaces: [loft, yard]
things: [sack]
predicates: {in: {cardinality: one, label: is in, alternatives: [yard]}}
facts: [{claim: sack in loft, known_by: [una]}]
"""
BY_CHANCE = MILL + "behaviours: [gossip, wander]\n"
BAD_BEAT = MILL + "script:\n  - {at: 2, tell: {speaker: vic, to: una, claim: sack in loft}}\n"


def fits(text, width=80):
    return max(map(cell_len, text.splitlines())) <= width


def status_of(db):
    with evenfall.read_world(db) as world:
        return world.status()


def test_each_belief_is_a_row_and_each_night_a_column(shell):
    shown = shell("run", "hollow-pines")
    assert (shown.status, shown.err) == (0, "")
    assert shown.row("Beliefs") == ["night", *"0123456"]
    assert " ".join(shown.row("cellar-door code 4471")) == "▇ 1.00 ▆ 0.72 ▄ 0.52 ▃ 0.37 ×"
    assert "".join(shown.row("something moved-in cellar")[::2]) == "▇▇░░░▇▇"
    assert "░ suppressed, × forgotten" in shown.out
    assert "Night 4 belief Nell forgets “cellar-door code 4471”" in shown.prose


@pytest.mark.parametrize("width", [50, 80, 160])
@pytest.mark.parametrize("name", ["hollow-pines", "manor", "river-crossing"])
def test_the_story_fits_the_terminal_and_a_pipe_gets_no_colour(shell, monkeypatch, name, width):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = shell("run", name)
    assert fits(shown.out, width)
    assert "\x1b" not in shown.out
    assert " \n" not in shown.out


def test_what_happened_is_told_night_by_night(shell):
    script = """
triggers:
  - {id: out, condition: {type: in_space, entity: vic, space: yard}, target_phase: search}
  - {id: aside, condition: {type: phase, phase: search}}
script:
  - {at: 1, commit: {event: {title: The wheel stops.}}}
  - {at: 1, tell: {speaker: una, to: vic, claim: sack in yard, lie: true}}
  - {at: 2, move: {character: vic, to: yard}}
  - {at: 2, memory_commit: {character: vic, type: episodic, content: An empty yard.}}
  - {at: 3, tell: {speaker: vic, to: una, claim: sack in yard}}
  - {at: 3, feel: {character: vic, v: -0.5}}
"""
    shown = shell("run", story(MILL + script))
    assert (
        "Night 1 scene The wheel stops. "
        "lie Una lies to Vic: “sack is in yard” (believed at 0.50). "
        "Night 2 move Vic goes to yard. memory Vic will remember “An empty yard.” "
        "phase From start to search, on the trigger out. "
        "Night 3 tell Vic tells Una: “sack is in yard” (dismissed). "
        "mood Vic feels worse (valence 0.00 to -0.50). trigger aside fired."
    ) in shown.prose
    assert shown.row("valence")[-1] == "-.50"
    assert shown.row("An empty yard.") == ["▄", "0.50"] * 2


def test_a_memory_with_an_id_of_its_own_is_charted_by_it(shell):
    memory = "{character: vic, type: episodic, content: Rain., id: memory.first}"
    shown = shell("run", story(f"{MILL}script: [{{at: 3, memory_commit: {memory}}}]"))
    assert shown.row("memory.first") == ["▄", "0.50"]


def test_one_who_moves_twice_is_left_in_the_right_place(shell):
    script = """script:
  - {at: 0, move: {character: una, to: yard}}
  - {at: 1, move: {character: una, to: loft}}
  - {at: 1, move: {character: vic, to: yard}}
  - {at: 1, move: {character: vic, to: loft}}
"""
    told = "Una goes to loft; Vic goes to yard; then Vic goes to loft."
    assert told in shell("run", story(MILL + script)).prose


def test_gossip_that_goes_wrong_is_marked(shell):
    gossip = "behaviours: [gossip: {chance: 1, mutate: 1, who: [una]}]"
    assert "Una gets it wrong, and tells Vic" in shell("run", story(MILL + gossip)).prose


def test_a_skipped_beat_is_given_with_its_line(shell):
    assert "story.yaml:10: the beat `tell` was skipped" in shell("run", story(BAD_BEAT)).prose
    shown = shell("run", "story.yaml", "--json")
    assert "story.yaml:10" in shown.err
    assert [(it["tick"], it["beat"]) for it in shown.json["skipped"]] == [(2, 0)]


def test_a_failed_expectation_says_what_was_wanted_and_why_not(shell):
    expect = "expect: [{name: Vic knows, holds: {holder: vic, claim: sack in loft}}]"
    shown = shell("run", story(MILL + expect))
    assert shown.status == 1
    assert 'FAILED Vic knows line story.yaml:9 tick 3 wanted {"holds": true} got' in shown.prose
    assert "It is held by Una." in shown.prose
    assert shell("run", "story.yaml", "--json").status == 1


def test_a_rate_is_shown_and_not_judged(shell):
    expect = "expect: [{name: Often, holds: {holder: vic, claim: sack in loft}, rate: {min: 0.9}}]"
    shown = shell("run", story(MILL + expect))
    assert shown.status == 0
    assert "Often (not this time)" in shown.prose
    [outcome] = shell("run", "story.yaml", "--json").json["expectations"]
    assert (outcome["name"], outcome["passed"], outcome["held"]) == ("Often", None, False)


def test_flags_replace_the_scenarios_values_and_json_stays_clean_of_prints(shell):
    path = story(MILL, "@hooks.turn\ndef act(me): print('chatter')")
    flags = ["--ticks", 5, "--seed", -4, "--set", "name=Mill, at dusk", "--set", "phase=dusk"]
    shown = shell("run", path, *flags, "--json")
    wanted = {"tick": 5, "seed": -4, "name": "Mill, at dusk", "phase": "dusk"}
    assert wanted.items() <= shown.json["status"].items()
    assert "chatter" in shown.err


def test_a_run_of_no_ticks_shows_the_set_up(shell):
    assert shell("run", story(MILL), "--ticks", 0).row("sack in loft") == ["▇", "1.00"]


def test_a_large_cast_is_summed_up(shell):
    crowd = "characters.folk={count: 60, space: loft}"
    gossip = "behaviours=[gossip: {chance: 1}]"
    shown = shell("run", story(MILL), "--set", crowd, "--set", gossip, "--ticks", 20)
    assert shown.row("sack in loft")[1::2][::7] == ["1", "62"]
    assert "Night 19 to 20 in all 124 tellings." in shown.prose
    assert len(shown.out.splitlines()) < 60
    assert fits(shown.out)


def test_a_long_run_has_sampled_columns_and_keeps_its_turning_points(shell):
    script = """
behaviours: [gossip: {chance: 1}]
script:
  - {at: 222, set_phase: {phase: late}}
  - {at: 223, tell: {speaker: vic, to: una, claim: sack in yard}}
"""
    shown = shell("run", story(MILL + script), "--ticks", 230)
    columns = shown.row("Beliefs")[1:]
    assert (columns[0], columns[-1], 5 < len(columns) < 15) == ("0", "230", True)
    assert "(night 222) From start to late." in shown.prose
    assert "(night 223) story.yaml:13" in shown.prose
    assert len(shown.out.splitlines()) < 70
    assert fits(shown.out)


def test_too_many_beliefs_are_cut_short_and_counted(shell):
    held = "".join(f"  - {{holder: a, claim: a has {n}}}\n" for n in range(150))
    shown = shell("run", story(f"characters: [a]\nvocabulary: open\nholdings:\n{held}"))
    assert "… and 30 more." in shown.out


def test_users_text_stays_text_even_in_colour(shell, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    odd = r"[/b] :smile: \e[2J\x9b\a\r\u202e"
    text = f"""
name: "{odd}"
timescale: "t{odd}"
vocabulary: open
characters: {{a: {{name: "{odd}"}}, b: {{name: {"長" * 60}}}}}
holdings: [{{holder: a, claim: "b said {odd}"}}]
script:
  - {{at: 1, capture: {{character: a, type: dialogue, content: "{odd}"}}}}
  - {{at: 1, emit: {{type: "{odd}", source_entity: b, payload: {{"{odd}": "{odd}"}}}}}}
expect: [{{name: "{odd}", holds: {{holder: b, claim: "b said {odd}"}}}}]
"""
    outs = [shell("run", story(text), "--db", "odd.db").out]
    for question in (["snapshot"], ["holdings", "holder=a"], ["prompt", "character=a"]):
        outs.append(shell("ask", "odd.db", *question).out)
    for out in outs:
        assert "[/b]" in out
        assert ":smile:" in out
        assert not [it for it in ("\x1b[2J", "\x9b", "\a", "\r", "\u202e") if it in out]


def test_a_saved_world_is_neither_replaced_nor_continued_unasked(shell):
    shell("run", story(BY_CHANCE), "--db", "mill.db")
    before = Path("mill.db").read_bytes()
    refused = shell("run", "story.yaml", "--db", "mill.db")
    assert (refused.status, refused.out) == (2, "")
    assert "--resume" in refused.err
    assert "--overwrite" in refused.err
    for mistake in (
        ["--resume"],
        ["--set", "ticks=soon"],
        ["--ticks", "-1"],
        ["--report", "nowhere/mill.html"],
        ["--report", "mill.db"],
        ["--report", "story.yaml"],
    ):
        assert shell("run", "story.yaml", "--db", "mill.db", "--overwrite", *mistake).status == 2
        assert Path("mill.db").read_bytes() == before, mistake
    assert shell("run", "story.yaml", "--db", "mill.db", "--overwrite", "--ticks", 1).status == 0
    assert status_of("mill.db").tick == 1


def test_overwrite_replaces_only_a_world(shell):
    assert shell("run", story(MILL), "--db", "story.yaml", "--overwrite").status == 2
    assert Path("story.yaml").read_text("utf-8") == MILL


def test_a_resumed_run_keeps_its_seed_and_ends_as_a_straight_one_does(shell):
    straight = shell("run", story(BY_CHANCE), "--seed", 5, "--json").json["status"]
    first = shell("run", "story.yaml", "--seed", 5, "--ticks", 1, "--db", "mill.db", "--resume")
    assert "from the beginning" in first.err
    resumed = shell("run", "story.yaml", "--seed", 6, "--db", "mill.db", "--resume", "--json")
    assert resumed.json["status"]["digest"] == straight["digest"]
    assert "seed 5" in resumed.err
    assert "already" in shell("run", "story.yaml", "--db", "mill.db", "--resume", "--ticks", 1).err
    assert shell("run", "story.yaml", "--resume").status == 2


def test_a_report_is_written_without_a_saved_world(shell):
    assert shell("run", "hollow-pines", "--report", "pines.html").status == 0
    assert "Hollow Pines" in Path("pines.html").read_text("utf-8")
    assert [path.name for path in Path().iterdir()] == ["pines.html"]


def test_after_a_hook_fails_the_command_given_goes_on(shell):
    path = story(MILL, "@hooks.turn\ndef act(me): 1 / (me.tick - 2)")
    failed = shell("run", path, "--db", "old mill.db", "--ticks", 4, "--set", "phase=late night")
    assert (failed.status, failed.out) == (2, "")
    assert "ZeroDivisionError" in failed.err
    assert "whole, up to night 1" in failed.err
    story(MILL)
    assert shell(*shlex.split(failed.err.splitlines()[-1])[1:]).status == 0
    assert status_of("old mill.db").tick == 4


def test_ctrl_c_leaves_a_whole_file_and_says_how_to_go_on(shell):
    hook = f"""
import signal, trio
signal.signal(signal.SIGINT, signal.default_int_handler)
@hooks.turn
async def act(me):
    if me.tick == 3 and me.id == "una":
        signal.raise_signal({int(signal.SIGINT)})
        await trio.sleep_forever()
"""
    stopped = cli("run", story(BY_CHANCE, hook), "--db", "mill.db")
    assert (stopped.returncode, stopped.stdout) == (130, "")
    assert "Traceback" not in stopped.stderr
    assert (
        stopped.stderr.splitlines()[-1].strip() == "evenfall run story.yaml --db mill.db --resume"
    )
    assert [path.name for path in Path().glob("mill*")] == ["mill.db"]
    assert status_of("mill.db").tick == 2


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_is_shown_progress(shell, monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(command, "_PATIENCE_S", 0)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", screen)
        shown = shell("run", story(MILL), "--json")
    assert ("of 3" in screen.getvalue()) == is_terminal
    assert shown.json["status"]["tick"] == 3


def test_with_no_standard_error_the_results_still_come_alone(tmp_path):
    (tmp_path / "mill.yaml").write_text(BAD_BEAT)
    command = shlex.join([*EVENFALL, "run", "mill.yaml", "--json"]) + " 2>&-"
    printed = subprocess.check_output([program("sh", "dash"), "-c", command], cwd=tmp_path)
    assert len(json.loads(printed)["skipped"]) == 1
