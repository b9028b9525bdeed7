"""The Godot 3 and C# clients under docs/examples, each in a game against a real service."""

import json
import os
import random
import shutil
import socket
import struct
import subprocess
import sysconfig
from pathlib import Path

import psutil
import pytest
from examples_of_calls import CALLED, CALLS
from support import LONG, PATIENCE_S, ROOT, program, until
from wiring import STORY, served

import evenfall

EXAMPLES, GAMES = ROOT / "docs" / "examples", Path(__file__).with_name("games")
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
STATUS, ADVANCE = ("status", {}), ("advance", {})
DB = "Zoë's $HOME `save`.db"


def run(folder, *command):
    """Godot keeps files in the home folder, so it is given one of its own."""
    env = os.environ | {"PATH": PATH, "HOME": str(folder), "LC_ALL": "C.UTF-8"}
    with (folder / "out").open("w") as out:  # A pipe would stay open for as long as an orphan.
        done = subprocess.run(
            command, cwd=folder, env=env, stdout=out, stderr=out, timeout=PATIENCE_S
        )
    text = (folder / "out").read_text(encoding="utf-8")
    assert "SCRIPT ERROR" not in text and "Unhandled Exception" not in text, text
    return done.returncode, text.split("\n")


def compiled(folder, source, *flags):
    mcs, mono = program("mcs", "mono-mcs"), program("mono", "mono-mcs")
    client = EXAMPLES / "csharp" / "Evenfall.cs"
    status, lines = run(folder, mcs, "-langversion:6", "-out:it.exe", *flags, source, client)
    assert status == 0, lines
    return [mono, folder / "it.exe"]


@pytest.fixture(scope="session")
def godot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("godot")
    shutil.copy(EXAMPLES / "godot3" / "evenfall.gd", folder)
    return [
        program("godot3-server", "godot3-server"),
        "-s",
        shutil.copy(GAMES / "trial.gd", folder),
    ]


@pytest.fixture(scope="session")
def csharp(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("csharp"), GAMES / "Trial.cs")


class Game:
    """Its sidecar and its files are in a folder whose name is hard on a command line."""

    def __init__(self, engine, command, folder):
        self.engine, self._command, self.folder = engine, command, folder
        folder.mkdir()
        self.sidecar = shutil.copy(shutil.which("evenfall", path=PATH), folder / "side car")
        self.db = folder / DB

    def play(self, *steps, story=STORY, hooks=None, more=(), **job):
        """A step is a list of calls that are sent together, or a function of the game's."""
        (self.folder / "hooks.py").write_text(hooks or "")
        (self.folder / "story.json").write_text(json.dumps(story | {"hooks": hooks and "hooks.py"}))
        arguments = [str(self.folder / "story.json"), "--db", str(self.db), *more]
        job = {"program": str(self.sidecar), "arguments": arguments, "steps": steps} | job
        (self.folder / "job.json").write_text(json.dumps(job))
        status, self.lines = run(self.folder, *self._command)
        assert (status == 0) != ("crash" in steps), self.lines
        return [json.loads(line[1:]) for line in self.lines if line.startswith("=")]

    def services(self):
        every = psutil.process_iter(["cmdline"])
        return [it for it in every if str(self.db) in (it.info["cmdline"] or ())]

    def has_closed_its_file(self):
        return self.db.exists() and not (self.folder / f"{DB}-wal").exists()


@pytest.fixture(params=["godot", "csharp"])
def game(request, tmp_path):
    game = Game(request.param, request.getfixturevalue(request.param), tmp_path / "Zoë's 火 game")
    yield game
    until(lambda: not game.services())


only_godot = pytest.mark.parametrize("game", ["godot"], indirect=True)
only_csharp = pytest.mark.parametrize("game", ["csharp"], indirect=True)


def turn(body):
    return (
        "import evenfall, os, sys, trio\nhooks = evenfall.Hooks()\n"
        f"@hooks.turn\nasync def turn(me): {body}"
    )


@pytest.mark.parametrize("folder", ["godot3", "csharp"])
def test_the_demo_talks_chooses_saves_and_loads(tmp_path, folder):
    here = shutil.copytree(EXAMPLES / folder, tmp_path / folder)
    shutil.copy(EXAMPLES / "tavern.yaml", tmp_path)
    if folder == "csharp":
        command = compiled(here, "Demo.cs", "-warnaserror")
    else:
        command = [program("godot3-server", "godot3-server"), "-s", "demo.gd"]
    status, lines = run(here, *command)
    assert status == 0
    assert lines[lines.index("mara learned key hidden-in well") + 1 :] == [
        "Mara knows.",
        "> player borrows a rope from Mara.",
        "player borrows a rope from Mara.",
        "Loading slot 1",
        "Mara has no idea.",
        "not_found: there is no character 'marra'. Did you mean 'mara'?",
        "",
    ]


def test_every_operation_is_made_and_answered(game):
    steps = [[call] for call in CALLS]
    outcomes = game.play(*steps, story=CALLED, more=["--forks", str(game.folder)])
    assert [list(it) for it in outcomes] == [["result"]] * len(CALLS), outcomes
    results = {name: it["result"] for (name, _), it in zip(CALLS, outcomes, strict=True)}
    assert results["act"]["roles"] == {"x": "bo"}
    assert [it["action"] for it in results["options"]["items"]] == ["wink"]
    assert [it["name"] for it in results["saves"]["items"]] == ["slot 1"]
    assert results["new_game"]["seed"] == 4


OWN_TYPES = {
    "godot": {
        "pools": [[1], [2], [0.5], ["a"]],
        "path": "a/b",
        "keys": {"7": True, "0.5e0": None},
        "most": 2**63 - 1,
    },
    "csharp": {
        "inherited": 1,
        "marked": 2,
        "property": 3,
        "hidden": "own",
        "mood": "Calm",
        "spot": {"x": 0.1},
        "nothing": None,
        "price": 1.5,
        "most": 2**63 - 1,
        "list": [{"ticks": 5}],
        "set": ["a"],
        "keys": {"0.5": True},
        "expando": {"a": 1},
        "when": "2025-01-02T03:04:05.0000000+00:00",
    },
}


def test_numbers_text_and_the_engines_own_types_arrive_exactly(game):
    dice = random.Random(1)
    numbers = [0.1, -1 / 3, 1e-7, 5e-324, 2.0**53 + 2, 2.0**63, 1e23, 9.99e307, 3.0]
    numbers += [dice.uniform(-1, 1) for _ in range(200)]
    numbers += [it for it in struct.unpack("300d", dice.randbytes(2400)) if abs(it) < 1e308]
    text = "".join(map(chr, range(1, 33))) + 'Zoë "火" 😀 \\n \\ \x7f\u2028 {[,:]} %s'
    doubles = [list(struct.pack("<d", it)) for it in numbers]
    steps = "send_numbers", "send_text", "send_own_types"
    outcomes = game.play(*steps, doubles=doubles, codes=list(map(ord, text)))
    assert outcomes[1]["result"]["content"] == text * 2000
    with evenfall.read_world(game.db) as world:
        first, second, third = world.events()
    assert list(first.metadata["numbers"]) == numbers
    assert second.content == text * 2000
    assert third.metadata == OWN_TYPES[game.engine]


@only_csharp
def test_a_public_field_is_a_parameter(game):
    assert game.play("advance_by_a_field")[0]["result"]["tick"] == 5


def test_what_json_cannot_carry_fails_with_its_cause_and_the_game_goes_on(game):
    causes = ["no such number"] * 3 + ["whole characters", "contains itself", "twice", "16 MiB"]
    causes += {
        "godot": ["it[0] is (1, 2)", "it[0][0] is 1,0,0,1", "SceneTree", "has a key that"],
        "csharp": [
            "Make ticks public",
            "items and the field tag",
            "several dimensions",
            "it[0] is a TimeSpan",
            "it[0].normalized.normalized",
            "lost ticks to code stripping",
        ],
    }[game.engine]
    *refusals, events = game.play("send_the_unsendable", [("events", {})])
    for cause, refusal in zip(causes, refusals, strict=True):
        assert cause in refusal["message"]
        assert refusal["kind"] == ("too_large" if "MiB" in cause else "invalid")
    assert refusals[0]["message"].startswith("params.metadata.it[0] is ")
    assert events["result"]["items"] == []


def test_an_error_without_an_id_fails_those_who_wait_and_their_late_replies_do_no_harm(game):
    *failed, after = game.play("send_nonsense", [ADVANCE, ADVANCE], [ADVANCE])
    assert [it["kind"] for it in failed] == ["invalid"] * 2
    assert "not JSON" in failed[0]["message"]
    assert after["result"]["tick"] == 3


def test_a_service_that_dies_fails_every_request_with_its_last_words(game):
    hooks = turn("print('Zo\\xeb is out of memory'); os._exit(1)")
    outcomes = game.play([ADVANCE, ADVANCE], [STATUS], hooks=hooks)
    assert [it["kind"] for it in outcomes] == ["closed"] * 3
    assert all("Zoë is out of memory" in it["message"] for it in outcomes)
    assert game.lines.count("closed") == (game.engine == "godot")


def failure(game, **job):
    (outcome,) = game.play([STATUS], **job)
    assert outcome["kind"] == "closed"
    return outcome["message"]


@pytest.mark.parametrize("name", ["no-such-program", "/no such/prógram"])
def test_a_launch_of_no_program_names_it(game, name):
    assert name in failure(game, program=name)


def test_a_launch_of_a_bad_scenario_gives_all_its_mistakes(game):
    message = failure(game, story=STORY | {"default_trust": 9, "tickz": 1})
    assert "default_trust is 9" in message and "tickz" in message


def test_a_launch_with_a_wrong_flag_names_it(game):
    assert "--sead" in failure(game, more=["--sead", "1"])


def test_a_launch_on_a_file_in_use_says_so(game):
    with evenfall.start(STORY, db=game.db):
        assert "is open" in failure(game)


@only_godot
def test_a_launch_on_a_port_that_is_taken_says_so(game):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in failure(game, port=port)


def test_quitting_makes_the_last_write_and_closes_the_file(game):
    steps = [ADVANCE], "relaunch", [STATUS], "save_without_waiting"
    assert game.play(*steps)[1]["result"]["tick"] == 1
    assert game.has_closed_its_file()
    assert "closed" not in game.lines
    with evenfall.read_world(game.db) as world:
        assert [it.name for it in world.saves()] == ["last"]


if LONG:

    def test_quitting_in_a_tick_that_never_ends_closes_the_file(game):
        game.play([STATUS], "advance_without_waiting", hooks=turn("await trio.sleep_forever()"))
        assert game.has_closed_its_file()


def test_a_game_that_crashes_leaves_no_service_and_a_closed_file(game):
    game.play([ADVANCE], "crash")
    until(lambda: not game.services())
    assert game.has_closed_its_file()


@only_godot
def test_a_game_that_crashes_as_it_launches_leaves_no_service(game):
    game.play("crash")
    until(lambda: "found no game" in (game.folder / "out").read_text(encoding="utf-8"))


@only_godot
def test_a_service_that_was_only_opened_outlives_the_game(game, tmp_path):
    with served(tmp_path, "--port", "0") as process:
        address = json.loads(process.stdout.readline())
        game.play([ADVANCE], "advance_without_waiting", **address)
        assert game.play([STATUS], **address)[0]["result"]["tick"] == 2
