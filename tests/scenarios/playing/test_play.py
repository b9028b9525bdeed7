"""Playing a story as one of its characters."""

import os
import shlex
import subprocess

import pytest
from support import EVENFALL, cli

import evenfall

STORY = """
spaces: {hall: the hall, vault: the vault, attic: the attic}
connections: [{from: hall, to: attic}, {from: hall, to: vault, accessibility: hidden}]
characters:
  pike: {name: Constable Pike, space: hall}
  nan: {name: Old Nan, space: hall, traits: {honesty: 0}}
  jem: {name: Jem, space: vault}
things:
  key: {}
  note: {name: a note, space: attic, says: [key in vault]}
  emerald: {space: vault}
predicates: {in: {cardinality: one, label: is in}}
facts: [{claim: emerald in vault, known_by: [jem]}]
forgetting: {curve: exponential, half_life: 3}
goals: [{id: mislead, who: [nan], want: pike thinks key in attic}]
actions:
  - {id: whistle, who: [pike], text: $me whistles}
  - {id: tut, who: [nan], upon: {event: whistle}, text: Nan tuts}
  - {id: glare, who: [pike], upon: {event: tut}, text: Pike glares}
"""


@pytest.fixture
def play(tmp_path):
    (tmp_path / "story.yaml").write_text(STORY, encoding="utf-8")

    def play(*lines, flags=()):
        done = cli(
            "play",
            "story.yaml",
            "--as",
            "pike",
            *flags,
            cwd=tmp_path,
            input="\n".join(lines),
            env={"COLUMNS": "200"},
        )
        assert (done.returncode, done.stderr) == (0, "")
        return [it.partition("\n")[2] for it in done.stdout.split("\n> ")]

    return play


def test_the_player_sees_only_what_the_character_knows(play):
    shown = play(
        "go vault",
        "examine emerald",
        "ask jem about key",
        "tell nan emerlad in hall",
        "why emerald in vault",
        "wait 2",
        "ask old nan about key",
    )
    assert "With you: Old Nan. From here you can go to: the attic." in shown[0]
    assert not [it for it in ("vault", "emerald", "Jem", "a lie") if it in "".join(shown)]
    assert "Old Nan told you: “key is in the attic”" in shown[-1]


def test_the_character_makes_no_choices_of_its_own(play):
    shown = play("wait 3", "1")
    assert "1. Constable Pike whistles" in shown[0]
    assert "tuts" not in shown[1]
    assert ("Nan tuts" in shown[2], "glares" in shown[2]) == (True, False)


def test_undo_takes_back_one_command(play):
    shown = play("go attic", "examine", "know", "undo", "know", "undo", "undo")
    assert ["key is in the vault" in it for it in shown[2:6]] == [True, True, False, False]
    assert "You are in the hall" in shown[6]
    assert "nothing to undo" in shown[7]


def test_the_authors_switch_shows_lies_and_why(play):
    shown = play(
        "ask nan about key in $where",
        "why key in attic",
        "why jem: emerald in vault",
        flags=["--author"],
    )
    assert "“key in attic” was a lie" in shown[1]
    assert "was a lie" in shown[2]
    assert "Jem knows" in shown[3]


def test_a_saved_playthrough_plays_the_same_story_again(play, tmp_path):
    moves = [
        "ask nan about key",
        "wait",
        "go attic",
        "undo",
        "1",
        "tell nan key in hall",
        "wait 2",
        "go attic",
        "examine a note",
    ]
    shown = play(*moves, "know", "save story.yaml", "quit", "wait", flags=["--script", "mine.yaml"])
    assert "story.yaml exists" in shown[-2]
    command = shlex.split(shown[-1].splitlines()[-1])
    assert cli(*command[1:], "--db", "again.db", cwd=tmp_path).returncode == 0
    with evenfall.read_world(tmp_path / "again.db") as again:
        kinds = [(it.tick, it.type) for it in again.events()]
        (held,) = again.holdings("pike")
    assert kinds == [
        (0, "question"),
        (0, "tell"),
        (1, "whistle"),
        (1, "tut"),
        (1, "tell"),
        (3, "move"),
    ]
    assert f"key is in the vault ({held.confidence:.0%} sure" in shown[-3]


def test_tab_completes_at_a_terminal(tmp_path):
    pty = pytest.importorskip("pty")
    (tmp_path / "story.yaml").write_text(STORY, encoding="utf-8")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*EVENFALL, "play", "story.yaml", "--as", "pike"],
        cwd=tmp_path,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "TERM": "xterm"},
    ) as child:
        os.close(theirs)
        for awaited, keys in (
            (b"\x1b[?2004h", b"go att\t"),
            (b"ic", b"\r"),
            (b"You are in the attic", b"quit\r"),
        ):
            seen = b""
            while awaited not in seen:
                seen += os.read(ours, 4096)
            os.write(ours, keys)
        assert child.wait() == 0
    os.close(ours)
