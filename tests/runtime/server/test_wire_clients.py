"""The clients under docs/examples, each against a real service."""

import json
import os
import shutil
import socket
import subprocess
import sysconfig

import pytest
from support import PATIENCE_S, ROOT, program
from wiring import served

DEMO = [
    "mara learned key hidden-in well",
    "Mara knows.",
    "Mara has no idea.",
    "not_found: there is no character 'marra'. Did you mean 'mara'?",
]
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

GODOT_TRIAL = """
extends SceneTree
var evenfall = preload("evenfall.gd").new()

func _initialize():
	root.add_child(evenfall)
	evenfall.open(OS.get_environment("URL"), OS.get_environment("TOKEN"))
	var text = "Zoë \\"火\\"\\n".repeat(50000)
	var params = {"character": "ada", "type": "dialogue", "content": text}
	print(yield(evenfall.request("capture", params), "done").result.content == text)
	var tick = yield(evenfall.request("advance"), "done").result.tick
	print(yield(evenfall.request("status", {"at": tick}), "done").result.tick)
	OS.kill(int(OS.get_environment("SERVICE")))
	for _attempt in 2:
		print(yield(evenfall.request("status"), "done").error.kind)
	quit()
"""

CSHARP_TRIAL = r"""
using System;
using System.Globalization;
using System.Linq;
using Evenfall;

static class Trial
{
    static EvenfallException Failure(World world, string method, object parameters = null) =>
        (EvenfallException)world.Call(method, parameters).ContinueWith(it => it.Exception)
            .Result.InnerException;

    static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = new CultureInfo("de-DE");
        var text = "Zo\u00eb \"\u706b\" \ud83d\ude00 \\n \\ \n\t\u0001 \u2028 {[,:]}";
        var world = new World("evenfall", "../tavern.yaml", "--db", "Zo\u00eb's save.db");
        var metadata = new { list = new object[] { 1, -2.5e-7, null, true, new { } } };
        var said = world.Call("capture", new {
            character = "mara", type = "dialogue", content = text, importance = 0.25f, metadata
        }).Result;
        Console.WriteLine(said["content"].Text == text && said["importance"].Number == 0.25);
        Console.WriteLine(said["metadata"].ToString() == Json.Write(metadata));
        Console.WriteLine(Failure(world, "status", new { at = new string('x', 17 << 20) }).Kind);
        var ticks = Enumerable.Range(0, 20).Select(_ => world.Call("advance")).ToList();
        Console.WriteLine(ticks.Last().Result["tick"].Long);
        world.Dispose();
        Console.WriteLine(Failure(world, "status").Kind);
        using (var lost = new World("evenfall", "missing.yaml"))
            Console.WriteLine(Failure(lost, "status").Message.Contains("there is no scenario"));
    }
}
"""


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")


def printed(folder, *command, **env):
    """Godot keeps files in the home folder, so it is given one of its own."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": PATH, "HOME": str(folder), "LC_ALL": "C.UTF-8"} | env,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_S,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SCRIPT ERROR" not in done.stderr
    return done.stdout.splitlines()


def test_the_godot_demo_launches_a_service_and_plays(examples):
    godot = program("godot3-server", "godot3-server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    assert printed(examples / "godot3", godot, "-s", "demo.gd", PORT=port)[-4:] == DEMO


def test_the_godot_client_carries_long_text_and_notices_the_services_end(examples):
    godot = program("godot3-server", "godot3-server")
    (examples / "godot3" / "trial.gd").write_text(GODOT_TRIAL, encoding="utf-8")
    with served(examples, "--port", "0") as process:
        first = json.loads(process.stdout.readline())
        env = {"URL": first["url"], "TOKEN": first["token"], "SERVICE": str(process.pid)}
        lines = printed(examples / "godot3", godot, "-s", "trial.gd", **env)
    assert lines[-4:] == ["True", "1", "closed", "closed"]


def built_and_run(folder, source):
    mcs, mono = program("mcs", "mono-mcs"), program("mono", "mono-mcs")
    printed(folder, mcs, "-warnaserror", "-langversion:6", "-out:it.exe", source, "Evenfall.cs")
    return printed(folder, mono, "it.exe")


def test_the_csharp_demo_launches_a_service_and_plays(examples):
    assert built_and_run(examples / "csharp", "Demo.cs") == DEMO


def test_the_csharp_client_carries_any_text_in_any_locale_and_fails_clearly(examples):
    (examples / "csharp" / "Trial.cs").write_text(CSHARP_TRIAL)
    lines = built_and_run(examples / "csharp", "Trial.cs")
    assert lines == ["True", "True", "too_large", "20", "closed", "True"]
    assert (examples / "csharp" / "Zoë's save.db").exists()
